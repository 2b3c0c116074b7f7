"""One level of constant-time subtractive Karatsuba, in loops, over a routine that C could call.

With a = a0 + a1 x and b likewise, L = a0 b0, H = a1 b1 and M = |a0 - a1| |b0 - b1|. Writing
T = L1 + H0 + H1 x for the part that occurs twice, the product is

    L0 + (T0 + L0 -+ M0) x + (T0 + T1 -+ M1) x^2 + T1 x^3,

where M is subtracted if the differences have the same sign, as they do in a square.
"""

from generators.avr.backend.abi import (
    ARGUMENTS,
    PRODUCT_HIGH,
    PRODUCT_LOW,
    Pointer,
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
from generators.avr.integers.scanning.multiplication import WORD
from generators.avr.integers.scanning.rps_entries import LENGTH_ARGUMENT
from generators.listing import Listing, require, require_bits

R, A, B = Register(16), Register(14), Register(12)
"""The low halves of the arguments, which the calls keep."""
SIGNS_DIFFER = Register(11)
BYTE, ZERO = PRODUCT_LOW, PRODUCT_HIGH
CHUNK, CHUNKS_LEFT = [*registers(18, 21), *registers(8, 10)], Register(25)
"""A loop pass takes as many bytes as divide the half: four, or else all seven."""
T_CARRY, SUM_CARRY, M_BORROW = registers(22, 24)


def generate(kind: str, bits: str, below: str) -> str:
    """`below` is `rps` for cb_rps_mul or _sqr, or `int` for cb_intN_mul or _sqr."""
    require("the operation", kind, ("mul", "sqr"))
    require("half-size products by", below, ("rps", "int"))
    sizes = range(128, 1025, 16 * WORD)
    half = require_bits(bits, sizes if below == "rps" else sorted([224, *sizes])) // 16
    out = Listing(f"""
        {bits}-bit subtractive Karatsuba: one looped level over {8 * half}-bit products L, H and M.

        A loop pass runs several carry chains over a few bytes, and parks each carry in a register.
        The carries out of the middle add up to 0 to 3, as the product is at least H x^2.""")
    operands = [A, B] if kind == "mul" else [A]
    parameters = ", ".join(f"const uint8_t *{name}" for name in "ab"[: len(operands)])
    contract = f"""
        void cb_int{bits}_{kind}(uint8_t *r, {parameters})

        Any operands of {2 * half} bytes. r has {4 * half} bytes and doesn't overlap them."""
    used = [byte for low in (R, Y.low, *operands) for byte in (low, low.partner)]
    used += _chunk(half) + ([SIGNS_DIFFER] if kind == "mul" else [])
    with c_function(out, f"cb_int{bits}_{kind}", contract, used, frame_size=2 * half):
        for kept, argument in zip((R, *operands), ARGUMENTS, strict=False):
            out.emit("movw", kept, argument)
        _differences(out, half, operands)
        _products(out, half, operands, f"cb_rps_{kind}" if below == "rps" else None)
        _combine(out, half, signed=kind == "mul")
    return str(out)


def _chunk(half: int) -> list[Register]:
    return CHUNK if half % WORD else CHUNK[:WORD]


def _point_at_frame(out: Listing, pointer: Pointer) -> None:
    read_stack_pointer(out, pointer)
    advance(out, pointer, 1)


def _differences(out: Listing, half: int, operands: list[Register]) -> None:
    chunk = _chunk(half)
    negative = chunk[1]
    out.emit("movw", Y.low, R)
    for operand in operands:
        out.comment("The absolute difference of an operand's halves, into r, which is still free.")
        point(out, X.low, operand, 0)
        point(out, Z.low, operand, half)
        out.emit("clc")
        with counted(out, CHUNKS_LEFT, half // len(chunk)):
            for _ in chunk:
                out.emit("ld", chunk[0], "X+")
                out.emit("ld", BYTE, "Z+")
                out.emit("sbc", chunk[0], BYTE)
                out.emit("st", "Y+", chunk[0])
        out.emit("sbc", negative, negative)
        advance(out, Y, -half)
        out.emit("clc")
        with counted(out, CHUNKS_LEFT, half // len(chunk)):
            for _ in chunk:
                out.emit("ld", BYTE, "Y")
                out.emit("eor", BYTE, negative)
                out.emit("sbc", BYTE, negative)
                out.emit("st", "Y+", BYTE)
        if len(operands) == 2:
            out.emit("mov" if operand == A else "eor", SIGNS_DIFFER, negative)


def _products(out: Listing, half: int, operands: list[Register], rps: str | None) -> None:
    kind = "mul" if len(operands) == 2 else "sqr"

    def call(*inputs: tuple[Register, int]) -> None:
        for argument, (base, offset) in zip(ARGUMENTS[1:], inputs, strict=False):
            point(out, argument, base, offset)
        if rps:
            out.emit("ldi", LENGTH_ARGUMENT[kind], half // WORD)
        out.emit("call", rps or f"cb_int{8 * half}_{kind}")

    out.comment("M, into the frame.")
    _point_at_frame(out, Pointer("r25:r24", ARGUMENTS[0]))
    call(*((R, half * index) for index in range(len(operands))))
    for offset, name in ((0, "L"), (half, "H")):
        out.comment(f"{name}, into r.")
        point(out, ARGUMENTS[0], R, 2 * offset)
        call(*((operand, offset) for operand in operands))


def _subtract_middle(out: Listing, chunk: list[Register], *, signed: bool) -> None:
    """M is added by subtracting its complement and 1. The top quarter corrects the wrap."""
    with parked_carry(out, M_BORROW):
        for register in chunk:
            out.emit("ld", BYTE, "X+")
            if signed:
                out.emit("eor", BYTE, SIGNS_DIFFER)
            out.emit("sbc", register, BYTE)


def _combine(out: Listing, half: int, *, signed: bool) -> None:
    out.comment("The second quarter: T0 = L1 + H0 replaces H0, and T0 + L0 -+ M0 replaces L1.")
    _point_at_frame(out, X)
    point(out, Y.low, R, 0)
    point(out, Z.low, R, half)
    for carry in (T_CARRY, SUM_CARRY, M_BORROW):
        out.emit("clr", carry)
    if signed:
        out.emit("sub", M_BORROW, SIGNS_DIFFER)
    chunk = _chunk(half)
    above = range(half - len(chunk), half)
    with counted(out, CHUNKS_LEFT, half // len(chunk)):
        for register in chunk:
            out.emit("ld", register, "Z+")
        with parked_carry(out, T_CARRY):
            for register, offset in zip(chunk, above, strict=True):
                out.emit("ldd", BYTE, f"Z+{offset}")
                out.emit("adc", register, BYTE)
                out.emit("std", f"Z+{offset}", register)
        with parked_carry(out, SUM_CARRY):
            for register in chunk:
                out.emit("ld", BYTE, "Y+")
                out.emit("adc", register, BYTE)
        _subtract_middle(out, chunk, signed=signed)
        for register, offset in zip(chunk, above, strict=True):
            out.emit("std", f"Y+{offset}", register)
    _upper_half(out, half, signed=signed)


def _upper_half(out: Listing, half: int, *, signed: bool) -> None:
    chunk, excess = _chunk(half), A
    out.comment("The third quarter: T0 + T1 -+ M1, where T1 is H1 and the carry of T0.")
    out.emit("mov", excess, T_CARRY)
    point(out, Y.low, Z.low, half)
    with counted(out, CHUNKS_LEFT, half // len(chunk)):
        with parked_carry(out, T_CARRY):
            for register in chunk:
                out.emit("ld", register, "Y+")
                out.emit("adc", register, ZERO)
        with parked_carry(out, SUM_CARRY):
            for place, register in enumerate(chunk):
                out.emit("ldd", BYTE, f"Z+{place}")
                out.emit("adc", register, BYTE)
        _subtract_middle(out, chunk, signed=signed)
        for register in chunk:
            out.emit("st", "Z+", register)

    out.comment("The top quarter: H1 and what the carries add up to.")
    out.emit("add", excess, SUM_CARRY)
    out.emit("sub", excess, M_BORROW)
    if signed:
        out.emit("sub", excess, SIGNS_DIFFER)
    out.emit("clc")
    with counted(out, CHUNKS_LEFT, half // len(chunk)):
        for place in range(len(chunk)):
            out.emit("ld", BYTE, "Z")
            out.emit("adc", BYTE, ZERO if place else excess)
            out.emit("st", "Z+", BYTE)
        out.emit("clr", excess)
