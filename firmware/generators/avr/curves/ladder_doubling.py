"""The end of a ladder's doubling: X + Z and X - Z, from three wide squares p, q and r.

c is the ladder's constant.
"""

from generators.avr.backend.program import ZERO, Byte, Bytes, Program, padded, size_of
from generators.avr.fields.bounds import at_most, constant
from generators.avr.fields.limbs import Number, Pass
from generators.avr.fields.modular import Parts, less_folds, parts_of
from generators.avr.fields.shapes import reduction
from generators.math.fields import Field

LIMB = 6


def doubled_point(program: Program, field: Field, p: Bytes, q: Bytes, r: Bytes) -> list[Byte]:
    """Return p + (c - 1) r and then q - c r, both folded."""
    carries = reduction(field).largest_carries(field)
    size, c, most_top = field.size, field.ladder_constant, carries[1]
    first, second, third = (parts_of(field, operand, carries) for operand in (p, q, r))
    primes = c * (most_top + 1) + 1
    most = primes + most_top + 1
    run = Pass(program, size, guard=size_of(most), limb=LIMB)

    program.comment("The second gains a multiple of the prime, which keeps it positive.")
    room = max(len(second.middle), size_of(primes) * field.is_goldilocks) + 1
    small = less_folds(program, field, padded(second.middle, room), primes, run.width)
    raised = run.number([*second.value, *second.top]) + run.number(small)
    square = _whole(run, third)
    multiple = run.number(()).plus_multiple(square, c - 1)
    plus, minus = run.evaluate(
        run.number([*first.value, *first.top]) + multiple, raised - multiple - square
    )
    program.spill_into("r", [*plus[:size], *minus[:size]])
    minus[size:] = program.add(minus[size:], constant(program, primes))
    minus = _folded(program, field, minus, most)
    return [*_folded(program, field, plus, most, first.middle), *minus]


def product_doubled_point(
    program: Program, field: Field, p: Bytes, q: Bytes, r: Bytes
) -> list[Byte]:
    """Return (c - 1) p + r and then (c - 1) q - c r, both folded."""
    size, c, carries = field.size, field.ladder_constant, reduction(field).largest_carries(field)
    first, second, third = (parts_of(field, operand, carries) for operand in (p, q, r))
    k = carries[1] + 2  # a wide element is below K = k 256^size
    run = Pass(program, size, guard=size_of(c * k), limb=LIMB)
    addend = run.number([*third.value, *third.top])
    (plus,) = run.evaluate(addend.plus_multiple(_whole(run, first), c - 1))
    program.spill_into("r", plus[:size])
    plus = _folded(program, field, plus, c * k, third.middle)

    program.comment(f"""
        With K = {k} 2^{field.bits}, the second is (c - 1) (K + q - r) + (K - r), less what c K is
        worth. No term is negative.
    """)
    run = Pass(program, size, guard=size_of(2 * c * k), limb=LIMB)
    square = _whole(run, third)
    top = program.add(padded(second.top, run.guard), constant(program, k))
    raised = second._replace(top=at_most(top, 2 * k - 2))
    difference = run.bounded(_whole(run, raised) - square, 2 * k - 1)
    offset = run.number(constant(program, (k << field.bits) - c * k * field.fold))
    (minus,) = run.evaluate(run.bounded(offset - square, k - 1).plus_multiple(difference, c - 1))
    program.spill_into("r", minus[:size], size)
    return [*plus, *_folded(program, field, minus, 2 * c * k)]


def _whole(run: Pass, parts: Parts) -> Number:
    middle = [*[ZERO] * (len(parts.value) // 2), *parts.middle]
    return run.number([*parts.value, *parts.top]) + run.number(middle)


def _folded(
    program: Program, field: Field, total: Bytes, most_excess: int, middle: Bytes = ()
) -> list[Byte]:
    excess = at_most(total[field.size :], most_excess)
    return reduction(field).fold(program, field, [*total[: field.size], *excess], middle)
