"""What each shape of prime offers to the field's kernels, and the sums that all shapes use.

A result is any number that fits the element's bytes, whatever the operands were. A wide element
is a product before its last fold. The carries out of its low and its high half follow its bytes,
and are worth 256^half and 256^size.
"""

from typing import NamedTuple, Protocol

from generators.avr.backend.program import (
    ZERO,
    Byte,
    Bytes,
    Program,
    size_of,
)
from generators.avr.fields.bounds import at_most, constant
from generators.avr.fields.limbs import Pass
from generators.math.fields import Field

SUM_LIMB, REDUCTION_LIMB = 7, 8
PRODUCT_LIMB = {32: 4, 48: 4, 56: 6}
"""How many bytes a pass takes at a time. These were found to be the fastest."""

Weights = tuple[int, int]
"""The first is 1 or 2, and the second 1 or -1."""


class Parts(NamedTuple):
    value: Bytes
    middle: Bytes
    top: Bytes


class Products(NamedTuple):
    low: Bytes
    high: Bytes
    middle: Bytes
    negative: Byte
    """0xff if the middle product is to be subtracted, and 0 if added."""


class Reduction(Protocol):
    def largest_carries(self, field: Field) -> tuple[int, int]:
        """Return the most that a wide element carries out of its low and its high half."""

    def fold(self, program: Program, field: Field, value: Bytes, carry: Bytes = ()) -> list[Byte]:
        """Fold a value that reaches a little beyond the element, plus `carry` at its middle."""

    def fold_signed(self, program: Program, field: Field, value: Bytes) -> list[Byte]:
        """Fold a value whose few bytes beyond the element are in two's complement."""

    def add_or_subtract(
        self, program: Program, field: Field, a: Bytes, b: Bytes, subtracting: bool
    ) -> list[Byte]: ...

    def wide_sum(
        self, program: Program, field: Field, a: Bytes, b: Bytes, weights: Weights
    ) -> list[Byte]:
        """Return weights[0] a + weights[1] b, where either may be wide."""

    def reduce(self, program: Program, field: Field, wide: Bytes) -> list[Byte]:
        """Reduce any number of twice the length."""

    def merge(self, program: Program, field: Field, products: Products) -> list[Byte]:
        """Reduce Karatsuba's three products in one pass, as product.py explains."""


def parts_of(field: Field, operand: Bytes, largest_carries: tuple[int, int]) -> Parts:
    most_middle, most_top = largest_carries
    value, carries = operand[: field.size], operand[field.size :]
    top = carries[size_of(most_middle) :]
    return Parts(value, at_most(carries, most_middle), at_most(top, most_top))


def weighted_sum(run: Pass, weights: Weights, x: Bytes, y: Bytes, addend: Bytes = ()) -> list[Byte]:
    first, second = run.number(x), run.number(y)
    first = first + first if weights[0] == 2 else first
    total = first + second if weights[1] > 0 else first - second
    return run.evaluate(total + run.number(addend))[0]


def sum_of_three(
    program: Program, a: Bytes, b: Bytes, small: Bytes, subtracting: bool
) -> tuple[list[Byte], Byte]:
    """Return a + b + small or a - b - small, and its next byte in two's complement."""
    run = Pass(program, len(a), guard=1, limb=SUM_LIMB)
    x, y, z = map(run.number, (a, b, small))
    ((*value, carries),) = run.evaluate(x - y - z if subtracting else x + y + z)
    return value, carries


def less_folds(
    program: Program, field: Field, middle: Bytes, primes: int, width: int
) -> list[Byte]:
    """Return middle 256^half - primes fold. Adding primes 256^size will make up for that.

    With primes, `middle` ends in a byte of sign.
    """
    half, root = field.size // 2, 1 << field.bits // 2
    if not primes:
        return [*[ZERO] * half, *middle]
    owed_middle, owed_low = divmod(primes * field.fold, root)
    low = [program.constant(byte) for byte in (root - owed_low).to_bytes(half, "little")]
    middle = program.subtract(middle, constant(program, owed_middle + 1))
    return [*low, *middle, *middle[-1:] * (width - half - len(middle))]
