"""What the multiplications of a fixed length share: their sizes and their entry points."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from generators.avr.backend.abi import ARGUMENTS, Pointer, Register, c_function
from generators.listing import Listing, require_bits

WORD = 4
"""Bytes."""
LARGEST_WORD_PRODUCT = ((1 << 8 * WORD) - 1) ** 2


def operand_bytes(bits: str) -> int:
    """An operand is whole words, all within reach of a pointer's displacement."""
    return require_bits(bits, range(96, 513, 8 * WORD)) // 8


@contextmanager
def multiplication(
    out: Listing, size: int, used: Iterable[Register], pointers: tuple[Pointer, Pointer, Pointer]
) -> Iterator[None]:
    """Wrap a body as cb_intN_mul, with r, a and b in the pointers, and add a squaring by it."""
    name = f"cb_int{8 * size}"
    contract = f"""
        void {name}_mul(uint8_t *r, const uint8_t *a, const uint8_t *b)

        Any a and b of {size} bytes. r has {2 * size} bytes and overlaps neither."""
    halves = [half for pointer in pointers for half in (pointer.low, pointer.high)]
    with c_function(out, f"{name}_mul", contract, [*used, *halves]):
        for pointer, argument, role in zip(pointers, ARGUMENTS, "rab", strict=False):
            out.emit("movw", pointer.low, argument, note=f"{pointer} = {role}")
        yield
    contract = f"""
        void {name}_sqr(uint8_t *r, const uint8_t *a)

        This technique has no squaring of its own."""
    with out.function(f"{name}_sqr", contract):
        out.emit("movw", ARGUMENTS[2], ARGUMENTS[1])
        out.emit("jmp", f"{name}_mul")


def column(index: int, size: int) -> list[tuple[int, int]]:
    """Return the pairs (i, j) with i + j = index, for operands of `size` bytes or words."""
    return [(i, index - i) for i in range(size) if 0 <= index - i < size]
