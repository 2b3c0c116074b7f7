"""Linear combinations of long numbers, evaluated a few bytes at a time.

A formula over these numbers emits nothing until `Pass.evaluate` walks all of it limb by limb. So
each operand is loaded once and no partial sum is stored; every operator keeps its carry in a
register from one limb to the next.
"""

from collections.abc import Callable
from functools import cache

from generators.avr.backend.program import ZERO, Byte, Bytes, Program, largest, padded
from generators.avr.fields.bounds import at_most
from generators.avr.integers.rows import multiply_row

LARGEST_ADDED_DIGIT = 4
"""Up to this, adding a number repeatedly beats multiplying it."""


class Pass:
    """Numbers of `size` bytes, and `guard` more for their carries. Beyond that they wrap around."""

    def __init__(self, program: Program, size: int, guard: int, limb: int) -> None:
        self.program = program
        starts = range(0, size, limb)
        self.guard, self.width = guard, size + guard
        self.limbs = [slice(*ends) for ends in zip(starts, [*starts[1:], self.width], strict=True)]

    def number(self, value: Bytes) -> "Number":
        whole = padded(value, self.width)
        return Number(self.program, lambda index: whole[self.limbs[index]])

    def plus_flipped(self, number: "Number", value: Bytes, mask: Byte) -> "Number":
        """Return number + value, with the bytes of the latter complemented if `mask` is set."""
        if mask.is_constant:
            return number.minus(self.number([*value, *[mask] * (self.width - len(value))]), mask)

        def limb(index: int) -> list[Byte]:
            place = self.limbs[index]
            return padded(self.program.xor(value[place], mask), place.stop - place.start)

        return number + Number(self.program, limb)

    def bounded(self, number: "Number", most_excess: int) -> "Number":
        """Record that a number isn't negative, and how much its guard bytes hold at most."""

        def limb(index: int) -> list[Byte]:
            own = number.limb(index)
            if index < len(self.limbs) - 1:
                return own
            return padded(
                [*own[: -self.guard], *at_most(own[-self.guard :], most_excess)], len(own)
            )

        return Number(self.program, limb)

    def evaluate(self, *numbers: "Number") -> list[list[Byte]]:
        values: list[list[Byte]] = [[] for _ in numbers]
        for index in range(len(self.limbs)):
            for value, number in zip(values, numbers, strict=True):
                value += number.limb(index)
        return values


class Number:
    def __init__(self, program: Program, limb: Callable[[int], list[Byte]]) -> None:
        self.program = program
        self.limb = cache(limb)

    def __add__(self, other: "Number") -> "Number":
        return self._chain(other, lambda xs, ys: self.program.add(xs, ys, carry=True))

    def __sub__(self, other: "Number") -> "Number":
        return self.minus(other, ZERO)

    def minus(self, other: "Number", borrow: Byte) -> "Number":
        """Return self - other, and 1 less if the mask `borrow` is set."""
        return self._chain(other, lambda xs, ys: self.program.subtract(xs, ys, borrow=True), borrow)

    def plus_multiple(self, other: "Number", constant: int) -> "Number":
        """Return self + other * constant."""
        total = self
        for digit in constant.to_bytes((constant.bit_length() + 7) // 8, "little"):
            if digit > LARGEST_ADDED_DIGIT:
                total = total._plus_row(other, self.program.constant(digit))
            else:
                total = sum([other] * digit, total)
            other = other._shifted()
        return total

    def _chain(
        self, other: "Number", operate: Callable[[Bytes, Bytes], list[Byte]], carry: Byte = ZERO
    ) -> "Number":
        def limb(index: int) -> list[Byte]:
            nonlocal carry
            operands = self.limb(index), other.limb(index)
            self.program.set_carry(carry)
            result = operate(*operands)
            carry = self.program.carry_mask()
            return result

        return Number(self.program, limb)

    def _plus_row(self, other: "Number", factor: Byte) -> "Number":
        carry = ZERO

        def limb(index: int) -> list[Byte]:
            nonlocal carry
            addend, operand = self.limb(index), other.limb(index)
            size = sum(1 for place in range(len(operand)) if largest(operand[place:]))
            row = multiply_row(self.program, factor, operand[:size], addend[:size], carry)
            carry = row.pop()
            return row + self.program.add(addend[size:], [carry][: len(addend) - size])

        return Number(self.program, limb)

    def _shifted(self) -> "Number":
        def limb(index: int) -> list[Byte]:
            return [self.limb(index - 1)[-1] if index else ZERO, *self.limb(index)[:-1]]

        return Number(self.program, limb)
