"""Arithmetic modulo 239 in registers, without a branch."""

from collections.abc import Mapping, Sequence

from generators.avr.backend.abi import PRODUCT_HIGH, PRODUCT_LOW, Register
from generators.listing import Listing
from generators.math.tower import Q

INVERSE = pow(Q, -1, 256)
"""What Montgomery's reduction multiplies a low byte by."""


FOLD = -pow(256, -1, Q) % Q
"""Dropping a low byte takes it off the bytes above this many times."""
BIAS = Q << 14
"""Makes any sum of the kernels positive, and leaves it fit for `quick_reduce`."""
WEIGHTS = [256 ** (place + 1) % Q for place in range(3)]
"""What each byte of a wide sum is worth, times the 256 that Montgomery's reduction takes."""


class Residues:
    """Each step destroys the mask, a register that takes immediates."""

    def __init__(
        self, out: Listing, mask: Register, constants: Mapping[int, Register] | None = None
    ) -> None:
        """The constants stay in their registers. Any other is loaded when it is needed."""
        self.out, self.mask, self.constants = out, mask, dict(constants or {})
        for value, register in self.constants.items():
            out.emit("ldi", register, value)

    @classmethod
    def for_sums(
        cls, out: Listing, mask: Register, spare: Sequence[Register], *, quick: bool
    ) -> "Residues":
        """Keep the constants of `quick_reduce`, or else of `reduce`, as far as the registers go."""
        constants = [*([FOLD] if quick else WEIGHTS), INVERSE, Q]
        return cls(out, mask, dict(zip(constants, spare, strict=False)))

    def subtract(self, r: Register, b: Register) -> None:
        """Both are at most 239, and so is r - b; below 239 if r is. b may be the mask."""
        self._subtract(r, b, self.mask)

    def add(self, r: Register, b: Register) -> None:
        """Both are below 239, and so is r + b. b may be the mask."""
        if b != self.mask:
            self.out.emit("mov", self.mask, b)
        self.out.emit("subi", self.mask, Q)
        self.out.emit("add", r, self.mask, note=f"carries if the sum reaches {Q}")
        self.out.emit("sbc", self.mask, self.mask)
        self.out.emit("ori", self.mask, Q)
        self.out.emit("adc", r, self.mask, note=f"if not, {Q} goes back on")

    def add_loosely(self, r: Register, b: Register) -> None:
        """b is at most 239. r is any byte, before and after. b may be the mask."""
        self.out.emit("add", r, b)
        self.out.emit("sbc", self.mask, self.mask)
        self.out.emit("andi", self.mask, 256 - Q)
        self.out.emit("add", r, self.mask)

    def negate(self, r: Register) -> None:
        """r is below 239, before and after."""
        self.out.emit("neg", r)
        self._lift(r, self.mask)

    def complement(self, r: Register, a: Register) -> None:
        """r = 239 - a, so zero gives 239."""
        if r.takes_immediates and r != a:
            self.out.emit("ldi", r, Q)
            self.out.emit("sub", r, a)
        else:
            self.out.emit("ldi", self.mask, Q)
            self.out.emit("sub", self.mask, a)
            self.out.emit("mov", r, self.mask)

    def multiply(self, a: Register, constant: int, spare: Register) -> None:
        if constant not in self.constants:
            self.out.emit("ldi", spare, constant)
        self.out.emit("mul", a, self.constants.get(constant, spare))

    def montgomery(
        self, low: Register, high: Register, spare: Register, *, negated: bool = False
    ) -> Register:
        """Divide two bytes, below 239 * 256, by 256. The residue replaces the high one, and its
        negative the product's."""
        self.multiply(low, INVERSE, spare)
        self.multiply(PRODUCT_LOW, Q, spare)
        result, other = (PRODUCT_HIGH, high) if negated else (high, PRODUCT_HIGH)
        self._subtract(result, other, spare)
        return result

    def reduce(
        self, wide: Sequence[Register], *, doubled: bool = False, negated: bool = False
    ) -> Register:
        """Return the register with the residue of any three bytes.

        The top one is the low half of a pair with the mask. They are first folded into that pair,
        which is enough because their weights add up to less than 239, doubled or not.
        """
        low, middle, top = wide
        self.multiply(top, (WEIGHTS[2] << doubled) % Q, self.mask)
        self.out.emit("movw", top, PRODUCT_LOW)
        for register, weight in zip((low, middle), WEIGHTS, strict=False):
            self.out.emit("fmul" if doubled else "mul", register, self.constants[weight])
            self.out.emit("add", top, PRODUCT_LOW)
            self.out.emit("adc", self.mask, PRODUCT_HIGH)
        return self.montgomery(top, self.mask, low, negated=negated)

    def add_bias(self, wide: Sequence[Register]) -> None:
        self.out.emit("subi", wide[1], -BIAS >> 8 & 0xFF)
        self.out.emit("sbci", wide[2], -BIAS >> 16 & 0xFF)

    def subtract_bias(self, wide: Sequence[Register], *, quick: bool) -> None:
        """This is for a sum that is subtracted. Only `quick_reduce` needs more than 239 * 2^16."""
        if quick:
            self.out.emit("subi", wide[1], BIAS >> 8 & 0xFF)
            self.out.emit("sbci", wide[2], BIAS >> 16)
        else:
            self.out.emit("subi", wide[2], Q)

    def quick_reduce(self, wide: Sequence[Register], *, negated: bool = False) -> Register:
        """Return the register with the residue of three bytes over 2^16. The top is 14 to 238."""
        low, middle, top = wide
        self.multiply(low, FOLD, self.mask)
        self.out.emit("sub", middle, PRODUCT_LOW)
        self.out.emit("sbc", top, PRODUCT_HIGH)
        return self.montgomery(middle, top, self.mask, negated=negated)

    def _subtract(self, r: Register, b: Register, mask: Register) -> None:
        self.out.emit("sub", r, b)
        self._lift(r, mask)

    def _lift(self, r: Register, mask: Register) -> None:
        """Add 239 after a borrow."""
        self.out.emit("sbc", mask, mask)
        self.out.emit("andi", mask, 256 - Q)
        self.out.emit("sub", r, mask)
