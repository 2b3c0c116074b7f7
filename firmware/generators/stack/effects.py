"""What each instruction does to the stack pointer and to the flow, for each instruction set.

An instruction that moves the stack pointer in any other way than the generators do is refused.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Literal, NamedTuple

from generators.listing import WIPES_ITS_FRAME, UnsupportedError


class Line(NamedTuple):
    """A label has the mnemonic `:`, and its name as the operand."""

    mnemonic: str
    operands: str
    note: str


class Effect(NamedTuple):
    kind: Literal["label", "grow", "call", "jump", "branch", "end"]
    target: str = ""
    amount: int = 0
    is_skipped: bool = False
    """Whether the instruction before it may skip it."""


Reader = Callable[[Iterable[Line]], Iterator[Effect]]

_AVR_SKIPS = ("sbrc", "sbrs", "cpse", "sbic", "sbis")
_AVR_FLOW: dict[str, Literal["call", "jump", "end"]] = {
    "call": "call",
    "rcall": "call",
    "jmp": "jump",
    "rjmp": "jump",
    "ret": "end",
}


def avr(lines: Iterable[Line]) -> Iterator[Effect]:
    """A frame is made by reading SP into a pointer, adding to that, and writing it back."""
    pointer, moved, previous = "", 0, ""
    for mnemonic, operands, _ in lines:
        first, _, second = operands.partition(", ")
        skipped, previous = previous in _AVR_SKIPS, mnemonic
        if mnemonic == ":":
            yield Effect("label", operands)
        elif mnemonic in ("push", "pop"):
            yield Effect("grow", amount=1 if mnemonic == "push" else -1)
        elif mnemonic in _AVR_FLOW:
            yield Effect(_AVR_FLOW[mnemonic], operands, is_skipped=skipped)
        elif mnemonic.startswith("br"):
            yield Effect("branch", operands)
        elif (mnemonic, second) == ("in", "0x3d"):
            pointer, moved = first, 0
        elif mnemonic in ("adiw", "sbiw", "subi") and first == pointer and second.isdecimal():
            moved += int(second) * (1 if mnemonic == "adiw" else -1)
        elif mnemonic == "sbci" and pointer and first == f"r{int(pointer[1:]) + 1}":
            moved -= int(second) << 8 if second.isdecimal() else 0
        elif (mnemonic, first, second) == ("out", "0x3d", pointer):
            yield Effect("grow", amount=0x8000 - (moved + 0x8000) % 0x10000)
        elif mnemonic in ("icall", "ijmp", "eicall", "eijmp") or (mnemonic, first) == (
            "out",
            "0x3d",
        ):
            raise _unknown(mnemonic, operands)


def msp430(lines: Iterable[Line]) -> Iterator[Effect]:
    for mnemonic, operands, _ in lines:
        is_direct = operands.startswith("#")
        if mnemonic == ":":
            yield Effect("label", operands)
        elif mnemonic in ("push", "pop"):
            yield Effect("grow", amount=2 if mnemonic == "push" else -2)
        elif mnemonic in ("call", "br") and is_direct:
            yield Effect("call" if mnemonic == "call" else "jump", operands[1:])
        elif mnemonic.startswith("j"):
            yield Effect("jump" if mnemonic == "jmp" else "branch", operands)
        elif mnemonic == "ret":
            yield Effect("end")
        elif mnemonic in ("sub", "add") and (found := re.fullmatch(r"#(\d+), r1", operands)):
            yield Effect("grow", amount=int(found[1]) * (1 if mnemonic == "sub" else -1))
        elif mnemonic in ("call", "br") or re.search(r"(^|, )r1$|@r1\+", operands):
            raise _unknown(mnemonic, operands)


_ARM_CONDITIONS = {
    "eq",
    "ne",
    "cs",
    "cc",
    "hs",
    "lo",
    "mi",
    "pl",
    "hi",
    "ls",
    "ge",
    "lt",
    "gt",
    "le",
}


def arm(lines: Iterable[Line]) -> Iterator[Effect]:
    """Loading the program counter ends a path. A table scan jumps so, but grows no further."""
    for written, operands, note in lines:
        mnemonic = written.removesuffix(".w")
        if mnemonic == ":":
            yield Effect("label", operands)
        elif note == WIPES_ITS_FRAME or mnemonic == "bx" or operands.startswith("pc,"):
            yield Effect("end")
        elif mnemonic in ("push", "vpush", "pop", "vpop"):
            yield Effect("grow", amount=_listed(operands) * (4 if "push" in mnemonic else -4))
            if "pc" in operands:
                yield Effect("end")
        elif mnemonic in ("b", "bl"):
            yield Effect("jump" if mnemonic == "b" else "call", operands)
        elif mnemonic[0] == "b" and mnemonic[1:] in _ARM_CONDITIONS:
            yield Effect("branch", operands)
        elif mnemonic in ("sub", "add") and (found := re.fullmatch(r"(?:sp, )+#(\d+)", operands)):
            yield Effect("grow", amount=int(found[1]) * (1 if mnemonic == "sub" else -1))
        elif mnemonic == "blx" or re.search(r"^sp, [^{]|sp!|\[sp.*\](!|,)", operands):
            raise _unknown(mnemonic, operands)


def _listed(registers: str) -> int:
    ranges = re.findall(r"[rs](\d+)-[rs](\d+)", registers)
    return registers.count(",") + 1 + sum(int(last) - int(first) for first, last in ranges)


def _unknown(mnemonic: str, operands: str) -> UnsupportedError:
    return UnsupportedError(f"can't follow the stack through `{mnemonic} {operands}`")
