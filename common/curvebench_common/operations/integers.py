"""`intN.mul` and `intN.sqr`: products of unsigned integers of any whole number of bytes."""

import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import product
from math import isqrt

from curvebench_common.images.plan import Case
from curvebench_common.operations.kernel_cases import (
    KERNEL_FURTHER,
    KERNEL_RANDOM,
    Operands,
    extreme_limbs,
    further_kernel_cases,
    halves,
    kernel_cases,
    kernel_signature,
    paired,
    random_operands,
    single,
)
from curvebench_common.operations.operation import Operation
from curvebench_common.operations.reference.data import encode
from curvebench_common.operations.seeded import Seeded

MAX_INTEGER_BITS = 8192

_SIZES = f"N is a multiple of 8 up to {MAX_INTEGER_BITS}; little-endian, output 2N bits."
OPERATION_PATTERNS = (
    Operation(
        "intN.mul", f"Product of two N-bit integers. {_SIZES}", kernel_signature("ab", 1, 2), tuple
    ),
    Operation(
        "intN.sqr", f"Square of an N-bit integer. {_SIZES}", kernel_signature("a", 1, 2), tuple
    ),
)
"""Stand-ins that describe the integer operations in a listing. They have no cases."""


def find_integer_operation(name: str) -> Operation | None:
    match = re.fullmatch(r"int([1-9][0-9]{0,4})\.(mul|sqr)", name)
    if not match or int(match[1]) % 8 or int(match[1]) > MAX_INTEGER_BITS:
        return None
    return _operation(int(match[1]), match[2])


@cache
def _operation(bits: int, kind: str) -> Operation:
    names = ("a", "b") if kind == "mul" else ("a",)
    return Operation(
        name=f"int{bits}.{kind}",
        summary=f"out[{bits // 4}] = a[{bits // 8}] * {names[-1]}[{bits // 8}], "
        "as unsigned little-endian integers.",
        signature=kernel_signature(names, bits // 8, bits // 4),
        make_cases=partial(_cases, bits, len(names)),
        make_further_cases=partial(_further_cases, bits, len(names)),
    )


def _answer(bits: int, *operands: int) -> bytes:
    return encode(bits // 4, operands[0] * operands[-1])


def _cases(bits: int, arity: int) -> Iterator[Case]:
    random = Seeded(f"int{bits}/{arity}")
    return kernel_cases(
        partial(_answer, bits),
        size=bits // 8,
        arity=arity,
        draw=lambda: random.below(1 << bits),
        random_count=KERNEL_RANDOM,
        largest=(1 << bits) - 1,
        edges=_edges(bits, arity, random),
    )


def _further_cases(bits: int, arity: int, _first: Case) -> Iterator[Case]:
    """Above 512 bits there are fewer, so that the plan stays below a megabyte."""
    count = KERNEL_FURTHER * 512 // max(bits, 512)
    drawn = random_operands(bits, arity, count, Seeded(f"int{bits}/{arity}/further"))
    return further_kernel_cases(partial(_answer, bits), bits // 8, drawn)


def _edges(bits: int, arity: int, random: Seeded) -> Iterator[Operands]:
    ones = (1 << bits) - 1
    values = {"0": 0, "1": 1, "all ones": ones, "all ones - 1": ones - 1, "top bit": 1 << bits - 1}
    split = halves(bits, random)
    if arity == 1:
        yield from single(values | split)
    else:
        yield from paired(values, [(name, "all ones") for name in values])
        yield from paired(values, [("all ones", "0"), ("all ones", "1"), ("top bit", "top bit")])
        yield from paired(split, product(split, repeat=2))
    yield from _long_carries(bits, arity, random)
    yield from extreme_limbs(bits, arity, 24, random)


def _long_carries(bits: int, arity: int, random: Seeded) -> Iterator[Operands]:
    """Yield products just above and just below a round number.

    A run of zeros in a product was a run of ones until the last carry rippled through it, and a
    run of ones is what a borrow leaves. Random operands give neither.
    """
    for eighths in (8, 7, 6, 4, 3, 2):
        run = bits * eighths // 8 - 2
        a = random.below(1 << bits) | 1 << bits - 1
        goal = (random.below(1 << 2 * bits - 2) >> bits + run | 1) << bits + run
        below = (goal - 1) // a if arity == 2 else isqrt(goal - 1)
        for digit, b in (("ones", below), ("zeros", below + 1)):
            yield f"run of {run} {digit} in the upper half", (a, b)[-arity:]
    if arity == 2:
        odd = random.below(1 << bits) | 1
        yield "lower half is 1", (odd, pow(odd, -1, 1 << bits))
        yield "lower half is all ones", (odd, pow(-odd, -1, 1 << bits))
