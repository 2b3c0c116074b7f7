"""X448 and X25519 of RFC 7748, and their public keys."""

from collections.abc import Iterator
from functools import partial

from curvebench_common.images.plan import Case
from curvebench_common.images.signature import function, output, public_input, secret_input
from curvebench_common.operations.operation import Operation
from curvebench_common.operations.reference import openssl
from curvebench_common.operations.reference.data import Curve, encode, number, rfc_vectors
from curvebench_common.operations.reference.points import preimage
from curvebench_common.operations.secret_cases import (
    essential_group,
    further_cases,
    patterned_secrets,
)
from curvebench_common.operations.seeded import Seeded

_CURVES = {"x448": Curve("curve448"), "x25519": Curve("curve25519")}
_ORDER_8_ON_CURVE25519 = 0xB8495F16056286FDB1329CEB8D09DA6AC49FF1FAE35616AEB8413B7C7AEBE0
_AWKWARD_OUTPUTS = {
    "x448": {"5": 5, "2^224 - 1": 2**224 - 1, "2^224 + 2": 2**224 + 2, "p - 5": -5},
    "x25519": {"2": 2, "16": 16, "43": 43, "p - 8": -8},
}
"""Each has prime order, on the curve or its twist, since a clamped scalar reaches no other.

The first two of a curve still fit in the field's bits when p is added, the third lies just above
what an overflow folds to, and the last tries the comparison with p.
"""


def operations() -> Iterator[Operation]:
    for name, curve in _CURVES.items():
        size = curve.size
        yield Operation(
            name=name,
            summary=f"out[{size}] = {name.upper()}(scalar[{size}], u[{size}]) of RFC 7748, "
            "which clamps the scalar. A u of low order gives zeros.",
            signature=function(
                output(size), secret_input("scalar", size, setup=True), public_input("u", size)
            ),
            make_cases=partial(_exchange_cases, name, curve),
            make_further_cases=partial(_further_exchanges, name),
        )
        yield Operation(
            name=f"{name}.base",
            summary=f"out[{size}] = the {name.upper()} public key of scalar[{size}] (RFC 7748).",
            signature=function(output(size), secret_input("scalar", size)),
            make_cases=partial(_base_cases, f"{name}.base", curve),
            make_further_cases=partial(_further_base_cases, curve),
        )


def _exchange(first: Case, label: str, scalar: bytes, u: bytes | None = None) -> Case:
    u = u or first.inputs[1]
    return Case(label=label, inputs=(scalar, u), expected=openssl.exchange(scalar, u))


def _further_exchanges(name: str, first: Case) -> Iterator[Case]:
    random, size = Seeded(f"{name}/further"), len(first.inputs[0])
    return further_cases(partial(_exchange, first), size, random, partial(random.take, size))


def _exchange_cases(name: str, curve: Curve) -> Iterator[Case]:
    random, p, size = Seeded(name), curve["p"], curve.size
    first, second, *_ = (
        Case(label=v.note, inputs=(v["scalar"], v["input"]), expected=v["output"])
        for v in rfc_vectors(name)
    )

    case = partial(_exchange, first)
    yield from essential_group(case, size, random, first)
    yield second
    yield case("alternating bits", b"\x55" * size).model_copy(update={"secret_group": 0})
    points = {
        "base point": curve["base_u"],
        "non-canonical u = p + 3": p + 3,
        "all-one u": (1 << 8 * size) - 1,
    }
    for label, u in points.items():
        yield case(label, random.take(size), encode(size, u))

    for label, value in _AWKWARD_OUTPUTS[name].items():
        scalar = random.take(size)
        point = preimage(curve, _clamped(curve, scalar), encode(size, value % p))
        yield case(f"output = {label}", scalar, point)

    # Clamping makes the scalar a multiple of the cofactor, which takes these to infinity.
    low_order = {"u = 0": 0, "u = p - 1": p - 1, "u = p": p, "u = p + 1": p + 1}
    if name == "x25519":
        low_order["order 8, with the top bit set"] = _ORDER_8_ON_CURVE25519 | 1 << 255
    for label, u in low_order.items():
        inputs = (random.take(size), encode(size, u))
        yield Case(label=f"low order: {label}", inputs=inputs, expected=bytes(size))


def _clamped(curve: Curve, scalar: bytes) -> int:
    top, cofactor = 1 << curve["p"].bit_length() - 1, 4 if curve.size == 56 else 8
    return (number(scalar) % top | top) & -cofactor


def _public_key(curve: Curve, label: str, scalar: bytes) -> Case:
    expected = openssl.exchange(scalar, encode(curve.size, curve["base_u"]))
    return Case(label=label, inputs=(scalar,), expected=expected, secret_group=0)


def _further_base_cases(curve: Curve, _first: Case) -> Iterator[Case]:
    random = Seeded(f"{curve.name}.base/further")
    return further_cases(partial(_public_key, curve), curve.size, random)


def _base_cases(name: str, curve: Curve) -> Iterator[Case]:
    size, order, case = curve.size, curve["order"], partial(_public_key, curve)
    first, *known = (
        Case(label=v.note, inputs=(v["scalar"],), expected=v["output"], secret_group=0)
        for v in rfc_vectors(name)
    )
    yield from essential_group(case, size, Seeded(name), first)
    yield from known
    for label, scalar in patterned_secrets(size).items():
        yield case(label, scalar)
    yield case("scalar = order - 1", encode(size, order - 1))
    yield case("scalar = order + 1", encode(size, order + 1))
    # Clamping leaves this one as it is. The answer is the base point.
    unit = 3 * order - 1 if name == "x448.base" else 5 * order - 1
    yield case("clamped scalar = -1 modulo the order", encode(size, unit))
    if name == "x448.base":
        inputs = (encode(size, 4 * order),)
        yield Case(
            label="clamped scalar = 4 * order", inputs=inputs, expected=bytes(size), secret_group=0
        )
