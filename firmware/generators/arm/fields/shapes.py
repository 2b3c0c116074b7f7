"""Which reduction serves which prime on ARM. A new shape of prime is added here."""

from generators.arm.backend.chips import Chip
from generators.arm.backend.kernel import Kernel
from generators.arm.fields.goldilocks import Goldilocks
from generators.arm.fields.modular import Arithmetic
from generators.arm.fields.pseudo_mersenne import FullWidth, SpareBits
from generators.listing import require
from generators.math.fields import Field, Limits, Shape, supported

# The sizes are those of tuning.py. With a ladder constant c and a fold k, FullWidth needs
# (c + 1) (k + 1) k < 2^31, and SpareBits needs (c + 1) k < 2^32.
LIMITS = {
    Shape.GOLDILOCKS: Limits((56,), 2**16 - 1),
    Shape.FULL_WIDTH: Limits((32, 48), 2**14 - 1, largest_fold=361),
    Shape.SPARE_BITS: Limits((32, 48), 2**18 - 1, largest_fold=1023, most_spare_bits=5),
}
_REDUCTIONS: dict[Shape | None, type[Goldilocks | FullWidth | SpareBits]] = {
    Shape.GOLDILOCKS: Goldilocks,
    Shape.FULL_WIDTH: FullWidth,
    Shape.SPARE_BITS: SpareBits,
}


def supported_field(name: str) -> Field:
    return supported(name, "on ARM", LIMITS)


def reduction(kernel: Kernel, field: Field, chip: Chip) -> Arithmetic:
    return _REDUCTIONS[require("the shape", field.shape, _REDUCTIONS)](kernel, field, chip)
