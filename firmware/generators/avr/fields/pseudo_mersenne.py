"""Arithmetic modulo 2^n - k, with or without spare bits. modular.py has the contracts."""

from generators.avr.backend.program import (
    ZERO,
    Byte,
    Bytes,
    Program,
    halves,
    largest,
    padded,
    size_of,
)
from generators.avr.fields.bounds import at_most, constant
from generators.avr.fields.limbs import Pass
from generators.avr.fields.modular import (
    PRODUCT_LIMB,
    REDUCTION_LIMB,
    SUM_LIMB,
    Parts,
    Products,
    Weights,
    less_folds,
    parts_of,
    sum_of_three,
    weighted_sum,
)
from generators.avr.integers.rows import multiply_row, multiply_rows
from generators.math.fields import Field


def largest_carries(field: Field) -> tuple[int, int]:
    return 4 * field.fold, field.fold + 4


def fold(program: Program, field: Field, value: Bytes, carry: Bytes = ()) -> list[Byte]:
    size, half = field.size, field.size // 2
    if field.spare_bits:
        program.comment("Fold the bits above the prime's. That leaves room for the carries.")
        top, folded = _fold_top_bits(program, field, value[size - 1 :])
        return program.add([*value[: size - 1], top], [*padded(folded, half), *carry])
    program.comment(f"Fold the excess: 2^{field.bits} = {field.fold}.")
    value = [*value[:half], *program.add(value[half:], carry)]
    folded = _times(program, value[size:], field.fold)
    value = program.add(value[:size], folded)
    program.comment("If that carried, the rest is small, and folding the carry can't go far.")
    reach = size_of(largest(folded) + field.fold)
    return [*program.add(value[:reach], _folded_carry(program, field)), *value[reach:]]


def fold_signed(program: Program, field: Field, value: Bytes) -> list[Byte]:
    size = field.size
    program.spill_into("r", value[:size])
    excess = value[size:]
    program.comment(f"Fold the signed excess: 2^{field.bits} = {field.fold}.")
    *digits, negative = excess
    worth = constant(program, field.fold)
    folded = list(multiply_rows(program, worth, digits))
    folded[len(digits) :] = program.subtract(folded[len(digits) :], program.keep(worth, negative))
    reach = len(folded)
    value = program.add(value[:size], [*folded, *[negative] * (size - reach)])
    program.comment("Fold the carry and the sign. Unless they cancel, that can't go far.")
    low = program.add(value[:reach], _folded_carry(program, field))
    return [*program.subtract(low, program.keep(worth, negative)), *value[reach:]]


def add_or_subtract(
    program: Program, field: Field, a: Bytes, b: Bytes, subtracting: bool
) -> list[Byte]:
    if field.spare_bits:
        return _sum_with_spare_bits(program, field, a, b, subtracting)
    operate = program.subtract if subtracting else program.add
    value = operate(a, b)
    program.spill_into("r", value)
    program.comment(f"Fold the carry: 2^{field.bits} = {field.fold}.")
    value = operate(value, _folded_carry(program, field))
    program.comment("If that carried too, the next fold can't go far.")
    reach = size_of(2 * field.fold)
    return [*operate(value[:reach], _folded_carry(program, field)), *value[reach:]]


def wide_sum(program: Program, field: Field, a: Bytes, b: Bytes, weights: Weights) -> list[Byte]:
    technique = _wide_sum_with_spare_bits if field.spare_bits else _sum_and_fold
    first, second = (parts_of(field, each, largest_carries(field)) for each in (a, b))
    return technique(program, field, first, second, weights)


def reduce(program: Program, field: Field, wide: Bytes) -> list[Byte]:
    program.comment(f"The low half + {field.fold} * the high half.")
    run = Pass(program, field.size, size_of(field.fold), limb=REDUCTION_LIMB)
    low, high = map(run.number, halves(wide))
    (value,) = run.evaluate(low.plus_multiple(high, field.fold))
    program.spill_into("wide", value[: field.size])
    excess = at_most(value[field.size :], field.fold)
    return fold(program, field, [*value[: field.size], *excess])


def merge(program: Program, field: Field, products: Products) -> list[Byte]:
    half, c = field.size // 2, field.fold
    program.comment(f"""
        With X^2 = c = {c}, t = L0 + c H1 and u = L1 + H0, the low half is t + c (u + M1), and the
        high half is t + u + M0. If M was complemented, (c - 1) X is owed. The low half has it to
        give, since M1 <= L1 + H1 + 1 then.
    """)
    guard = size_of(4 * c + 4)
    run = Pass(program, half, guard, limb=PRODUCT_LIMB[field.size])
    l0, l1, h0, h1 = map(run.number, (*halves(products.low), *halves(products.high)))
    m0, m1 = halves(products.middle)
    t, u = l0.plus_multiple(h1, c), l1 + h0
    high, low = run.evaluate(
        run.plus_flipped(u + t, m0, products.negative),
        t.plus_multiple(run.plus_flipped(u, m1, products.negative), c),
    )
    owed = program.keep(constant(program, c - 1), products.negative)
    most_middle, most_top = largest_carries(field)
    middle = at_most(program.subtract(low[half:], owed), most_middle)
    value, top = [*low[:half], *high[:half]], at_most(high[half:], most_top)
    program.early_output("r", value, [*middle, *top])
    return fold(program, field, [*value, *top], middle)


def _sum_with_spare_bits(
    program: Program, field: Field, a: Bytes, b: Bytes, subtracting: bool
) -> list[Byte]:
    program.comment("Fold the top bytes' bits above the prime's first, to make room for carries.")
    ones = program.constant(0xFF)
    top = program.xor(a[-1:], ones) if subtracting else a[-1:]
    kept, folded = _fold_top_bits(program, field, program.add([*top, ZERO], b[-1:]))
    low, carries = sum_of_three(program, a[:-1], b[:-1], folded, subtracting)
    return [*low, *program.add(program.xor([kept], ones) if subtracting else [kept], [carries])]


def _wide_sum_with_spare_bits(
    program: Program, field: Field, a: Parts, b: Parts, weights: Weights
) -> list[Byte]:
    size, half = field.size, field.size // 2
    program.comment("""
        Fold the top bytes' bits above the prime's first, which leaves room for all carries. A
        difference gains a multiple of the prime, and holds two units of its last byte back for the
        borrows: one for the lower bytes, and one for the small terms.
    """)
    a_top, b_top = ([*each.value[-1:], *each.top] for each in (a, b))
    length = field.prime.bit_length()
    unit, offset = 1 << length - 8 * (size - 1), (1 << length) - field.prime
    held_back, primes = (0, 0) if weights[1] > 0 else (2, largest(b_top) // unit + 2)
    most = weights[0] * largest(a_top) + (primes * unit or largest(b_top))
    run = Pass(program, size_of(most), guard=0, limb=SUM_LIMB)
    top = weighted_sum(run, weights, a_top, b_top, constant(program, primes * unit - held_back))
    kept, low = _fold_top_bits(program, field, at_most(top, most))
    middle = _middle_carries(program, a, b, weights)
    if primes:
        low = program.subtract([*low, ZERO], constant(program, primes * offset))
        middle = program.add(middle, [low[-1]] * len(middle))
        (kept,) = program.add(program.add([kept], constant(program, held_back)), middle[-1:])
    small = [*_extended(low, half, weights), *_extended(middle, half - 1, weights), kept]
    return weighted_sum(
        Pass(program, size - 1, 1, SUM_LIMB), weights, a.value[:-1], b.value[:-1], small
    )


def _sum_and_fold(
    program: Program, field: Field, a: Parts, b: Parts, weights: Weights
) -> list[Byte]:
    size = field.size
    a_top, b_top = (largest_carries(field)[1] if each.top else 0 for each in (a, b))
    primes = 0 if weights[1] > 0 else b_top + 2
    most = weights[0] * (a_top + 1) + b_top + 2
    run = Pass(program, size, guard=size_of(most), limb=SUM_LIMB)
    program.comment("A difference gains a multiple of the prime, which keeps it positive.")
    middle = _middle_carries(program, a, b, weights)
    small = less_folds(program, field, middle, primes, run.width)
    total = weighted_sum(run, weights, [*a.value, *a.top], [*b.value, *b.top], small)
    program.spill_into("r", total[:size])
    excess = at_most(program.add(total[size:], constant(program, primes)), most)
    return fold(program, field, [*total[:size], *excess])


def _middle_carries(program: Program, a: Parts, b: Parts, weights: Weights) -> list[Byte]:
    """Return their weighted sum. That of a difference ends in a byte of sign, 0 or 0xff."""
    most = weights[0] * largest(a.middle) + largest(b.middle)
    run = Pass(program, size_of(most), guard=weights[1] < 0, limb=SUM_LIMB)
    return weighted_sum(run, weights, a.middle, b.middle)


def _extended(number: Bytes, size: int, weights: Weights) -> list[Byte]:
    return [*number, *[number[-1] if weights[1] < 0 else ZERO] * (size - len(number))]


def _fold_top_bits(program: Program, field: Field, top: Bytes) -> tuple[Byte, list[Byte]]:
    """Split the bytes from an element's last on: its bits below the prime's top, and the worth
    of all others."""
    length = field.prime.bit_length()
    spare = field.bits - length
    _, *quotient = multiply_row(program, program.constant(1 << spare), top)
    (kept,) = program.keep(top[:1], program.constant(0xFF >> spare))
    quotient = at_most(quotient, largest(top) >> 8 - spare)
    return kept, _times(program, quotient, (1 << length) - field.prime)


def _folded_carry(program: Program, field: Field) -> list[Byte]:
    """Return what the carry flag is worth above the top of an element."""
    mask = program.carry_mask()
    return program.keep(constant(program, field.fold), mask)


def _times(program: Program, number: Bytes, factor: int) -> list[Byte]:
    product = list(multiply_rows(program, constant(program, factor), number))
    return at_most(product, largest(number) * factor)
