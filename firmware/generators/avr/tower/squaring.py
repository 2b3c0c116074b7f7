"""Squares and norms in the tower as one polynomial ring, with one reduction a coefficient.

An element is a0 + a1 alpha, where a0 and a1 are polynomials of n terms in a generator g; n is 16
at the top. Karatsuba takes the squares A = a0^2, B = a1^2 and S = (a0 + a1)^2, each by product
scanning with its whole operand in registers. The result is A - B + (S - A) alpha.

As g^n = alpha + 2, a product that wraps round takes its higher term from a (alpha + 2), the
twisted operand. Columns run down, so from one to the next a term's twisted form takes the register
of its plain one. Odd columns hold only products that count twice, so they are summed once.

The norm a(g) a(-g) is the same without the odd columns, and with the odd terms' products negated.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum

from generators.avr.backend.abi import ARGUMENTS, Register, X, Y, Z, c_function, registers
from generators.avr.backend.accumulators import Accumulators
from generators.avr.integers.scanning.multiplication import column
from generators.avr.tower.frame import Frame
from generators.avr.tower.residues import Residues
from generators.listing import Listing
from generators.math.tower import TERMS, place

SUM, MASK, ZERO = registers(18, 20), Register(21), Register(24)
CONSTANTS = (*registers(22, 23), *registers(25, 27))
"""The first two are within the reach of `fmul`."""

BOUNDS = """
    A column has at most 16 byte products, counting twice what counts twice. So the difference of
    two is within 16 * 2^16 of zero, modulo 2^24. Adding 239 * 2^16 makes it positive, and adding
    239 * 2^14 brings its top byte between 43 and 75."""


class Square(IntEnum):
    """In the order in which they run, and in which the frame has their twisted terms."""

    A = 0
    B = 1
    S = 2


def generate() -> str:
    out = Listing("Squaring in the research-only tower field, as three squares of polynomials.")
    out.comment(BOUNDS)
    contract = """
        void cb_fq32_sqr(uint8_t *r, const uint8_t *a)

        Coefficients are below 239, in and out. r may be the same pointer as a."""
    Squaring(out, TERMS).emit("cb_fq32_sqr", contract)
    contract = "void cb_fq32_quick_sqr(uint8_t *r, const uint8_t *a): r = a^2 / 2^16, likewise."
    Squaring(out, TERMS, quick=True).emit("cb_fq32_quick_sqr", contract)
    return str(out)


class Squaring:
    """A `quick` result is divided by 2^16. The curve has little flash for those, so each of their
    columns is a subroutine of all three squares, at seven cycles a call."""

    def __init__(
        self, out: Listing, terms: int, *, quick: bool = False, norm: bool = False
    ) -> None:
        self.out, self.terms, self.quick, self.norm = out, terms, quick, norm
        self.operand, self.frame = registers(2, 1 + terms), Frame(out, -1)
        self.columns = [k for k in reversed(range(terms)) if k % 2 == 0 or not norm]
        self.subroutines = {k: out.new_label("column") for k in self.columns if quick}

        # The frame has the terms of a0 + a1, the twisted ones and A, in the order of the columns.
        self.size, self.both_at = 0, {}
        self.twisted_at, self.first_at = {}, {}
        for k in self.columns:
            if k % 2 == 0:
                self.both_at[k // 2], self.both_at[(k + terms) // 2] = self._reserve(2)
                self.twisted_at[(k + terms) // 2] = self._reserve(len(Square))
            self.first_at[k] = self._reserve(len(SUM))

    def _reserve(self, count: int) -> range:
        self.size += count
        return range(self.size - count, self.size)

    def emit(self, name: str, contract: str) -> None:
        out, used = self.out, [*self.operand, Y.low, Y.high]
        with c_function(out, name, contract, used, self.size, after=self._emit_subroutines):
            out.emit("movw", Y.low, Z.low)
            out.emit("movw", X.low, ARGUMENTS[0])
            out.emit("movw", Z.low, ARGUMENTS[1])
            out.emit("clr", ZERO)
            residues = Residues(out, MASK)
            self._load_and_twist(residues)
            self._store_first_square(residues)
            self._load_alpha_terms(residues)
            out.emit("movw", Z.low, X.low)
            residues = Residues.for_sums(out, MASK, CONSTANTS, quick=self.quick)
            out.comment("r0 = -(B - A).")
            self._finish(residues, Square.B)
            out.comment("r1 = S - A.")
            for power, offset in reversed(self.both_at.items()):
                self.frame.load(self.operand[power], offset)
            self._finish(residues, Square.S)

    def _address(self, power: int, part: int) -> str:
        return f"Z+{place(power, self.terms) + part}"

    def _load_and_twist(self, residues: Residues) -> None:
        out, (both, alpha, plain) = self.out, SUM
        out.comment("a0, and the upper terms of a0 + a1, a0 + 3 a1, 2 a0 - a1 and 3 a0 + 2 a1.")
        for power, register in enumerate(self.operand):
            out.emit("ldd", register, self._address(power, 0))
        for power, twisted in self.twisted_at.items():
            out.emit("ldd", alpha, self._address(power, 1))
            out.emit("mov", both, self.operand[power])
            residues.add_loosely(both, alpha)
            self.frame.store(self.both_at[power], both)
            for _ in range(2):
                residues.add_loosely(both, alpha)
            self.frame.store(twisted[Square.B], both)
            out.emit("mov", plain, self.operand[power])
            residues.subtract(alpha, plain)
            residues.subtract(plain, alpha)
            self.frame.store(twisted[Square.A], plain)
            residues.add_loosely(both, plain)
            self.frame.store(twisted[Square.S], both)

    def _store_first_square(self, residues: Residues) -> None:
        self.out.comment("A, less the bias.")
        for k in self._scan(Square.A):
            residues.subtract_bias(SUM, quick=self.quick)
            for offset, register in zip(self.first_at[k], SUM, strict=True):
                self.frame.store(offset, register)

    def _load_alpha_terms(self, residues: Residues) -> None:
        out, both = self.out, SUM[0]
        out.comment("a1, and the lower terms of a0 + a1. The input is not needed after that.")
        for power, register in enumerate(self.operand):
            if power not in self.twisted_at:
                out.emit("mov", both, register)
            out.emit("ldd", register, self._address(power, 1))
            if power not in self.twisted_at:
                residues.add_loosely(both, register)
                self.frame.store(self.both_at[power], both)

    def _finish(self, residues: Residues, square: Square) -> None:
        out, negated = self.out, square is Square.B
        for k in self._scan(square):
            addresses = self.frame.reach(*self.first_at[k])
            for mnemonic, register, address in zip(
                ("sub", "sbc", "sbc"), SUM, addresses, strict=True
            ):
                out.emit("ldd", MASK, address)
                out.emit(mnemonic, register, MASK)
            if self.quick:
                residue = residues.quick_reduce(SUM, negated=negated)
            else:
                residue = residues.reduce(SUM, doubled=k % 2 == 1, negated=negated)
            out.emit("std", self._address(k, part=square - Square.B), residue)

    def _scan(self, square: Square) -> Iterator[int]:
        """Yield each k when SUM holds that column. The mask brings its newly twisted term."""
        for k in self.columns:
            if k % 2 == 0:
                self.frame.load(MASK, self.twisted_at[(k + self.terms) // 2][square])
            if self.quick:
                self.out.emit("rcall", self.subroutines[k])
            else:
                self._sum_column(k)
            yield k

    def _emit_subroutines(self) -> None:
        for k, label in self.subroutines.items():
            self.out.label(label)
            self._sum_column(k)
            self.out.emit("ret")

    def _sum_column(self, k: int) -> None:
        """An odd column is left undoubled, unless the result goes to `quick_reduce`."""
        sums, operand, middle = Accumulators(self.out, ZERO), self.operand, (k + self.terms) // 2
        pairs = [*column(k, self.terms), *column(k + self.terms, self.terms)]
        sums.empty(SUM)
        self._add_products(sums, [(i, operand[j]) for i, j in pairs if i < j])
        if k % 2 == 0 or self.quick:
            sums.add(SUM, SUM)
        if k % 2 == 0:
            self._add_products(sums, [(k // 2, operand[k // 2]), (middle, MASK)])
            if k:
                self.out.emit("mov", operand[middle], MASK)

    def _add_products(self, sums: Accumulators, factors: Sequence[tuple[int, Register]]) -> None:
        """Each is a plain term's power, and the register to multiply that term by."""
        for negated, combine in ((False, sums.add), (True, sums.subtract)):
            for power, other in factors:
                if negated == (self.norm and power % 2 == 1):
                    combine(SUM, sums.multiply(self.operand[power], other))
