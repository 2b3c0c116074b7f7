"""What the integer and field operations share: all operands are secret, and carries are rare."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain

from curvebench_common.images.plan import Case, Modulus
from curvebench_common.images.signature import Signature, function, output, secret_input
from curvebench_common.operations.reference.data import encode, number
from curvebench_common.operations.seeded import Seeded

Operands = tuple[str, tuple[int, ...]]
"""A label, and one number for each input."""

ESSENTIAL_RANDOM = 3
KERNEL_RANDOM = 9
KERNEL_FURTHER = 1000


def kernel_signature(names: Iterable[str], size: int, output_bytes: int) -> Signature:
    return function(output(output_bytes), *(secret_input(name, size) for name in names))


def kernel_cases(
    answer: Callable[..., bytes],
    *,
    size: int,
    arity: int,
    draw: Callable[[], int],
    random_count: int,
    largest: int,
    edges: Iterable[Operands],
) -> Iterator[Case]:
    """Yield one secret group: random operands, the two extremes, then the edges without repeats."""
    randoms = [
        (f"random {n + 1}", tuple(draw() for _ in range(arity))) for n in range(random_count)
    ]
    extremes = [("zero", (0,) * arity), ("largest operands", (largest,) * arity)]
    seen = set()
    for index, (label, operands) in enumerate(chain(randoms, extremes, edges)):
        timed = index < random_count
        extreme = not timed and index < random_count + len(extremes)
        if timed or extreme or operands not in seen:
            seen.add(operands)
            yield Case(
                label=label,
                inputs=tuple(encode(size, operand) for operand in operands),
                expected=answer(*operands),
                timed=timed,
                essential=extreme or index < ESSENTIAL_RANDOM,
                secret_group=0,
            )


def wide_cases(
    answer: Callable[..., bytes], size: int, modulus: Modulus, limit: int, edges: Iterable[Operands]
) -> Iterator[Case]:
    """Yield operands beyond `limit`, which only a kernel that returns such values gets whole."""
    for label, operands in edges:
        wide = tuple(encode(size, operand) for operand in operands)
        inputs = tuple(
            encode(modulus.size, *(modulus.lowered(each, limit) for each in modulus.numbers(data)))
            for data in wide
        )
        yield Case(
            label=f"as large as it returns: {label}",
            inputs=inputs,
            wide_inputs=wide,
            expected=answer(*map(number, inputs)),
            secret_group=0,
        )


def further_kernel_cases(
    answer: Callable[..., bytes], size: int, drawn: Iterable[tuple[int, ...]]
) -> Iterator[Case]:
    for n, operands in enumerate(drawn, 1):
        yield Case(
            label=f"further random {n}",
            inputs=tuple(encode(size, operand) for operand in operands),
            expected=answer(*operands),
            secret_group=0,
        )


def random_operands(bits: int, arity: int, count: int, random: Seeded) -> Iterator[tuple[int, ...]]:
    """Yield uniform operands and those of extreme limbs, in turn."""
    for _, operands in extreme_limbs(bits, arity, count // 2, random):
        yield tuple(random.below(1 << bits) for _ in range(arity))
        yield operands


def paired(values: dict[str, int], pairs: Iterable[tuple[str, ...]]) -> Iterator[Operands]:
    for a, b in pairs:
        yield f"a = {a}, b = {b}", (values[a], values[b])


def single(values: dict[str, int]) -> Iterator[Operands]:
    for name, value in values.items():
        yield f"a = {name}", (value,)


def halves(bits: int, random: Seeded) -> dict[str, int]:
    """Return operands whose halves have the extreme sums and differences that Karatsuba meets."""
    half = bits // 2
    low, some = (1 << half) - 1, random.below(1 << half)
    return {
        "low half set": low,
        "high half set": (1 << bits) - 1 - low,
        "equal halves": some << half | some,
        "halves one apart": (some | 1) << half | some & ~1,
    }


def extreme_limbs(bits: int, arity: int, count: int, random: Seeded) -> Iterator[Operands]:
    """Yield operands made of limbs at or next to their limits, for limbs of several widths.

    Machine words fill a column's accumulator; halves, quarters and eighths do the same to each
    level of Karatsuba.
    """
    widths = (8, 16, 32, -(-bits // 2), -(-bits // 4), -(-bits // 8))

    def operand(width: int) -> int:
        ones = (1 << width) - 1
        limbs = (0, 0, 1, ones >> 1, ones ^ ones >> 1, ones - 1, ones, ones, ones, ones)
        return sum(random.choice(limbs) << at for at in range(0, bits, width)) % (1 << bits)

    for n in range(count):
        width = widths[n % len(widths)]
        yield f"extreme {width}-bit limbs ({n + 1})", tuple(operand(width) for _ in range(arity))
