"""Straight-line arithmetic on bytes that have no register yet.

An unrolled technique is written against this: it says which bytes to combine and in what order,
and `kernel` then decides what stays in a register, what is spilled and how it is addressed. Every
byte carries an upper bound, so a carry that can't occur is never propagated.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Address(NamedTuple):
    area: str
    """The name of a pointer argument, or `FRAME`."""
    offset: int


FRAME = "frame"


@dataclass(eq=False, slots=True)
class Byte:
    limit: int = 0xFF
    home: Address | None = None
    """Where an input is read from, or where a computed byte goes if it leaves its register."""
    is_output: bool = False
    is_constant: bool = False
    """A constant equals its limit."""


Bytes = Sequence[Byte]
"""A little-endian number."""

ZERO = Byte(0)
LOW, HIGH = Byte(), Byte()
"""The latest product, in r0 and r1."""
FIXED = frozenset((ZERO, LOW, HIGH))

READS_CARRY = frozenset(("adc", "sbc", "cpc"))
WRITES_CARRY = READS_CARRY | {"add", "sub", "cp", "mul", "sec"}
COMMUTATIVE = frozenset(("add", "adc", "eor", "and"))
OVERWRITES_SOURCE = COMMUTATIVE | {"sub", "sbc"}


class Step(NamedTuple):
    """An instruction, or one of `load`, `store`, `comment`, `fetch`, `fork` and `leave`."""

    mnemonic: str
    results: tuple[Byte, ...] = ()
    sources: tuple[Byte, ...] = ()
    note: str = ""

    @property
    def overwritable(self) -> tuple[Byte, ...]:
        """The sources whose register the result may take over."""
        if self.mnemonic not in OVERWRITES_SOURCE:
            return ()
        return self.sources if self.mnemonic in COMMUTATIVE else self.sources[:1]


def size_of(value: int) -> int:
    return (value.bit_length() + 7) // 8


def largest(number: Bytes) -> int:
    return sum(byte.limit << 8 * index for index, byte in enumerate(number))


def bound(number: Bytes, maximum: int) -> None:
    """Record a bound on a number that its bytes' own bounds don't show."""
    for index, byte in enumerate(number):
        byte.limit = min(byte.limit, maximum >> 8 * index)


def padded(number: Bytes, size: int) -> list[Byte]:
    return [*number, *[ZERO] * (size - len(number))]


def halves(number: Bytes) -> tuple[Bytes, Bytes]:
    half = len(number) // 2
    return number[:half], number[half:]


class Program:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self._constants = {0: ZERO}
        self._may_carry = False
        self._product_limits = {LOW: 0, HIGH: 0}

    def comment(self, text: str) -> None:
        self.steps.append(Step("comment", note=text))

    def input(self, area: str, size: int) -> list[Byte]:
        return [Byte(home=Address(area, offset)) for offset in range(size)]

    def output(self, area: str, number: Bytes) -> None:
        """Have each byte stored as soon as it is computed."""
        for offset, byte in enumerate(number):
            if byte.home or byte.is_constant or byte in FIXED:
                byte = self._compute("mov", byte)
            byte.home, byte.is_output = Address(area, offset), True

    def spill_into(self, area: str, number: Bytes, start: int = 0) -> None:
        """Let those bytes that must leave their registers wait here, and not in the frame."""
        for offset, byte in enumerate(number, start):
            if byte is not ZERO and not byte.home:
                byte.home = Address(area, offset)

    def early_output(self, area: str, number: Bytes, extra: Bytes) -> None:
        """If the caller set the T flag, return here, with `number` and then `extra` stored.

        Otherwise the area has no room for `extra`, so those bytes stay in their registers.
        """
        self.spill_into(area, [*number, *extra])
        self.steps.append(Step("fork", sources=tuple(extra)))

    def fetch(self, number: Bytes) -> None:
        """Have these bytes loaded now, while a pointer is near them."""
        self.steps.append(Step("fetch", sources=tuple(number)))

    def constant(self, value: int) -> Byte:
        return self._constants.setdefault(value, Byte(value, is_constant=True))

    def multiply(self, x: Byte, y: Byte, *, for_adding_to: Bytes = ()) -> tuple[Byte, Byte]:
        """Leave a product in r0 and r1, with what it will be added to already in registers."""
        self.steps.append(Step("mul", sources=(x, y, *for_adding_to)))
        most = x.limit * y.limit
        step = x.limit & -x.limit if x.is_constant else 1  # the product is a multiple of this
        self._product_limits = {LOW: min(most, 0x100 - step), HIGH: most >> 8}
        return LOW, HIGH

    def product(self, x: Byte, y: Byte) -> list[Byte]:
        """Return a product in registers of its own."""
        limits = [self._limit(byte) for byte in self.multiply(x, y)]
        if not limits[1]:
            return [self._compute("mov", LOW, limit=limits[0]), ZERO]
        pair = [Byte(limit) for limit in limits]
        self.steps.append(Step("movw", tuple(pair), (LOW, HIGH)))
        return pair

    def add(self, xs: Bytes, ys: Bytes, *, carry: bool = False) -> list[Byte]:
        """Add `ys`, which may be the shorter. With `carry`, continue from the carry flag."""
        self._may_carry &= carry
        return [self._add_byte(x, y) for x, y in zip(xs, padded(ys, len(xs)), strict=True)]

    def subtract(self, xs: Bytes, ys: Bytes, *, borrow: bool = False) -> list[Byte]:
        self._may_carry &= borrow
        difference = []
        for x, y in zip(xs, padded(ys, len(xs)), strict=True):
            if y is not ZERO or self._may_carry:
                x = self._compute("sbc" if self._may_carry else "sub", x, y)
                self._may_carry = True
            difference.append(x)
        return difference

    def compare(self, xs: Bytes, ys: Bytes) -> None:
        """Set the carry flag if `xs` is less than `ys`."""
        for index, pair in enumerate(zip(xs, ys, strict=True)):
            self.steps.append(Step("cpc" if index else "cp", sources=pair))
        self._may_carry = True

    def carry_mask(self) -> Byte:
        """Return 0xff if the carry flag is set and 0 if not, and leave the flag as it is."""
        return self._compute("sbc") if self._may_carry else ZERO

    def set_carry(self, mask: Byte) -> None:
        """Set the carry flag if `mask` isn't 0."""
        self._may_carry = mask is not ZERO
        if mask.is_constant:
            self.steps.append(Step("sec"))
        elif self._may_carry:
            self.steps.append(Step("cp", sources=(ZERO, mask)))

    def sign(self, byte: Byte) -> Byte:
        """Return 0xff if the top bit is set and 0 if not, and leave that bit in the carry flag."""
        self.add([byte], [byte])
        return self.carry_mask()

    def sign_extend(self, number: Bytes, size: int) -> list[Byte]:
        return [*number, *[self.sign(number[-1])] * (size - len(number))]

    def xor(self, xs: Bytes, mask: Byte) -> list[Byte]:
        return [self._compute("eor", x, mask) for x in xs]

    def keep(self, xs: Bytes, mask: Byte) -> list[Byte]:
        """Return the bits of each byte that are set in `mask`."""
        return [self._compute("and", x, mask, limit=min(x.limit, mask.limit)) for x in xs]

    def _add_byte(self, x: Byte, y: Byte) -> Byte:
        x_limit, y_limit = self._limit(x), self._limit(y)
        if not self._may_carry and not (x_limit and y_limit):
            only = x if x_limit else y if y_limit else ZERO
            if only in (LOW, HIGH):
                return self._compute("mov", only, limit=x_limit + y_limit)
            return only
        most = x_limit + y_limit + self._may_carry
        mnemonic, self._may_carry = "adc" if self._may_carry else "add", most > 0xFF
        return self._compute(mnemonic, x, y, limit=min(most, 0xFF))

    def _limit(self, byte: Byte) -> int:
        return self._product_limits.get(byte, byte.limit)

    def _compute(self, mnemonic: str, *sources: Byte, limit: int = 0xFF) -> Byte:
        result = Byte(limit)
        self.steps.append(Step(mnemonic, (result,), sources))
        return result

    def live_steps(self) -> list[Step]:
        """Return the steps on which an output depends, and the comments."""
        needed: set[Byte] = set()
        carry_needed = False
        live = []
        for step in reversed(self.steps):
            mnemonic, results, sources, _ = step
            if mnemonic == "mul":
                wanted = LOW in needed or HIGH in needed
                needed -= {LOW, HIGH}
            else:
                wanted = mnemonic in ("fetch", "fork")
                wanted |= any(byte in needed or byte.is_output for byte in results)
                is_mask = mnemonic == "sbc" and not sources
                wanted |= carry_needed and mnemonic in WRITES_CARRY and not is_mask
            if wanted:
                needed.update(sources)
                if mnemonic in WRITES_CARRY:
                    carry_needed = mnemonic in READS_CARRY
            if wanted or mnemonic == "comment":
                live.append(step)
        return live[::-1]
