"""An image's instructions, each with its executions and cycles on the median input.

No source line is stored, because a new comment moves lines without changing the image.
"""

import base64
import struct
import zlib
from collections.abc import Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, Self

from pydantic import BaseModel, model_validator

COST_ROW = struct.Struct("<IQQ")
"""What a simulator reports of an instruction: bytes since the row before, executions, cycles."""

_MAX_SOURCE_CHARACTERS = 200


class Cost(NamedTuple):
    executions: int
    cycles: int


def pack_costs(rows: bytes) -> str:
    return base64.b64encode(zlib.compress(rows)).decode() if rows else ""


def unpack_costs(packed: str) -> dict[int, Cost]:
    """Return the cost of each instruction that ran, by its address."""
    rows = list(COST_ROW.iter_unpack(zlib.decompress(base64.b64decode(packed)) if packed else b""))
    addresses = accumulate(gap for gap, _, _ in rows)
    return {address: Cost(*row[1:]) for address, row in zip(addresses, rows, strict=True)}


class Instruction(NamedTuple):
    address: int
    text: str
    executions: int
    cycles: int


class FunctionListing(BaseModel):
    """A function's instructions in columns, which compress better than rows."""

    name: str
    gaps: list[int]
    """The first address, then each instruction's distance from the one before."""
    texts: list[str]
    executions: list[int]
    cycles: list[int]

    @model_validator(mode="after")
    def _columns_are_equally_long(self) -> Self:
        if not len(self.gaps) == len(self.texts) == len(self.executions) == len(self.cycles):
            raise ValueError("has columns of different lengths")
        return self

    def instructions(self) -> Iterator[Instruction]:
        return map(Instruction, accumulate(self.gaps), self.texts, self.executions, self.cycles)


class Listing(BaseModel):
    functions: list[FunctionListing]
    """Static functions of several files can share a name. They are then listed as one."""
    counted: bool
    """Only a result that passes has executions and cycles. Otherwise they are all 0."""
    problem: str = ""
    """Why the instructions have no text, if the disassembler could not run."""


def source_text(lines: Sequence[bytes], number: int) -> str | None:
    """Return a file's line as it is shown beside its instructions. Lines count from 1."""
    if not 1 <= number <= len(lines):
        return None
    words = lines[number - 1][: 4 * _MAX_SOURCE_CHARACTERS].decode("utf-8-sig", "replace").split()
    return " ".join(words)[:_MAX_SOURCE_CHARACTERS]
