"""Turns the vectors of a file into cases, by what the manifest says of their fields."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeVar

from curvebench_common.errors import UserError, suggestion
from curvebench_common.files.vectors import Record, read_records
from curvebench_common.images.calling import largest_integer
from curvebench_common.images.plan import Case
from curvebench_common.images.signature import MAX_BUFFER_BYTES, Parameter, Signature
from curvebench_common.operations.reference import nist_drbg
from curvebench_common.operations.secret_cases import seed_for

RETURNED = "return"
"""The field that has the right return value, unless the manifest names another."""

_Value = TypeVar("_Value")
_SLICE = re.compile(r"(.+?)\[(-?\d{1,9})?:(-?\d{1,9})?\]")

Patterns = dict[str, list[str]]
"""A vector matches if each of these fields fits one of its shell-style patterns, in any case."""


@dataclass(frozen=True)
class Source:
    """Where an operation's values come from. The keys are the names of its parameters."""

    paths: Sequence[Path] = ()
    columns: Sequence[str] = ()
    section: str | None = None
    where: Patterns = field(default_factory=dict)
    refuse: Patterns = field(default_factory=dict)
    fields: dict[str, list[str]] = field(default_factory=dict)
    """The fields that are joined, each whole or as a slice such as `CT[:-16]`."""
    bits: dict[str, str] = field(default_factory=dict)
    """The field that says how much of a value counts."""
    constants: dict[str, bytes | int] = field(default_factory=dict)
    random: Sequence[str] = ()
    """The fields with the random bytes, or with `draws`, the one with the seed of NIST's DRBG."""
    draws: Sequence[int] = ()
    earlier_draws: Sequence[int] = ()

    def parts(self, name: str) -> list[str]:
        return self.fields.get(name, [name])

    def fields_of(self, parameters: Sequence[Parameter]) -> Iterator[str]:
        for name in (each.name for each in parameters if each.name not in self.constants):
            yield from (_sliced(part)[0] for part in self.parts(name))
            yield from [self.bits[name]] if name in self.bits else ()


@dataclass(frozen=True)
class Definition:
    name: str
    signature: Signature
    source: Source


def read_cases(own: Definition, checker: Definition | None) -> list[Case]:
    """Raise UserError, with file, line and field, at a vector that doesn't fit the signature."""
    reader = _Reader(own, checker)
    records = _selected(read_records(own.source.paths, reader.fields(), own.source.columns), own)
    cases = [case for record in records if (case := reader.case(record))]
    if own.source.refuse and all(case.expected is not None for case in cases):
        raise _no_match(own, "refuse", own.source.refuse, records)
    if all(case.expected is None for case in cases):
        raise UserError(
            f"{own.source.paths[0]} has no vector of whole bytes that '{own.name}' must accept, so "
            "there is nothing to time. Add one, or widen `where`."
        )
    return cases


def _selected(records: list[Record], own: Definition) -> list[Record]:
    section, where = own.source.section, own.source.where
    if section:
        headings = {heading for record in records for heading in record.sections}
        wanted = {heading for heading in headings if _squeezed(heading) == _squeezed(section)}
        if not wanted:
            raise UserError(
                f"{own.source.paths[0]} has no section [{section}] for '{own.name}'. "
                f"{suggestion(section, headings)}"
            )
        records = [record for record in records if wanted.intersection(record.sections)]
    chosen = [record for record in records if _matches(record, where)]
    if where and not chosen:
        raise _no_match(own, "where", where, records)
    return chosen


def _squeezed(heading: str) -> str:
    return re.sub(r"[\s\[\]]", "", heading).casefold()


def _matches(record: Record, wanted: Patterns) -> bool:
    return all(
        (found := record.find(name)) is not None
        and any(fnmatchcase(record.values[found].strip().lower(), p.lower()) for p in patterns)
        for name, patterns in wanted.items()
    )


def _no_match(own: Definition, key: str, wanted: Patterns, records: list[Record]) -> UserError:
    facts = []
    for name in wanted:
        seen = {r.values[found][:40] for r in records if (found := r.find(name)) is not None}
        facts.append(
            f"'{name}' is {' or '.join(map(repr, sorted(seen)[:8]))}."
            if seen
            else f"None has '{name}'. {suggestion(name, records[0].values if records else ())}"
        )
    return UserError(
        f"No vector of {own.source.paths[0]} fits `{key}` of '{own.name}'. {' '.join(facts)}"
    )


def _sliced(part: str) -> tuple[str, slice | None]:
    if not (found := _SLICE.fullmatch(part)):
        return part, None
    return found[1], slice(*(int(end) if end else None for end in found.groups()[1:]))


class _PartialByte(Exception):
    """A vector is for a function that takes bits, which a C function on bytes can't be given."""


class _Reader:
    def __init__(self, own: Definition, checker: Definition | None) -> None:
        self._signature, self._source = own.signature, own.source
        self._checker = checker.signature if checker else None
        self._compared = not (checker and own.signature.random and not own.source.random)
        self._shared = {each.name for each in own.signature.of_kind("input", "output")}
        if checker:
            self._source = replace(
                own.source,
                fields=self._of_checker(checker.source.fields) | own.source.fields,
                bits=self._of_checker(checker.source.bits) | own.source.bits,
                constants=self._of_checker(checker.source.constants) | own.source.constants,
            )

    def _of_checker(self, table: dict[str, _Value]) -> dict[str, _Value]:
        own = {parameter.name for parameter in self._signature.parameters}
        return {name: value for name, value in table.items() if name not in own}

    def fields(self) -> list[str]:
        """Return those that a table must have."""
        signature, source = self._signature, self._source
        read = signature.of_kind("input", "integer")
        read += (each for each in signature.outputs if self._compared or each.size is None)
        if self._checker:
            wanted = self._checker.of_kind("input", "integer")
            read += (each for each in wanted if each.name not in self._shared)
        names = [*source.fields_of(read), *(_sliced(part)[0] for part in source.random)]
        names += source.parts(RETURNED) if signature.returns == "value" else ()
        return list(dict.fromkeys([*names, *source.where, *source.refuse]))

    def case(self, record: Record) -> Case | None:
        try:
            return self._case(record)
        except _PartialByte:
            return None

    def _case(self, record: Record) -> Case:
        signature, source = self._signature, self._source
        refused = bool(source.refuse) and _matches(record, source.refuse)
        inputs = {each.name: self._data(record, each, each.size) for each in signature.inputs}
        self._require_lengths_fit(record, inputs)
        known = self._compared and not refused
        outputs = [self._output(record, each, inputs, known) for each in signature.outputs]
        varying = any(o.size is None or signature.reports_length(o) for o in signature.outputs)
        returns_value = signature.returns == "value"
        random = self._random(record)
        return Case(
            label=record.label,
            inputs=tuple(inputs.values()),
            expected=None if refused else b"".join(outputs) * known,
            output_lengths=tuple(map(len, outputs)) if varying else (),
            integers=self._integers(record, signature),
            returned=record.integer(source.parts(RETURNED)[0]) if returns_value else None,
            random=random,
            seed=seed_for(*inputs.values(), random) if signature.random else b"",
            compared=self._compared,
            for_check=None if refused else self._for_check(record),
        )

    def _output(
        self, record: Record, output: Parameter, inputs: dict[str, bytes], known: bool
    ) -> bytes:
        """Where the answer is not known, return as many zeros as the buffer needs bytes."""
        if output.size is None:
            if known or record.find(self._field(output)):
                return self._data(record, output, None)
            return bytes(max(map(len, inputs.values()), default=0))
        room = max(0, output.size + len(inputs.get(output.beyond or "", b"")))
        if not known:
            return bytes(room)
        if not self._signature.reports_length(output):
            return self._data(record, output, room)
        if len(data := self._data(record, output, None)) > room:
            raise self._error(record, output, f"it has {len(data):,} bytes, but room for {room:,}.")
        return data

    def _data(self, record: Record, parameter: Parameter, size: int | None) -> bytes:
        name, parts = parameter.name, self._source.parts(parameter.name)
        if isinstance(constant := self._source.constants.get(name), bytes):
            return constant
        whole = len(parts) == 1 and not _sliced(parts[0])[1] and name not in self._source.bits
        data = record.data(parts[0], size) if whole else _joined(record, parts)
        if name in self._source.bits:
            bits = record.integer(self._source.bits[name])
            if not 0 <= bits <= 8 * len(data):
                raise self._error(record, parameter, f"it has {8 * len(data)} bits, not {bits}.")
            if bits % 8:
                raise _PartialByte
            data = data[: bits // 8]
        if size is not None and len(data) != size:
            problem = f"'{name}' comes to {len(data):,} bytes, but the manifest gives it {size:,}."
            raise self._error(record, parameter, problem)
        if len(data) > MAX_BUFFER_BYTES:
            problem = f"it has {len(data):,} bytes, and a buffer at most {MAX_BUFFER_BYTES:,}."
            raise self._error(record, parameter, problem)
        return data

    def _require_lengths_fit(self, record: Record, inputs: dict[str, bytes]) -> None:
        for length in self._signature.of_kind("length"):
            if (size := len(inputs.get(length.of or "", b""))) > largest_integer(length):
                buffer = next(each for each in self._signature.inputs if each.name == length.of)
                raise self._error(record, buffer, f"{size:,} bytes don't fit a {length.type}.")

    def _integers(self, record: Record, signature: Signature) -> tuple[int, ...]:
        values = []
        for each in signature.of_kind("integer"):
            value = self._source.constants.get(each.name)
            if not isinstance(value, int):
                value = record.integer(self._field(each))
            if not 0 <= value <= largest_integer(each):
                problem = f"{value} is not between 0 and the largest {each.type}."
                raise self._error(record, each, problem)
            values.append(value)
        return tuple(values)

    def _random(self, record: Record) -> bytes:
        source = self._source
        if source.draws:
            seed = record.data(source.random[0], nist_drbg.SEED_BYTES)
            drawn = list(nist_drbg.draws(seed, [*source.earlier_draws, *source.draws]))
            return b"".join(drawn[len(source.earlier_draws) :])
        if len(data := _joined(record, source.random)) > MAX_BUFFER_BYTES:
            raise record.error(
                None, f"it has over {MAX_BUFFER_BYTES:,} random bytes. Leave it out."
            )
        return data

    def _for_check(self, record: Record) -> Case | None:
        if self._checker is None:
            return None
        inputs = tuple(
            b"" if each.name in self._shared else self._data(record, each, each.size)
            for each in self._checker.inputs
        )
        integers = self._integers(record, self._checker)
        seed = seed_for(*inputs) if self._checker.random else b""
        return Case(label="check", inputs=inputs, expected=b"", integers=integers, seed=seed)

    def _field(self, parameter: Parameter) -> str:
        return _sliced(self._source.parts(parameter.name)[0])[0]

    def _error(self, record: Record, parameter: Parameter, problem: str) -> UserError:
        remedy = "Correct the manifest, or leave the vector out with `where`."
        return record.error(record.find(self._field(parameter)), f"{problem} {remedy}")


def _joined(record: Record, parts: Sequence[str]) -> bytes:
    return b"".join(record.data(name)[cut or slice(None)] for name, cut in map(_sliced, parts))
