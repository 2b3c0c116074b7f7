"""Which reduction serves which prime on the MSP430. A new shape of prime is added here."""

from typing import Protocol

from generators.listing import require
from generators.math.fields import Field, Limits, Shape, supported
from generators.msp430.backend.machine import Code, Vector
from generators.msp430.fields import goldilocks, pseudo_mersenne


class Reduction(Protocol):
    """Each writes a routine's body. The result is at OUT, and the operands are at A and B."""

    def carry_worth(self, field: Field) -> str:
        """Say, for a comment, what a carry out of the top is worth."""

    def pending_worth(self, field: Field) -> str:
        """Say the same of one unit of PENDING."""

    def add_or_subtract(self, code: Code, field: Field, mnemonic: str) -> None: ...

    def bare_add_or_subtract(
        self, code: Code, field: Field, mnemonic: str, left: Vector | None, right: Vector
    ) -> None:
        """OUT = left +- right, or OUT +- right. It is loose as bare.py describes."""

    def settle_pending(self, code: Code, field: Field) -> None:
        """Fold PENDING into the element at OUT."""

    def multiply_by_constant(self, code: Code, field: Field) -> None: ...

    def add_multiple(self, code: Code, field: Field) -> None:
        """OUT += the ladder's constant times the number at A."""

    def reduce(self, code: Code, field: Field, wide: Vector) -> None: ...


LIMITS = {
    Shape.GOLDILOCKS: Limits((56,), 2**16 - 1),
    Shape.FULL_WIDTH: Limits((32, 48), 2**16 - 1, largest_fold=511),
    Shape.SPARE_BITS: Limits((32, 48), 3 * 2**16 - 1, largest_fold=1023, most_spare_bits=5),
}
_REDUCTIONS: dict[Shape | None, Reduction] = {
    Shape.GOLDILOCKS: goldilocks,
    Shape.FULL_WIDTH: pseudo_mersenne,
    Shape.SPARE_BITS: pseudo_mersenne,
}


def supported_field(name: str) -> Field:
    return supported(name, "on the MSP430", LIMITS)


def reduction(field: Field) -> Reduction:
    return _REDUCTIONS[require("the shape", field.shape, _REDUCTIONS)]
