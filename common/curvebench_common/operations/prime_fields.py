"""`F.add`, `.sub`, `.mul`, `.sqr`, `.mulc` and `.inv` for the five prime fields."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import count, product

from curvebench_common.images.plan import Case, Modulus
from curvebench_common.operations.kernel_cases import (
    ESSENTIAL_RANDOM,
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
    wide_cases,
)
from curvebench_common.operations.operation import Operation
from curvebench_common.operations.reference.data import Curve, encode, number, reduction_vectors
from curvebench_common.operations.reference.prime_field import square_root
from curvebench_common.operations.secret_cases import FURTHER_CASES
from curvebench_common.operations.seeded import Seeded

FIELD_FORMULAS = {
    "mul": "a * b",
    "sqr": "a * a",
    "add": "a + b",
    "sub": "a - b",
    "mulc": "{constant} * a",
    "inv": "1 / a (0 for a = 0)",
}

_FIELDS = (
    ("fp448", "2^448 - 2^224 - 1", "curve448"),
    ("fp25519", "2^255 - 19", "curve25519"),
    ("fp256", "2^256 - 189", "nums256_montgomery"),
    ("fp379", "2^379 - 19", "ted379_montgomery"),
    ("fp384", "2^384 - 317", "nums384_montgomery"),
)


def operand_names(kind: str) -> tuple[str, ...]:
    return ("a", "b") if kind in ("add", "sub", "mul") else ("a",)


@dataclass(frozen=True)
class _Field:
    prime: int
    size: int
    constant: int

    @property
    def bits(self) -> int:
        return self.prime.bit_length()

    @property
    def modulus(self) -> Modulus:
        return Modulus(value=encode(self.size, self.prime), size=self.size)

    def answer(self, kind: str, a: int, b: int = 0) -> bytes:
        if kind == "inv":
            result = pow(a, -1, self.prime) if a % self.prime else 0
        else:
            factor = {"mul": b, "sqr": a, "mulc": self.constant}
            result = a * factor[kind] if kind in factor else a + b if kind == "add" else a - b
        return encode(self.size, result % self.prime)


def operations() -> Iterator[Operation]:
    for name, prime, curve_name in _FIELDS:
        curve = Curve(curve_name)
        field = _Field(curve["p"], curve.size, (curve["A"] + 2) // 4)
        for kind, formula in FIELD_FORMULAS.items():
            yield Operation(
                name=f"{name}.{kind}",
                summary=f"out = {formula.format(constant=field.constant)} modulo {prime}. "
                f"{field.size} bytes each, little-endian; inputs below 2^{field.bits}; "
                "out need not be fully reduced, if inputs as large as it are taken too.",
                signature=kernel_signature(operand_names(kind), field.size, field.size),
                make_cases=partial(_cases, field, kind),
                make_further_cases=partial(_further_cases, field, kind),
                modulus=field.modulus,
            )


def _cases(field: _Field, kind: str) -> Iterator[Case]:
    random = Seeded(f"fp{field.bits}.{kind}")
    yield from kernel_cases(
        partial(field.answer, kind),
        size=field.size,
        arity=len(operand_names(kind)),
        draw=lambda: random.below(field.prime),
        random_count=ESSENTIAL_RANDOM if kind == "inv" else KERNEL_RANDOM,
        largest=(1 << field.bits) - 1,
        edges=_edges(field, kind, random),
    )
    if field.bits < 8 * field.size:
        answer, limit = partial(field.answer, kind), (1 << field.bits) - 1
        edges = _wide_edges(field, kind, random)
        yield from wide_cases(answer, field.size, field.modulus, limit, edges)


def _further_cases(field: _Field, kind: str, _first: Case) -> Iterator[Case]:
    random = Seeded(f"fp{field.bits}.{kind}/further")
    total = FURTHER_CASES if kind == "inv" else KERNEL_FURTHER
    drawn = random_operands(field.bits, len(operand_names(kind)), total, random)
    return further_kernel_cases(partial(field.answer, kind), field.size, drawn)


def _edges(field: _Field, kind: str, random: Seeded) -> Iterator[Operands]:
    p, bits, arity = field.prime, field.bits, len(operand_names(kind))
    values = {"0": 0, "1": 1, "p - 1": p - 1, "p": p, "all ones": (1 << bits) - 1}
    more = {"2": 2, "p + 1": p + 1, "(p + 1) / 2": (p + 1) // 2, "top bit": 1 << bits - 1}
    split = halves(8 * field.size, random)
    split = {name: value % (1 << bits) for name, value in split.items()}
    if kind == "inv":
        yield from single(values | more)
        return
    if arity == 1:
        yield from single(values | more | split)
    else:
        yield from paired(values, product(values, repeat=2))
        yield from paired(values | more, [("p + 1", "p - 1"), ("top bit", "top bit")])
        yield from paired(split, product(("low half set", "high half set"), repeat=2))
    if kind == "mul":
        for vector in reduction_vectors(p):
            yield vector.note, (number(vector["a"]), number(vector["b"]))
    for name, result in _awkward_results(field).items():
        yield f"result near {name}", _operands_for(field, kind, result, random)
    if kind in ("mul", "sqr", "mulc"):
        for width in sorted({bits, 8 * field.size}):
            yield f"most folds at bit {width}", _most_folds(field, kind, width, random)
    yield from extreme_limbs(bits, arity, 18, random)


def _wide_edges(field: _Field, kind: str, random: Seeded) -> Iterator[Operands]:
    """Yield operands that use the spare bits, after some that make a kernel show its largest.

    They grow bit by bit, so that a sum which is never reduced is fed back until it overflows.
    """
    p, width, arity = field.prime, 8 * field.size, len(operand_names(kind))
    top = (1 << width) - 1
    if kind == "inv":
        yield from single({"a multiple of p": top - top % p, "all ones": top})
        return

    def widest(operands: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(top - (top - operand) % p for operand in operands)

    values = {}
    for bits in range(field.bits + 1, width + 1):
        operands = _operands_for(field, kind, ((1 << bits) - 1) % p, random)
        yield f"result near 2^{bits} - 1", widest(operands)
        values[f"2^{bits} - {1 << bits - field.bits}"] = (1 << bits) - (1 << bits - field.bits)
    values |= {
        "all ones": top,
        "2p": 2 * p,
        "2p - 1": 2 * p - 1,
        f"2^{field.bits}": 1 << field.bits,
    }
    if arity == 1:
        yield from single(values)
    else:
        yield from paired(values, zip(values, values, strict=True))
        for name in list(values)[-5:-1]:
            yield from paired(values | {"0": 0}, [("0", name), (name, "0")])
    for name, result in list(_awkward_results(field).items())[:5]:
        yield f"result near {name}", widest(_operands_for(field, kind, result, random))
    for label, operands in extreme_limbs(width, arity, 6, random):
        yield label, widest(operands)


def _most_folds(field: _Field, kind: str, width: int, random: Seeded) -> tuple[int, ...]:
    """Return the candidate whose product overflows `width` bits most often while it is reduced."""
    fold = (1 << width) % field.prime

    def folds(operands: tuple[int, ...]) -> int:
        value, times = operands[0] * (field.constant if kind == "mulc" else operands[-1]), 0
        while value >> width:
            value, times = value % (1 << width) + (value >> width) * fold, times + 1
        return times

    return max((_operands_for(field, kind, fold + n, random) for n in range(32)), key=folds)


def _awkward_results(field: _Field) -> dict[str, int]:
    """Return results on the way to which a fast reduction takes its rare carries.

    It adds the overflow times `fold` to the lower half. That sum overflows again only if the
    result is tiny, and its carry ripples far only if the result is just above a power of two.
    """
    width = 8 * field.size
    fold = (1 << width) % field.prime
    results = {"1": 1, "p": field.prime - 2}
    results |= {f"{n} * 2^{width}": n * fold for n in (1, 2, 3)}
    powers = (8, 16, 32, 64, width // 2, width // 2 + 32, field.bits - 1)
    return results | {f"2^{n}": 1 << n for n in powers}


def _operands_for(field: _Field, kind: str, result: int, random: Seeded) -> tuple[int, ...]:
    """Return large operands that give this result, or for a square the next one possible."""
    p = field.prime
    a = p - 1 - random.below(p >> 4)
    if kind == "sqr":
        root = next(filter(None, (square_root(square, p) for square in count(max(result, 2)))))
        return (max(root, p - root),)
    if kind == "mulc":
        return (result * pow(field.constant, -1, p) % p,)
    b = {"add": result - a, "sub": a - result, "mul": result * pow(a, -1, p)}[kind]
    return a, b % p
