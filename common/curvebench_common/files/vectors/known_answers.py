"""Reads known-answer files: NIST's blocks of `Name = value`, and hex values that end in colons."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path

from curvebench_common.errors import UserError
from curvebench_common.files.table_file import visible
from curvebench_common.files.vectors.records import Record

_NAME = r"[^\W\d][\w .()/-]{0,79}"
_ASSIGNMENT = re.compile(rf"({_NAME})\s*=(.*)")
_HEADING = re.compile(r"\[(.*)\]")
_FLAG = re.compile(r"(?![0-9a-fA-F]+$)[A-Za-z_]{1,40}")
"""A word on its own, such as the FAIL of a vector that must be refused."""
_FIRST_LINES = 20
_MAX_FIELDS = 100
_MAX_HEADINGS = 32
_BLOCKS_PER_VECTOR = 3

_Fields = dict[str, tuple[str, int]]
"""Each value with its line."""


@dataclass(frozen=True)
class _Heading:
    text: str
    first_word: str
    fields: _Fields


@dataclass
class _Block:
    headings: list[_Heading]
    """Those between it and the block before."""
    fields: _Fields = field(default_factory=dict)


def _lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield all but comments. A blank line is yielded as an empty one."""
    for number, found in enumerate(re.finditer(r"^.*$", text, re.M), 1):
        line = found[0].strip() if found[0].isascii() else visible(found[0])
        if not line.startswith("#"):
            yield number, line


def has_named_values(text: str) -> bool:
    """A table may have such a line in its title, but not most of its lines."""
    first = list(islice((line for _, line in _lines(text) if line), _FIRST_LINES))
    named = [line for line in first if _ASSIGNMENT.fullmatch(line) or _HEADING.fullmatch(line)]
    return 2 * len(named) > len(first)


def records(path: Path, text: str, max_vectors: int) -> Iterator[Record]:
    """Yield each block of values, with those of the headings and the shared blocks above it.

    A block that has none of a usual vector's fields is shared, as the key is in the files for CCM.
    A run of such blocks that are alike is another kind of vector.
    """
    max_blocks = _BLOCKS_PER_VECTOR * max_vectors
    blocks = list(islice(_blocks(path, text), max_blocks + 1))
    if len(blocks) > max_blocks:
        raise UserError(
            f"{path} has more than the limit of {max_vectors:,} vectors, or of {max_blocks:,} "
            "blocks of values. Shorten it."
        )
    if not blocks:
        raise UserError(f"{path} has headings but no vectors. Add one.")
    shapes = Counter(frozenset(block.fields) for block in blocks)
    usual = max(shapes, key=lambda shape: (shapes[shape], len(shape)))
    headings: list[_Heading] = []
    of_headings: _Fields = {}
    shared: _Fields = {}
    after_vector = False
    for index, block in enumerate(blocks):
        start = next(iter(block.fields.values()))[1]
        if block.headings:
            new = block.headings
            headings = _replaced(headings, new) if after_vector else [*headings, *new]
            if len(headings) > _MAX_HEADINGS:
                raise UserError(
                    f"{path}, line {start}: over {_MAX_HEADINGS} headings apply. Remove some."
                )
            of_headings = {}
            for heading in (*headings, *new):
                of_headings |= heading.fields
            _require_few(path, start, of_headings)
        nearby = blocks[max(0, index - 1) : index + 2]
        in_a_run = sum(other.fields.keys() == block.fields.keys() for other in nearby) > 1
        after_vector = in_a_run or not usual.isdisjoint(block.fields)
        if after_vector:
            sections = tuple(heading.text for heading in headings)
            yield _record(path, start, shared | of_headings | block.fields, sections)
        else:
            shared |= block.fields
            _require_few(path, start, shared)
    if not after_vector:
        raise UserError(f"{path}, line {start}: no vector follows these values. Is it cut short?")


def _replaced(old: list[_Heading], new: list[_Heading]) -> list[_Heading]:
    """Each new heading ends one old one: the most alike, or else the last. The others still hold.

    So after `[P-256] [SHA-256]`, `[SHA-384]` is still within `[P-256]`.
    """
    if len(new) >= len(old):
        return new
    result, left = list(old), dict(enumerate(old))
    for heading in reversed(new):
        *_, place = max(
            (each.first_word == heading.first_word, bool(each.fields) == bool(heading.fields), at)
            for at, each in left.items()
        )
        result[place] = heading
        del left[place]
    return result


def _blocks(path: Path, text: str) -> Iterator[_Block]:
    """A blank line ends a block, and so does a name that it already has."""
    block, started = _Block([]), False
    for number, line in _lines(text):
        heading, assignment = _HEADING.fullmatch(line), _ASSIGNMENT.fullmatch(line)
        name, value = map(str.strip, assignment.groups()) if assignment else (line, "true")
        if block.fields and (not line or heading or name in block.fields):
            yield block
            block = _Block([])
        if heading:
            block.headings.append(_heading(heading[1].strip(), number))
        elif assignment or (block.fields and _FLAG.fullmatch(line)):
            block.fields[name] = value, number
            _require_few(path, number, block.fields)
        elif line and started:
            raise UserError(
                f"{path}, line {number}: {line[:40]!r} is not of the form `Name = value`. "
                "Keep each value on one line, and start a comment with #."
            )
        started = started or bool(block.fields)
    if block.fields:
        yield block


def _require_few(path: Path, line: int, fields: _Fields) -> None:
    if len(fields) > _MAX_FIELDS:
        raise UserError(
            f"{path}, line {line}: a vector has over {_MAX_FIELDS} fields. Remove some."
        )


def _heading(text: str, line: int) -> _Heading:
    """A heading may set several fields, as in `[Alen = 0, Plen = 24]`."""
    parts = (_ASSIGNMENT.fullmatch(part.strip()) for part in text.split(",", _MAX_FIELDS))
    fields = {found[1].strip(): (found[2].strip(), line) for found in parts if found}
    return _Heading(text, re.split(r"[\W\d]", text, maxsplit=1)[0].casefold(), fields)


def unnamed_records(path: Path, text: str, columns: Sequence[str]) -> Iterator[Record]:
    """Yield the values in groups of these names, however they are spread over the lines."""
    fields: _Fields = {}
    start = 0
    for number, line in _lines(text):
        if line and not line.endswith(":"):
            raise UserError(
                f"{path}, line {number}: {line[:40]!r} doesn't end in a colon, as each value must "
                "where the operation has `columns`. For any other file, remove `columns`."
            )
        for found in re.finditer(r"([^:]*):", line):
            start = start if fields else number
            fields[columns[len(fields)]] = found[1], number
            if len(fields) == len(columns):
                yield _record(path, start, fields, ())
                fields = {}
    if fields or not start:
        raise UserError(
            f"{path}, line {start or 1}: the last vector has {len(fields)} values, but `columns` "
            f"names {len(columns)}. Correct either."
        )


def _record(path: Path, start: int, fields: _Fields, sections: tuple[str, ...]) -> Record:
    count = next((f"{n} = {v[:20]}, " for n, (v, _) in fields.items() if n.lower() == "count"), "")
    values = {name: value for name, (value, _) in fields.items()}
    return Record(f"{count}line {start}", values, partial(_place, path, start, fields), sections)


def _place(path: Path, start: int, fields: _Fields, name: str | None) -> str:
    return f"{path}, line {fields[name][1] if name else start}"
