"""Which reduction serves which prime on AVR. A new shape of prime is added here."""

from generators.avr.backend.program import size_of
from generators.avr.fields import goldilocks, pseudo_mersenne
from generators.avr.fields.modular import Reduction
from generators.listing import UnsupportedError, require
from generators.math.fields import Field, Limits, Shape, supported

LIMITS = {
    Shape.GOLDILOCKS: Limits((56,), 2**16 - 1),
    Shape.FULL_WIDTH: Limits((32, 48), 2**16 - 1, largest_fold=511),
    Shape.SPARE_BITS: Limits((32, 48), 2**18 - 1, largest_fold=1023, most_spare_bits=5),
}
_REDUCTIONS: dict[Shape | None, Reduction] = {
    Shape.GOLDILOCKS: goldilocks,
    Shape.FULL_WIDTH: pseudo_mersenne,
    Shape.SPARE_BITS: pseudo_mersenne,
}


def supported_field(name: str) -> Field:
    field = supported(name, "on AVR", LIMITS)
    if field.ladder_constant % 256 < 2:  # the kernels multiply by c and c - 1, in place
        raise UnsupportedError(
            f"can't do the field {name} on AVR: the lowest byte of its ladder constant "
            f"{field.ladder_constant:#x} must be at least 2"
        )
    return field


def reduction(field: Field) -> Reduction:
    return _REDUCTIONS[require("the shape", field.shape, _REDUCTIONS)]


def wide_size(field: Field) -> int:
    """The bytes of a product before its last fold."""
    return field.size + sum(map(size_of, reduction(field).largest_carries(field)))
