"""Operand caching (Hutter and Wenger 2011) with loops over the rows and along their two legs.

Rows are e = 8 bytes wide, where the authors took 9. A pass of a leg's loop then does four columns,
after which the four registers of the total are back in their places, and the streamed bytes need
only change halves, by `movw`.
"""

from collections.abc import Sequence

from generators.avr.backend.abi import PRODUCT_LOW, Pointer, Register, X, Y, Z, advance, registers
from generators.avr.backend.accumulators import Accumulators, Total
from generators.avr.backend.loops import until_equal
from generators.avr.integers.scanning.multiplication import column, multiplication, operand_bytes
from generators.listing import Listing

A_CACHE, B_CACHE, TOTAL = registers(2, 9), registers(10, 17), registers(18, 21)
ZERO, LEG, LEG_END, LAST_LEG = registers(22, 25)
WIDTH, STRIDE = len(A_CACHE), len(TOTAL)


def generate(bits: str) -> str:
    size = operand_bytes(bits)
    corner = size % WIDTH
    out = Listing(f"""
        {bits}-bit multiplication by operand caching, looped.

        A column has at most {WIDTH} byte products and one earlier byte of r, so three bytes hold
        its sum. The rows so far are a product of whole bytes of a and b, so no carry leaves a row.
        {LEG} is the length of the row's two legs, in columns.""")
    with multiplication(out, size, registers(2, 25), (X, Y, Z)):
        sums = Accumulators(out, ZERO)
        out.emit("clr", ZERO)
        advance(out, X, size - (corner or WIDTH))
        advance(out, Z, size - (corner or WIDTH))
        if corner:
            out.comment("The initial block.")
            total = Total(sums, TOTAL, 2 * corner)
            _rising(total, corner)
            _falling(total, corner)
            advance(out, X, -2 * corner - WIDTH)
            advance(out, Y, -corner)
            advance(out, Z, -corner - WIDTH)
        out.emit("ldi", LEG, corner)
        out.emit("ldi", LAST_LEG, size)
        with until_equal(out, LEG, LAST_LEG):
            out.comment("Part 1: fill both caches.")
            total = Total(sums, TOTAL, 2 * WIDTH + 2 * STRIDE)
            _rising(total, WIDTH)
            out.comment("Part 2: keep b and stream a.")
            _leg(total, B_CACHE, A_CACHE, Y, may_be_empty=not corner)
            out.comment("Part 3: keep a and stream b.")
            _leg(total, A_CACHE, B_CACHE, Z, may_be_empty=not corner)
            out.comment("Part 4: use up both caches.")
            _falling(total, WIDTH)
            _back_to_next_row(out)
    return str(out)


def _rising(total: Total, width: int) -> None:
    for index in range(width):
        total.sums.load(A_CACHE[index], "Y+")
        total.sums.load(B_CACHE[index], "Z+")
        _cached_column(total, index, width)


def _falling(total: Total, width: int) -> None:
    for index in range(width, 2 * width):
        _cached_column(total, index, width)


def _cached_column(total: Total, index: int, width: int) -> None:
    for i, j in column(index, width):
        total.add_product(A_CACHE[i], B_CACHE[j])
    total.shift_out()


def _leg(
    total: Total,
    kept: Sequence[Register],
    streamed: Sequence[Register],
    pointer: Pointer,
    *,
    may_be_empty: bool,
) -> None:
    """The bound on the total stops growing after one pass, so it holds for all passes."""
    out = total.sums.out
    out.emit("mov", LEG_END, pointer.low)
    out.emit("add", LEG_END, LEG)
    with until_equal(out, pointer.low, LEG_END, test_first=may_be_empty):
        window = list(streamed)
        for _ in range(STRIDE):
            window = [*window[1:], window[0]]
            total.sums.load(window[-1], f"{pointer}+")
            total.add_stored_byte()
            for old, new in zip(kept, reversed(window), strict=True):
                total.add_product(old, new)
            total.shift_out()
        for low, high in zip(streamed[:STRIDE:2], streamed[STRIDE::2], strict=True):
            out.emit("movw", PRODUCT_LOW, low, note="oldest bytes first again")
            out.emit("movw", low, high)
            out.emit("movw", high, PRODUCT_LOW)


def _back_to_next_row(out: Listing) -> None:
    out.comment(f"The next row starts at a[0], and {WIDTH} bytes lower in b and r.")
    out.emit("subi", LEG, -WIDTH & 0xFF)
    for pointer, times, more in ((Y, 1, 0), (Z, 1, WIDTH), (X, 2, WIDTH)):
        for _ in range(times):
            out.emit("sub", pointer.low, LEG)
            out.emit("sbc", pointer.high, ZERO, note="address")
        advance(out, pointer, -more)
