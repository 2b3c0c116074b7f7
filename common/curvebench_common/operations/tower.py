"""The field `fq32` and the twisted Montgomery curve over it, of Hashimoto et al. 2018."""

from collections.abc import Iterator
from functools import partial
from itertools import islice, product

from curvebench_common.images.plan import Case, Modulus
from curvebench_common.images.signature import function, output, public_input, secret_input
from curvebench_common.operations.kernel_cases import (
    ESSENTIAL_RANDOM,
    KERNEL_FURTHER,
    KERNEL_RANDOM,
    Operands,
    further_kernel_cases,
    kernel_cases,
    kernel_signature,
    paired,
    single,
    wide_cases,
)
from curvebench_common.operations.operation import Operation
from curvebench_common.operations.prime_fields import FIELD_FORMULAS, operand_names
from curvebench_common.operations.reference.data import (
    Curve,
    encode,
    number,
    scalar_vectors,
    tower_vectors,
)
from curvebench_common.operations.reference.groups import generator, multiply
from curvebench_common.operations.reference.tower_field import DEGREE, Q, TowerElement
from curvebench_common.operations.scalar_multiplication import (
    further_multiplications,
    multiplication_cases,
)
from curvebench_common.operations.secret_cases import (
    FURTHER_CASES,
    essential_group,
    further_cases,
    patterned_secrets,
)
from curvebench_common.operations.seeded import Seeded

_CURVE = Curve("tower")
_MODULUS = Modulus(value=bytes([Q]), size=1)
_LADDER_CONSTANT = 7
"""(A + 2) / 4 for A = 26."""
_ELEMENTS = f"Elements are {DEGREE} coefficients of one byte, each below {Q}"
_NOTICE = (
    "Research only: the field F(239^32) has subfields of degree 2, 4, 8 and 16, which expose its "
    "curve to Weil descent and index calculus. The paper does not analyse those attacks, so the "
    "generic bound of about 2^123 is only a ceiling. Nor is the curve twist-secure."
)


def curve_operations() -> Iterator[Operation]:
    yield Operation(
        name="tower.xmul",
        summary="out[32] = scalar[32] * x[32] on the research-only tower curve; little-endian "
        f"scalar, no clamping. {_ELEMENTS}; zeros are infinity. Returns 0, or nonzero unless "
        "x^3 + 26 theta x^2 + delta x is a nonzero square.",
        signature=function(
            output(DEGREE),
            secret_input("scalar", DEGREE, setup=True),
            public_input("x", DEGREE),
            returns="zero",
        ),
        notice=_NOTICE,
        make_cases=partial(multiplication_cases, _CURVE),
        make_further_cases=partial(further_multiplications, _CURVE),
    )
    yield Operation(
        name="tower.base",
        summary="out[32] = scalar[32] * the base point x = delta on the research-only tower "
        f"curve; little-endian scalar, no clamping. {_ELEMENTS}; zeros are infinity.",
        signature=function(output(DEGREE), secret_input("scalar", DEGREE)),
        notice=_NOTICE,
        make_cases=_base_cases,
        make_further_cases=lambda _: further_cases(
            _base_case, DEGREE, Seeded("tower.base/further")
        ),
    )


def field_operations() -> Iterator[Operation]:
    for kind, formula in FIELD_FORMULAS.items():
        yield Operation(
            name=f"fq32.{kind}",
            summary=f"out = {formula.format(constant=_LADDER_CONSTANT)} in the research-only "
            f"tower field F(239^32). {_ELEMENTS}; those of out need not be fully reduced, "
            "if inputs as large as they are taken too.",
            signature=kernel_signature(operand_names(kind), DEGREE, DEGREE),
            modulus=_MODULUS,
            notice=_NOTICE,
            make_cases=partial(_field_cases, kind),
            make_further_cases=partial(_further_field_cases, kind),
        )


def _base_case(label: str, scalar: bytes) -> Case:
    expected = multiply(_CURVE, scalar, generator(_CURVE))
    return Case(label=label, inputs=(scalar,), expected=expected, secret_group=0)


def _base_cases() -> Iterator[Case]:
    base, case = generator(_CURVE), _base_case
    *known, random_scalar = (
        Case(label=v.note, inputs=(v["scalar"],), expected=v["output"], secret_group=0)
        for v in scalar_vectors(_CURVE)
        if v["input"] == base and v["scalar"] not in (bytes(DEGREE), b"\xff" * DEGREE)
    )
    yield from essential_group(case, DEGREE, Seeded("tower.base"), random_scalar)
    yield from known
    yield case("generator, scalar order+1", encode(DEGREE, _CURVE["order"] + 1))
    for label, scalar in patterned_secrets(DEGREE).items():
        yield case(label, scalar)


def _answer(kind: str, *operands: int) -> bytes:
    a, b = (TowerElement.decode(encode(DEGREE, operands[index])) for index in (0, -1))
    if kind == "inv":
        return bytes(TowerElement.constant(1) / a if a else a)
    if kind == "mulc":
        b = TowerElement.constant(_LADDER_CONSTANT)
    return bytes(a + b if kind == "add" else a - b if kind == "sub" else a * b)


def _field_cases(kind: str) -> Iterator[Case]:
    """Elements travel through `kernel_cases` as the numbers that their bytes spell."""
    random = Seeded(f"fq32.{kind}")
    yield from kernel_cases(
        partial(_answer, kind),
        size=DEGREE,
        arity=len(operand_names(kind)),
        draw=partial(_element, random),
        random_count=ESSENTIAL_RANDOM if kind == "inv" else KERNEL_RANDOM,
        largest=number(bytes([Q - 1]) * DEGREE),
        edges=_edges(kind, random),
    )
    yield from wide_cases(
        partial(_answer, kind), DEGREE, _MODULUS, Q - 1, _wide_edges(kind, random)
    )


def _wide_edges(kind: str, random: Seeded) -> Iterator[Operands]:
    names = operand_names(kind)
    values = {f"every byte {n}": number(bytes([n]) * DEGREE) for n in (0, Q, 254, 255)}
    pairs = product(values, repeat=2)
    yield from islice(single(values) if len(names) == 1 else paired(values, pairs), 1, None)
    for n in range(0 if kind == "inv" else 6):
        elements = (bytes(random.choice((0, *range(Q, 256))) for _ in range(DEGREE)) for _ in names)
        yield f"unreduced coefficients ({n + 1})", tuple(map(number, elements))


def _element(random: Seeded) -> int:
    return number(bytes(random.below(Q) for _ in range(DEGREE)))


def _further_field_cases(kind: str, _first: Case) -> Iterator[Case]:
    random, names = Seeded(f"fq32.{kind}/further"), operand_names(kind)
    total = FURTHER_CASES if kind == "inv" else KERNEL_FURTHER
    drawn = (tuple(_element(random) for _ in names) for _ in range(total))
    return further_kernel_cases(partial(_answer, kind), DEGREE, drawn)


def _edges(kind: str, random: Seeded) -> Iterator[Operands]:
    names = operand_names(kind)
    for index, vector in enumerate(tower_vectors(kind), 1):
        yield f"known answer {index}", tuple(number(vector[name]) for name in names)
    basis = {"alpha": 1, "beta": 2, "gamma": 4, "delta": 8, "theta": 16, "last basis element": 31}
    generators = {name: 1 << 8 * index for name, index in basis.items()}
    values = {"0": 0, "1": 1}
    values |= {f"every byte {n}": number(bytes([n]) * DEGREE) for n in (1, 119, 120, Q - 1)}
    if kind == "inv":
        yield from single({"1": 1, "-1": Q - 1} | {n: generators[n] for n in ("alpha", "delta")})
        return
    if len(names) == 1:
        yield from single(values | generators)
    else:
        yield from paired(values, product(values, repeat=2))
        yield from paired(generators, zip(generators, generators, strict=True))
    # At each level of the tower, Karatsuba's differences are greatest for these.
    for level in range(5):
        stripes = bytes((Q - 1) * (index >> level & 1) for index in range(DEGREE))
        operands = (number(stripes), number(stripes[::-1]))
        yield f"stripes of {1 << level}", operands[: len(names)]
    limits = (0, 0, 1, 119, 120, Q - 2, Q - 1, Q - 1, Q - 1)
    for n in range(16):
        elements = (bytes(random.choice(limits) for _ in range(DEGREE)) for _ in names)
        yield f"extreme coefficients ({n + 1})", tuple(map(number, elements))
