"""Multiplication in the tower as one polynomial ring, with one reduction a coefficient.

An element is a0 + a1 alpha, where a0 and a1 are polynomials of 16 terms in theta. Because
theta^16 = alpha + 2, multiplying by b is a Toeplitz matrix, whose entry h[k - j] is b's own
coefficient for k >= j, and otherwise that of b (alpha + 2). Two levels of Karatsuba for such
matrices leave 576 of the 1024 byte products, and all sums in three bytes:

    r1 = P + b1 a0 and r0 = b0 (a0 + a1) - P,  with P = (b0 + b1) a1;

and in each of those three products, with the vector's halves v0 and v1 and d[n] = h[n] - h[n - 8],

    r[k] = W[k] - d[k] v1 and r[k + 8] = W[k] + d[k + 8] v0,  with W = h (v0 + v1).

Eight bytes of the vector stay in registers while the matrix slides through eight more.
"""

from collections.abc import Iterator, Sequence
from enum import IntEnum
from functools import partial

from generators.avr.backend.abi import (
    ARGUMENTS,
    CALL_SAVED,
    MAX_DISPLACEMENT,
    PRODUCT_HIGH,
    PRODUCT_LOW,
    Register,
    X,
    Y,
    Z,
    advance,
    c_function,
    registers,
)
from generators.avr.backend.accumulators import Accumulators
from generators.avr.backend.loops import twice
from generators.avr.tower.frame import Frame
from generators.avr.tower.residues import Residues
from generators.listing import Listing
from generators.math.tower import TERMS, Q, place

HALF = TERMS // 2
VECTOR, WINDOW, WIDE = registers(2, 9), registers(10, 17), registers(18, 20)
MASK, ZERO, *CONSTANTS = registers(21, 25)


class Product(IntEnum):
    """The three products, in the order in which they run and their operands lie in the frame."""

    SHARED = 0
    ALPHA = 1
    PLAIN = 2


# The frame holds P, and then the three products' vectors and matrices, interleaved so that the
# same code serves each with Y one further. W[k] follows h[k], where it overwrites only entries of
# the products before.
_VECTORS = TERMS * len(WIDE)
_TWISTED = _VECTORS + TERMS * len(Product)
_OWN = _TWISTED + (TERMS - 1) * len(Product)
FRAME_SIZE = _OWN + TERMS * len(Product) + HALF * len(WIDE)
_AFTER_COMMON_HALF = _TWISTED


def _entry(n: int) -> int:
    return _OWN + n * len(Product) + min(max(n, 0), HALF) * len(WIDE)


def _coefficient(j: int) -> int:
    return _VECTORS + j * len(Product)


def _common(k: int) -> range:
    return range(_entry(k % HALF) + len(Product), _entry(k % HALF + 1))


def generate() -> str:
    out = Listing("""
        Multiplication in the research-only tower field, by Karatsuba for Toeplitz matrices.
        Coefficients are below 239, in and out, and r may be the same pointer as an operand.

        No entry of a matrix exceeds 239, so 16 byte products stay below 15 * 2^16. A coefficient
        either adds 32, or adds 16 and subtracts 16, modulo 2^24. Adding 239 * 2^16 to the latter
        makes it positive, and adding 239 * 2^14 to either brings its top byte between 44 and 89.
    """)
    _multiplication(out, "cb_fq32_mul", "a b", quick=False)
    _multiplication(out, "cb_fq32_quick_mul", "a b / 2^16", quick=True)
    return str(out)


def _multiplication(out: Listing, name: str, formula: str, *, quick: bool) -> None:
    contract = f"void {name}(uint8_t *r, const uint8_t *a, const uint8_t *b): r = {formula}."
    r, a, b, _ = ARGUMENTS
    common_half = out.new_label("common_half")
    subroutine = partial(_common_half, out, common_half)
    with c_function(out, name, contract, CALL_SAVED, FRAME_SIZE, after=subroutine):
        out.emit("movw", Y.low, Z.low)
        out.emit("movw", WINDOW[0], b)
        frame, residues = Frame(out, -1), Residues(out, MASK)
        out.emit("movw", Z.low, a)
        _copy_vectors(frame, residues)
        out.emit("movw", Z.low, WINDOW[0])
        _expand_matrices(frame, residues)
        out.emit("movw", Z.low, r)
        out.emit("adiw", Z.low, 1, note="r1 comes first")
        out.emit("clr", ZERO)
        residues = Residues.for_sums(out, MASK, CONSTANTS, quick=quick)

        out.comment("The shared product.")
        frame.move_to(_VECTORS)
        frame.point_x(0)
        out.emit("rcall", common_half)
        frame.position = _AFTER_COMMON_HALF
        for _ in _both_halves(frame, residues):
            for register in WIDE:
                out.emit("st", "X+", register)

        out.comment("The other two: with T set P is added, and with T clear subtracted.")
        frame.move_to(_VECTORS + 1)
        with twice(out):
            advance(out, X, -_VECTORS)
            out.emit("rcall", common_half)
            frame.position = _AFTER_COMMON_HALF
            for k in _both_halves(frame, residues):
                if quick:
                    _join_shared(out)
                    residues.add_bias(WIDE)
                    residue = residues.quick_reduce(WIDE)
                else:
                    _join_shared(out, lifted=(k < HALF, True))
                    residue = residues.reduce(WIDE)
                out.emit("std", f"Z+{place(k)}", residue)
            frame.move_to(_VECTORS + 1)
            advance(out, Z, -1)


def _load_pair(out: Listing, power: int, pair: Sequence[Register]) -> None:
    for part, register in enumerate(pair):
        out.emit("ldd", register, f"Z+{place(power) + part}")


def _copy_vectors(frame: Frame, residues: Residues) -> None:
    frame.out.comment("The vectors a1, a0 and a0 + a1.")
    plain = VECTOR[0]
    for j in range(TERMS):
        _load_pair(frame.out, j, (plain, MASK))
        frame.store(_coefficient(j) + Product.SHARED, MASK)
        frame.store(_coefficient(j) + Product.ALPHA, plain)
        residues.add(plain, MASK)
        frame.store(_coefficient(j) + Product.PLAIN, plain)


def _expand_matrices(frame: Frame, residues: Residues) -> None:
    out = frame.out
    out.comment("The matrices b0 + b1, b1 and b0; those of b (alpha + 2) go through X.")
    plain, alpha, both, minus_alpha = *VECTOR[:3], WIDE[0]
    frame.point_x(_TWISTED)
    for n in range(TERMS):
        _load_pair(out, n, (plain, alpha))
        residues.complement(minus_alpha, alpha)
        out.emit("mov", both, plain)
        residues.subtract(both, minus_alpha)
        for product, register in zip(Product, (both, alpha, plain), strict=True):
            frame.store(_entry(n) + product, register)
        if n == 0:
            continue
        for _ in range(2):
            residues.subtract(both, minus_alpha)
        twisted_alpha, twisted_both = both, alpha
        residues.subtract(alpha, plain)
        residues.subtract(plain, alpha)
        out.emit("mov", twisted_both, plain)
        residues.add(twisted_both, twisted_alpha)
        for register in (twisted_both, twisted_alpha, plain):
            out.emit("st", "X+", register)


def _products(sums: Accumulators, k: int) -> Iterator[Sequence[Register]]:
    for j, register in enumerate(VECTOR):
        yield sums.multiply(register, WINDOW[(k - j) % HALF])


def _common_half(out: Listing, label: str) -> None:
    """Runs down, which leaves h[-7] to h[0] in the window."""
    frame, residues = Frame(out, _VECTORS), Residues(out, MASK)
    out.comment("For any of the three products: W = h (v0 + v1).")
    out.label(label)
    for j, register in enumerate(VECTOR):
        frame.load(register, _coefficient(j))
        frame.load(MASK, _coefficient(j + HALF))
        residues.add_loosely(register, MASK)
    frame.move_to(_common(HALF - 1)[-1] - MAX_DISPLACEMENT)
    for n in range(1, HALF):
        frame.load(WINDOW[n], _entry(n))
    for k in reversed(range(HALF)):
        newest = k - HALF + 1
        if _entry(newest) < frame.position:
            frame.move_to(_AFTER_COMMON_HALF)
        frame.load(WINDOW[newest % HALF], _entry(newest))
        sums = Accumulators(out, ZERO)
        sums.empty(WIDE)
        for product in _products(sums, k):
            sums.add(WIDE, product)
        for offset, register in zip(_common(k), WIDE, strict=True):
            frame.store(offset, register)
    assert frame.position == _AFTER_COMMON_HALF
    out.emit("ret")


def _both_halves(frame: Frame, residues: Residues) -> Iterator[int]:
    """Yield each k when WIDE holds that coefficient of the product."""
    out = frame.out
    out.comment("The window becomes d[-7] to d[0].")
    for n in range(1 - HALF, 1):
        frame.load(MASK, _entry(n - HALF))
        residues.subtract(WINDOW[n % HALF], MASK)
    for k in range(TERMS):
        if k % HALF == 0:
            out.comment("The upper half: W + d v0." if k else "The lower half: W - d v1.")
            frame.move_to(_coefficient(HALF - k))
            for j, register in enumerate(VECTOR):
                frame.load(register, _coefficient(HALF - k + j))
            frame.move_to(_entry(max(k - HALF, 1 - HALF)))
        if k:
            older, newer = frame.reach(_entry(k - HALF), _entry(k))
            out.emit("ldd", WINDOW[k % HALF], newer)
            out.emit("ldd", MASK, older)
            residues.subtract(WINDOW[k % HALF], MASK)
        for register, address in zip(WIDE, frame.reach(*_common(k)), strict=True):
            out.emit("ldd", register, address)
        sums = Accumulators(out, ZERO)
        for product in _products(sums, k):
            (sums.subtract if k < HALF else sums.add)(WIDE, product)
        yield k


def _join_shared(out: Listing, lifted: tuple[bool, bool] = (False, False)) -> None:
    """`lifted` says whether the sum, and whether the difference, gains 239 * 2^16."""
    shared, sums = (PRODUCT_LOW, PRODUCT_HIGH, MASK), Accumulators(out, ZERO)
    for register in shared:
        out.emit("ld", register, "X+")
    minus, joined = out.new_label("minus"), out.new_label("joined")
    out.emit("brtc", minus)
    sums.add(WIDE, shared)
    if lifted[0]:
        out.emit("subi", WIDE[2], -Q & 0xFF)
    out.emit("rjmp", joined)
    out.label(minus)
    sums.subtract(WIDE, shared)
    if lifted[1]:
        out.emit("subi", WIDE[2], -Q & 0xFF)
    out.label(joined)
