"""Turns the parameters of an [[operation]] into a signature, and says what is wrong with them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from curvebench_common.errors import UserError, suggestion
from curvebench_common.files.table_file import column_key
from curvebench_common.images.signature import (
    ALL_BYTES,
    INTEGER_BYTES,
    MAX_BUFFER_BYTES,
    OUTPUT,
    Parameter,
    Signature,
)
from curvebench_common.manifest.schema import OwnOperation, ParameterEntry

_KEYS = {
    "input": {"output", "bytes", "bits", "secret", "setup", "value"},
    "output": {"bytes", "bits"},
    "length_of": {"type"},
    "integer": {"type", "value"},
    "null": set(),
}
"""The key that says what a parameter is, and those that may go with it."""


def entries_of(own: OwnOperation, place: str) -> list[ParameterEntry]:
    """`inputs` and `output_bytes` are short for one output and then the inputs."""
    if own.parameters and not own.inputs and not own.output_bytes:
        return own.parameters
    if own.parameters or not own.inputs or not own.output_bytes:
        raise UserError(
            f"{place} needs either 'parameters', or both 'inputs' and 'output_bytes'. Write them "
            'like this: inputs = [{ name = "key", bytes = 16, secret = true }], output_bytes = 16'
        )
    inputs = (
        ParameterEntry(input=each.name, bytes=each.bytes, secret=each.secret, setup=each.setup)
        for each in own.inputs
    )
    return [ParameterEntry(output=OUTPUT, bytes=own.output_bytes), *inputs]


def signature_of(own: OwnOperation, place: str) -> Signature:
    entries = entries_of(own, place)
    inputs = [entry.input for entry in entries if entry.input]
    parameters = [
        parameter
        for number, entry in enumerate(entries, 1)
        for parameter in _parameters(entry, inputs, f"{place}, parameter #{number}")
    ]
    signature = Signature(
        parameters=_with_a_key(parameters), returns=own.returns, random=bool(own.random)
    )
    _check_names(signature, place)
    _check_secrecy([entry for entry in entries if entry.input], place)
    if not signature.outputs and own.returns in ("nothing", "length"):
        raise UserError(
            f"{place} has no output, so there is nothing to check. Add one, or say what success "
            'is, as in returns = "zero".'
        )
    return signature


def _parameters(entry: ParameterEntry, inputs: list[str], place: str) -> Iterator[Parameter]:
    given = entry.model_fields_set
    if (kind := next((key for key in _KEYS if key in given), None)) is None:
        raise UserError(f"{place} doesn't say what it is. Give it one of {', '.join(_KEYS)}.")
    for key in sorted(given - _KEYS[kind] - {kind}):
        raise UserError(f"{place}: '{key}' doesn't go with '{kind}'. Remove it.")
    if entry.input:
        size = entry.bytes if isinstance(entry.bytes, int) else None
        if isinstance(entry.bytes, str) and not entry.output:
            raise UserError(f"{place}: an input's 'bytes' is a number. Without it, lengths vary.")
        secret = _secret_ranges(entry, size, place)
        yield Parameter(name=entry.input, kind="input", size=size, secret=secret, setup=entry.setup)
    if entry.output:
        size, beyond = _output_size(entry.bytes or entry.input, inputs, place)
        yield Parameter(name=entry.output, kind="output", size=size, beyond=beyond, of=entry.input)
    type_name = " ".join(entry.type.removesuffix("*").split())
    if type_name not in INTEGER_BYTES or (entry.integer and entry.type.endswith("*")):
        raise UserError(
            f"{place}: unknown type '{entry.type}'. Choose from {', '.join(INTEGER_BYTES)}."
        )
    if entry.length_of:
        by_pointer = entry.type.endswith("*")
        yield Parameter(
            name=f"{entry.length_of} {'len' if by_pointer else 'size'}",
            kind="length-pointer" if by_pointer else "length",
            of=entry.length_of,
            type=type_name,
        )
    if entry.integer:
        yield Parameter(name=entry.integer, kind="integer", type=type_name)
    if entry.null:
        yield Parameter(name=entry.null, kind="null")


def _output_size(
    written: int | str | None, inputs: list[str], place: str
) -> tuple[int | None, str | None]:
    if not isinstance(written, str):
        return written, None
    if written in inputs:
        return 0, written
    found = re.fullmatch(r"(.+?) *([+-]) *(\d{1,4})", written)
    if not found or found[1] not in inputs:
        raise UserError(
            f"{place}: 'bytes' is a number, or an input's length as in \"message + 16\". "
            f"{suggestion(found[1] if found else written, inputs)}"
        )
    return int(found[2] + found[3]), found[1]


def _secret_ranges(
    entry: ParameterEntry, size: int | None, place: str
) -> tuple[tuple[int, int], ...]:
    if not isinstance(entry.secret, list):
        return ALL_BYTES if entry.secret else ()
    ranges: list[tuple[int, int]] = []
    for start, end in sorted(entry.secret):
        if not (ranges[-1][1] if ranges else 0) <= start < end <= (size or MAX_BUFFER_BYTES):
            raise UserError(
                f"{place}: the secret range [{start}, {end}] is empty, overlaps another or leaves "
                "the buffer. Give its first byte, and the one after its last."
            )
        ranges.append((start, end))
    return tuple(ranges)


def _with_a_key(parameters: list[Parameter]) -> tuple[Parameter, ...]:
    """Unless some inputs are marked for a set-up, it sees the first secret or else the first."""
    inputs = [each for each in parameters if each.kind == "input"]
    if len(inputs) < 2 or any(each.setup for each in inputs):
        return tuple(parameters)
    key = next((each for each in inputs if each.secret), inputs[0])
    return tuple(p.model_copy(update={"setup": True}) if p is key else p for p in parameters)


def _check_names(signature: Signature, place: str) -> None:
    named = signature.of_kind("input", "output", "integer", "length-pointer")
    keys = Counter(column_key(parameter.name) for parameter in named)
    for name in (parameter.name for parameter in named):
        if not column_key(name) or keys[column_key(name)] > 1:
            raise UserError(
                f"{place}: '{name}' can't name a field of its own. Give each parameter a "
                f"different name; with 'output_bytes', the name '{OUTPUT}' is taken."
            )
    for length in signature.of_kind("length", "length-pointer"):
        fitting = signature.outputs + signature.inputs * (length.kind == "length")
        if length.of not in (names := [each.name for each in fitting]):
            what = "input or output" if length.kind == "length" else "output, as a pointer needs"
            raise UserError(
                f"{place}, 'length_of': '{length.of}' is no {what}. "
                f"{suggestion(length.of or '', names)}"
            )


def _check_secrecy(inputs: Sequence[ParameterEntry], place: str) -> None:
    if inputs and all(each.secret is None for each in inputs):
        raise UserError(
            f"{place}: no input says whether it is secret, so a timing leak would go "
            "unseen. Add secret = true to each secret input, or secret = false to an "
            "input if all are public."
        )
    if inputs and all(each.setup for each in inputs):
        raise UserError(
            f"{place}: a set-up that sees every input could do the whole operation "
            "untimed. Remove setup = true from one of them."
        )
