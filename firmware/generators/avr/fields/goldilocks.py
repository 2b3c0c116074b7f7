"""Arithmetic modulo p = f^2 - f - 1, for f = 256^half. modular.py has the contracts."""

from generators.avr.backend.program import (
    ZERO,
    Byte,
    Bytes,
    Program,
    bound,
    halves,
    largest,
    padded,
    size_of,
)
from generators.avr.fields.bounds import at_most
from generators.avr.fields.limbs import Pass
from generators.avr.fields.modular import (
    PRODUCT_LIMB,
    REDUCTION_LIMB,
    SUM_LIMB,
    Products,
    Weights,
    sum_of_three,
    weighted_sum,
)
from generators.math.fields import Field

MOST_EXCESS = 31
"""Of a half of a sum of wide elements."""


def largest_carries(field: Field) -> tuple[int, int]:
    return 5, 9


def fold(program: Program, field: Field, value: Bytes, carry: Bytes = ()) -> list[Byte]:
    half = field.size // 2
    return _fold_halves(program, [*value[:half], *carry], value[half:], half)


def fold_signed(program: Program, field: Field, value: Bytes) -> list[Byte]:
    size, half = field.size, field.size // 2
    program.spill_into("r", value[:size])
    quotient = _signed_quotient(program, value[half:size], value[size:], [value[half - 1]])
    lower = program.sign_extend(quotient, half)
    upper = program.sign_extend(program.add(quotient, lower[-len(quotient) :]), half)
    return program.add(value[:size], [*lower, *upper])


def add_or_subtract(
    program: Program, field: Field, a: Bytes, b: Bytes, subtracting: bool
) -> list[Byte]:
    half = field.size // 2
    (a0, a1), (b0, b1) = (a[:half], a[half:]), (b[:half], b[half:])
    operate = program.subtract if subtracting else program.add
    program.comment("""
        The high halves alone decide how often, q times, p = f^2 - f - 1 is taken off. Any result
        below f^2 will do: with a high half of f - 2, there is still room for low halves of 2f - 2
        and their q of 1.
    """)
    high = operate(a1, b1)
    program.spill_into("r", high, half)
    excess = at_most(program.add([ZERO], [], carry=True), 1)
    if subtracting:
        program.compare(padded(excess, len(high)), high)
        quotient = at_most(program.subtract(excess, [program.constant(0xFF)], borrow=True), 2)
    else:
        quotient = _quotient(program, high, excess)
    program.comment("The low halves and q, then q in the high half.")
    low, carries = sum_of_three(program, a0, b0, quotient, subtracting)
    return [*low, *operate(high, operate(quotient, [carries]))]


def wide_sum(program: Program, field: Field, a: Bytes, b: Bytes, weights: Weights) -> list[Byte]:
    """The high halves are summed first. With an estimate of the low halves, that decides the
    multiple of the prime to take off, so the low halves pass through the registers once. An
    estimate that misses a carry or a borrow does no harm: the low half is then far from the next.
    """
    half, doubling, adding = field.size // 2, weights[0] == 2, weights[1] > 0

    def weighted(x: Bytes, y: Bytes, size: int, addend: Bytes = ()) -> list[Byte]:
        """Return the weighted sum, with a byte of signed excess."""
        return weighted_sum(Pass(program, size, guard=1, limb=SUM_LIMB), weights, x, y, addend)

    (a0, a1), (b0, b1) = (_wide_halves(operand, half) for operand in (a, b))
    program.comment("The high halves, and an estimate of the low halves from their top bytes.")
    *high, excess = weighted(a1, b1, half)
    program.spill_into("r", high, half)
    low_top, low_excess = weighted(a0[half - 1 :], b0[half - 1 :], 1)
    if adding:
        bound([excess], MOST_EXCESS)
        bound([low_excess], MOST_EXCESS)
        quotient = _quotient(program, high, [excess], [low_excess])
    elif len(a) == field.size and not doubling:
        program.comment("No carry is positive. p is added once more if they use the high half up.")
        margin = program.subtract([ZERO], program.add([low_excess], [excess]))
        program.compare(padded(margin, half), high)
        quotient = program.add([excess], [program.constant(0xFF)], carry=True)
    else:
        quotient = _signed_quotient(program, high, [excess], [low_top, low_excess])
    extend = padded if adding else program.sign_extend
    program.comment("The low halves and q, then q in the high half.")
    *low, carries = weighted(a0, b0, half, extend(quotient, half + 1))
    return [*low, *program.add(high, extend(program.add([carries], quotient), half))]


def reduce(program: Program, field: Field, wide: Bytes) -> list[Byte]:
    half = field.size // 2
    program.comment("""
        With quarters w0 to w3, f^2 = f + 1 and t = w2 + w3, the low half is w0 + t and the high
        half is w1 + w3 + t.
    """)
    run = Pass(program, half, guard=1, limb=REDUCTION_LIMB)
    w0, w1, w2, w3 = (run.number(quarter) for part in halves(wide) for quarter in halves(part))
    t = w2 + w3
    high, low = run.evaluate(w1 + w3 + t, t + w0)
    program.spill_into("wide", [*low[:half], *high[:half]])
    return _fold_halves(program, low, high, half)


def merge(program: Program, field: Field, products: Products) -> list[Byte]:
    half = field.size // 2
    program.comment("""
        With X^2 = X + 1 and u = L1 + H0 + H1, the low half is u + H1 + L0 + M1, and the high half
        is the low half + u + M0. If M was complemented, X^2 is owed. The high half has it to give,
        since M1 <= L1 + H1 + 1 then.
    """)
    spare = products.negative.is_constant  # a square needs no register for the sign
    run = Pass(program, half, guard=1, limb=PRODUCT_LIMB[field.size] + spare)
    l0, l1, h0, h1 = map(run.number, (*halves(products.low), *halves(products.high)))
    m0, m1 = halves(products.middle)
    u = l1 + h0 + h1
    low = run.plus_flipped(u + h1 + l0, m1, products.negative)
    low_bytes, high_bytes = run.evaluate(low, run.plus_flipped(u + low, m0, products.negative))
    most_middle, most_top = largest_carries(field)
    bound(low_bytes[half:], most_middle)
    (excess,) = at_most(program.add(high_bytes[half:], [products.negative]), most_top)
    program.early_output("r", [*low_bytes[:half], *high_bytes[:half]], (low_bytes[half], excess))
    return _fold_halves(program, low_bytes, [*high_bytes[:half], excess], half)


def _fold_halves(program: Program, low: Bytes, high: Bytes, half: int) -> list[Byte]:
    """Return low + high f modulo p = f^2 - f - 1, where both reach a little beyond f = 256^half."""
    low_excess, high_excess = low[half:], high[half:]
    program.comment("""
        Subtract q p, which is to add q (f + 1) and drop the top. Any result below f^2 will do, so
        q may be off by f + 1 in the dividend, and the high half alone decides it: q is the excess
        of the high half, and 1 more if that half plus both excesses reaches f - 1.
    """)
    quotient = _quotient(program, high[:half], high_excess, low_excess)
    upper = program.add(padded(low_excess, len(quotient) + 1), quotient)
    return program.add([*low[:half], *high[:half]], [*padded(quotient, half), *upper])


def _quotient(program: Program, high: Bytes, excess: Bytes, carry: Bytes = ()) -> list[Byte]:
    """Return `excess`, plus 1 if high + excess + carry is all ones or more."""
    size = size_of(largest(excess) + largest(carry) + 1)
    ones = program.constant(0xFF)
    room = program.xor(program.add(padded(excess, size), carry), ones)
    program.compare(high, [*room, *[ones] * (len(high) - size)])
    quotient = program.subtract(padded(excess, size), [ones] * size, borrow=True)
    return at_most(quotient, largest(excess) + 1)


def _signed_quotient(program: Program, high: Bytes, excess: Bytes, low_top: Bytes) -> list[Byte]:
    """`low_top` is the low half from its last byte on, and may be off by a few units."""
    program.comment("""
        Find how often, q times, to take off p = f^2 - f - 1. Any result from 0 to f^2 - 1 will do,
        which leaves a margin of f + 1. So round the low half to a multiple of f, add that and the
        excess to the high half, and see whether this reaches f or, at the other end, drops to 0.
    """)
    ones, size = program.constant(0xFF), len(excess)
    program.sign(low_top[0])
    small = program.add(excess, padded(low_top[1:], size), carry=True)
    program.compare(high[-1:], [program.constant(0x80)])
    room = program.xor(program.subtract(small, [], borrow=True), ones)
    room = program.sign_extend(room, len(high))
    (negative,) = program.xor(room[-1:], ones)
    program.compare(room, high)
    return program.add(excess, [negative] * size, carry=True)


def _wide_halves(operand: Bytes, half: int) -> tuple[Bytes, Bytes]:
    carries = operand[2 * half :]
    return [*operand[:half], *carries[:1]], [*operand[half : 2 * half], *carries[1:]]
