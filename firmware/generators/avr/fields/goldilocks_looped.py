"""Multiplication modulo p448 in loops, with a level of Karatsuba merged into the reduction.

With f = 2^224 and f^2 = f + 1, take L = a0 b0, H = a1 b1 and K = (a0 + a1) (b0 + b1). Then a b is
L + H + (K - L) f, whose halves are

    H0 + K1 + L0 - L1 + K2   and   H1 + K0 + K1 - L0 + 2 K2.

In a frame that holds K, L and H in this order, one loop serves for both. It uses the routines of
looped.py, and whichever cb_int224_mul and cb_int224_sqr the strategy brings.
"""

from generators.avr.backend.abi import (
    ARGUMENTS,
    PRODUCT_HIGH,
    PRODUCT_LOW,
    Register,
    X,
    Y,
    Z,
    advance,
    c_function,
    read_stack_pointer,
    registers,
)
from generators.avr.backend.loops import counted, parked_carry, point
from generators.avr.fields.looped import COUNT, EXCESS, call_words, fold_carry
from generators.avr.integers.scanning.multiplication import WORD
from generators.listing import Listing
from generators.math.fields import find_field

FIELD = find_field("fp448")
HALF = FIELD.size // 2
K, L, H, FRAME_SIZE = range(0, 4 * FIELD.size, FIELD.size)

R, A, B = Register(16), Register(14), Register(12)
"""The low halves of the arguments, which the calls keep. Y keeps the frame's address."""
A_MASK, B_MASK = registers(10, 11)
"""All ones if a0 + a1, or b0 + b1, reaches f."""
K2 = A_MASK
CHUNK, CARRIES, BYTE = registers(18, 21), registers(22, 24), PRODUCT_LOW


def generate() -> str:
    out = Listing("""
        Looped multiplication and squaring in fp448. Elements are any 56 bytes, in and out, and r
        may be the same pointer as an operand. f is 2^224.""")
    _product(out, "mul", [A, B])
    _product(out, "sqr", [A])
    _complete_middle_product(out)
    _merge(out)
    return str(out)


def _product(out: Listing, kind: str, operands: list[Register]) -> None:
    def call(result: int, inputs: list[tuple[Register, int]]) -> None:
        for argument, (base, offset) in zip(ARGUMENTS, [(Y.low, result), *inputs], strict=False):
            point(out, argument, base, offset)
        out.emit("call", f"cb_int{8 * HALF}_{kind}")

    parameters = ", ".join(f"const uint8_t *{name}" for name in "ab"[: len(operands)])
    used = [byte for low in (R, Y.low, A_MASK, *operands) for byte in (low, low.partner)]
    name = f"cb_fp448_{kind}"
    with c_function(out, name, f"void {name}(uint8_t *r, {parameters})", used, FRAME_SIZE):
        for kept, argument in zip((R, *operands), ARGUMENTS, strict=False):
            out.emit("movw", kept, argument)
        out.comment("The sums of the halves wait where H will be.")
        point(out, Z.low, Z.low, 1 + H)
        for operand, mask in zip(operands, (A_MASK, B_MASK), strict=False):
            point(out, X.low, operand, 0)
            point(out, Y.low, operand, HALF)
            out.emit("clc")
            call_words(out, FIELD, "add_words", HALF)
            out.emit("sbc", mask, mask)
        read_stack_pointer(out, Y)
        advance(out, Y, 1)
        call(K, [(Y.low, H + HALF * index) for index in range(len(operands))])
        point(out, Z.low, Y.low, H + HALF * (len(operands) - 1))
        if kind == "sqr":
            out.emit("mov", B_MASK, A_MASK)
        out.emit("call", "cb_fp448_complete_middle")
        call(L, [(operand, 0) for operand in operands])
        call(H, [(operand, HALF) for operand in operands])
        out.emit("call", "cb_fp448_merge")


def _complete_middle_product(out: Listing) -> None:
    contract = f"""
        Adds to K1 each sum of halves times the other's carry, and leaves K2, at most 3, in {K2}.
        Y is the frame, and Z the second sum."""
    with out.function("cb_fp448_complete_middle", contract, exported=False):
        point(out, X.low, Y.low, H)
        advance(out, Y, K + HALF)
        for carry in CARRIES[:2]:
            out.emit("clr", carry)
        with counted(out, COUNT, HALF // WORD):
            for place, register in enumerate(CHUNK):
                out.emit("ldd", register, f"Y+{place}")
            for carry, pointer, mask in zip(CARRIES, (X, Z), (B_MASK, A_MASK), strict=False):
                with parked_carry(out, carry):
                    for register in CHUNK:
                        out.emit("ld", BYTE, f"{pointer}+")
                        out.emit("and", BYTE, mask)
                        out.emit("adc", register, BYTE)
            for register in CHUNK:
                out.emit("st", "Y+", register)
        advance(out, Y, -L)
        out.emit("and", K2, B_MASK)
        out.emit("neg", K2)
        for carry in CARRIES[:2]:
            out.emit("add", K2, carry)
        out.emit("ret")


def _merge(out: Listing) -> None:
    contract = f"Writes the product to {R.partner}:{R}, from the frame at Y and K2 in {K2}."
    halves_left = A
    with out.function("cb_fp448_merge", contract, exported=False):
        point(out, Z.low, R, 0)
        point(out, X.low, Y.low, H)
        advance(out, Y, K + HALF)
        for carry in CARRIES:
            out.emit("clr", carry)
        out.emit("ldi", COUNT, 2)
        out.emit("mov", halves_left, COUNT)
        with counted(out, halves_left):
            with counted(out, COUNT, HALF // WORD):
                _merge_word(out)
            advance(out, Y, -FIELD.size)
        _fold_signed(out)


def _merge_word(out: Listing) -> None:
    for register in CHUNK:
        out.emit("ld", register, "X+")
    for quarter, (carry, mnemonic) in enumerate(zip(CARRIES, ("adc", "adc", "sbc"), strict=True)):
        with parked_carry(out, carry):
            for place, register in enumerate(CHUNK):
                if quarter:
                    out.emit("ldd", BYTE, f"Y+{quarter * HALF - WORD + place}")
                else:
                    out.emit("ld", BYTE, "Y+")
                out.emit(mnemonic, register, BYTE)
    for register in CHUNK:
        out.emit("st", "Z+", register)


def _fold_signed(out: Listing) -> None:
    sign, upper = PRODUCT_HIGH, K2
    out.comment("""
        With the carries c, from -1 to 2, the lower half still lacks K2 + c and the upper 2 K2 + c.
        If either is negative, both are -1. As K is at least L, the whole is above -p, so what
        leaves the top is 0 or 1.""")
    out.emit("mov", EXCESS[0], K2)
    for mnemonic, carry in zip(("add", "add", "sub"), CARRIES, strict=True):
        out.emit(mnemonic, EXCESS[0], carry)
    out.emit("sbc", sign, sign)
    for register in EXCESS[1:]:
        out.emit("mov", register, sign)
    out.emit("add", upper, EXCESS[0])
    out.emit("add", upper, sign)
    advance(out, Z, -FIELD.size)
    out.emit("clc")
    call_words(out, FIELD, "add_excess", HALF)
    out.emit("mov", EXCESS[0], upper)
    call_words(out, FIELD, "add_excess", HALF)
    out.emit("clr", PRODUCT_HIGH)
    out.emit("adc", EXCESS[1], PRODUCT_HIGH, note="the sign plus the carry")
    out.emit("lsr", EXCESS[1])
    fold_carry(out, FIELD, "add")
