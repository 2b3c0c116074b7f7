"""Collects the lines of an assembly file, for any architecture."""

import textwrap
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from typing import TypeVar

T = TypeVar("T")

WIPES_ITS_FRAME = "wiped before the function returns"
"""The note on an instruction that reserves stack which no caller has to wipe."""


class UnsupportedError(Exception):
    """A generator was asked for something that its technique can't do."""


def require(what: str, value: T, supported: Collection[T]) -> T:
    """Return the value if it is supported, and otherwise say which are."""
    if value not in supported:
        choices = ", ".join(str(choice) for choice in supported)
        raise UnsupportedError(f"can't do {what} {value}; it can do {choices}")
    return value


def require_bits(bits: str, supported: Collection[int]) -> int:
    return int(require("an operand size in bits of", bits, [str(size) for size in supported]))


class Listing:
    """An assembly file for the C preprocessor."""

    def __init__(self, summary: str) -> None:
        self.lines: list[str] = []
        self._labels = 0
        self.comment(summary)

    def __str__(self) -> str:
        return "\n".join(self.lines).strip("\n") + "\n"

    def emit(self, mnemonic: str, *operands: object, note: str = "") -> None:
        """Add an instruction or a directive."""
        line = f"    {mnemonic:<7} {', '.join(str(operand) for operand in operands)}".rstrip()
        self.lines.append(f"{line:<39} /* {note} */" if note else line)

    def comment(self, text: str) -> None:
        """Start a paragraph of code with what it does."""
        lines = [
            line
            for paragraph in textwrap.dedent(text).strip().splitlines()
            for line in textwrap.wrap(paragraph, 92) or [""]
        ]
        self.lines += ["", "/* " + "\n   ".join(lines) + " */"]

    def new_label(self, hint: str) -> str:
        """Return a local label that is unique in this file."""
        self._labels += 1
        return f".L{hint}_{self._labels}"

    def label(self, name: str) -> None:
        self.lines.append(f"{name}:")

    @contextmanager
    def function(
        self, name: str, contract: str, *, exported: bool = True, alignment: int = 2
    ) -> Iterator[None]:
        """Give a function a section of its own, so that the linker can drop it, and a size."""
        self.comment(contract)
        self.emit(".section", f".text.{name}", '"ax"', "%progbits")
        self.emit(".balign", alignment)
        if exported:
            self.emit(".global", name)
        self.emit(".type", name, "%function")
        self.label(name)
        yield
        self.emit(".size", name, f". - {name}")
