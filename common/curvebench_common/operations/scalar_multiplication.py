"""Multiples of any point by any scalar, on the Montgomery, Edwards and Weierstrass curves."""

from collections.abc import Iterator
from functools import partial
from itertools import count
from math import gcd

from curvebench_common.images.plan import Case
from curvebench_common.images.signature import function, output, public_input, secret_input
from curvebench_common.operations.operation import Operation
from curvebench_common.operations.reference.data import (
    Curve,
    encode,
    rfc_vectors,
    scalar_vectors,
)
from curvebench_common.operations.reference.eddsa import ED448
from curvebench_common.operations.reference.groups import generator, multiply
from curvebench_common.operations.reference.points import (
    group_order,
    other_coordinate,
    point_near,
    preimage,
)
from curvebench_common.operations.reference.tower_field import Q
from curvebench_common.operations.secret_cases import essential_group, further_cases
from curvebench_common.operations.seeded import Seeded

_CURVES = (
    ("ed448.mul", "ed448", "Ed448"),
    ("nums256.xmul", "nums256_montgomery", "the Montgomery form of NUMS256"),
    ("nums256.mul", "nums256_edwards", "the Edwards form of NUMS256"),
    ("nums256.wmul", "nums256_weierstrass", "the Weierstrass curve numsp256d1"),
    ("ted379.xmul", "ted379_montgomery", "the Montgomery form of Ted37919"),
    ("ted379.mul", "ted379_edwards", "the Edwards form of Ted37919"),
    ("nums384.xmul", "nums384_montgomery", "the Montgomery form of NUMS384"),
    ("nums384.mul", "nums384_edwards", "the Edwards form of NUMS384"),
    ("nums384.wmul", "nums384_weierstrass", "the Weierstrass curve numsp384d1"),
)
_REFUSAL = "Returns 0, or nonzero for a point off the curve."
_ENCODINGS = {
    "montgomery": "Points are u alone, with zeros for infinity.",
    "edwards": f"Points are x, then y. {_REFUSAL}",
    "weierstrass": f"Points are x, then y, with zeros for infinity. {_REFUSAL}",
}
_REDUNDANT = {
    "every form": ("generator, zero scalar", "generator, all-ones scalar", "generator, scalar 2"),
    "weierstrass": (
        "random point, all-ones scalar",
        "generator, random scalar",
        "generator, scalar order-1",
    ),
}
"""Stored vectors that would cost a whole multiplication to show what another case shows."""


def operations() -> Iterator[Operation]:
    for name, curve_name, title in _CURVES:
        curve = Curve(curve_name)
        x_only = curve.form == "montgomery"
        point, size = ("u", curve.size) if x_only else ("point", 2 * curve.size)
        yield Operation(
            name=name,
            summary=f"out[{size}] = scalar[{curve.size}] * {point}[{size}] on {title}; "
            f"little-endian, no clamping. {_ENCODINGS[curve.form]}",
            signature=function(
                output(size),
                secret_input("scalar", curve.size, setup=True),
                public_input(point, size),
                returns="nothing" if x_only else "zero",
            ),
            make_cases=partial(multiplication_cases, curve),
            make_further_cases=partial(further_multiplications, curve),
        )


def multiplication_cases(curve: Curve) -> Iterator[Case]:
    """Yield the cases of a curve. Those that share a point form a secret group."""
    size, random, base = curve.size, Seeded(curve.name), generator(curve)
    first, *others = _ed448_answers(curve) if curve.name == "ed448" else _known_answers(curve)
    groups = {base: 1} | {first.inputs[1]: 0}

    def case(label: str, scalar: bytes, point: bytes = first.inputs[1]) -> Case:
        return Case(label=label, inputs=(scalar, point), expected=multiply(curve, scalar, point))

    yield from essential_group(case, size, random, first)
    redundant = _REDUNDANT["every form"] + _REDUNDANT.get(curve.form, ())
    others = [other for other in others if other.label not in redundant]
    others += [case(*chosen) for chosen in _chosen_outputs(curve, random)]
    if curve.form == "weierstrass":
        others += [case(label, k, base) for label, k in _doubling_scalars(curve).items()]
    if curve.form in ("edwards", "weierstrass"):
        others += [case(label, random.take(size), p) for label, p in _odd_points(curve).items()]
    refusal = next((other for other in others if other.expected is None), None)
    for other in others:
        group = groups.get(other.inputs[1])
        yield other.model_copy(update={"essential": other is refusal, "secret_group": group})


def further_multiplications(curve: Curve, first: Case) -> Iterator[Case]:
    """A new point is the answer of the case before it."""
    random, points = Seeded(f"{curve.name}/further"), [first.inputs[1]]

    def case(label: str, scalar: bytes, point: bytes = first.inputs[1]) -> Case:
        expected = multiply(curve, scalar, point)
        points.append(expected or point)
        return Case(label=label, inputs=(scalar, point), expected=expected)

    return further_cases(case, curve.size, random, points.pop)


def _known_answers(curve: Curve) -> list[Case]:
    """Return the stored vectors, led by the one with a random scalar and a random point.

    That point is the timed one, since some generators are small enough to flatter a library.
    """
    cases = [
        Case(label=v.note, inputs=(v["scalar"], v["input"]), expected=v["output"])
        for v in scalar_vectors(curve)
    ]
    # The vectors also hold multiples of points that `tower.xmul` must refuse.
    for index, case in enumerate(cases):
        if multiply(curve, b"", case.inputs[1]) is None:
            cases[index] = case.model_copy(update={"expected": None})
    first = next(case for case in cases if case.inputs[1] != generator(curve))
    return [first, *(case for case in cases if case is not first)]


def _ed448_answers(curve: Curve) -> list[Case]:
    """Return a key pair of RFC 8032 as a multiple of the generator, then the edge cases."""
    size, p, order, base = curve.size, curve["p"], curve["order"], generator(curve)
    cases = [
        Case(
            label=v.note,
            inputs=(encode(size, ED448.secret_scalar(v["secret"])), base),
            expected=encode(size, *ED448.decompress(v["public"]) or ()),
        )
        for v in rfc_vectors("ed448")[:1]
    ]
    x, y = curve["generator_x"], curve["generator_y"]
    odd = Seeded("ed448 edges").below(1 << 8 * size) | 1
    edges = {
        "generator, scalar 1": (1, x, y),
        "generator, scalar equal to the order": (order, x, y),
        "identity": (odd, 0, 1),
        "order 2, odd scalar": (odd, 0, p - 1),
        "order 4": (odd, 1, 0),
        "point outside the prime-order subgroup": (odd, y, p - x),
    }
    for label, (k, *coordinates) in edges.items():
        inputs = (encode(size, k), encode(size, *coordinates))
        cases.append(Case(label=label, inputs=inputs, expected=multiply(curve, *inputs)))
    return cases


def _chosen_outputs(curve: Curve, random: Seeded) -> Iterator[tuple[str, bytes, bytes]]:
    """Yield a label, a scalar and a point for each output that tries the final reduction.

    Only a tiny value is left with p added, and only one just above what an overflow folds to
    overflows again. A random output is neither, and never comes near p.
    """
    size = curve.size
    if curve.form == "twisted_montgomery":
        points = (bytes([first] + [Q - 1] * (size - 1)) for first in range(Q))
        point = next(each for each in points if multiply(curve, b"", each) is not None)
        yield "output of the largest coefficients", encode(size, 1), point
        return
    p = curve["p"]
    fold = (1 << 8 * size) % p
    outputs: dict[str, tuple[int, ...]]
    if curve.form == "montgomery":
        outputs = {"u = 3": (3,), "u = p - 2": (p - 2,), f"u = 2^{8 * size} + 1": (fold + 1,)}
    else:
        # The other coordinate is tiny in the Edwards identity, and in a Weierstrass generator.
        axis = "x" if curve.form == "edwards" else "y"
        outputs = {
            f"{axis} tiny": point_near(curve, axis, 2),
            "x just below p": point_near(curve, "x", p - 2, -1),
            f"y just above 2^{8 * size}": point_near(curve, "y", fold + 1),
        }
    for label, coordinates in outputs.items():
        output = encode(size, *coordinates)
        order, start = group_order(curve, output), random.below(1 << 8 * size)
        scalar = next(k for k in count(start) if gcd(k, order) == 1)
        yield f"output {label}", encode(size, scalar), preimage(curve, scalar, output)


def _doubling_scalars(curve: Curve) -> dict[str, bytes]:
    """Return scalars for which a window of 4 or 5 bits ends by adding a point to itself.

    That happens where the scalar is the order plus twice its last digit, signed or not.
    """
    order = curve["order"]
    digits = {-order % size - borrow for size in (16, 32) for borrow in (0, size)} - {1, -1}
    return {
        f"generator, scalar order{2 * digit:+}": encode(curve.size, order + 2 * digit)
        for digit in sorted(digits)
    }


def _odd_points(curve: Curve) -> dict[str, bytes]:
    """Return points off the curve, then points on it with a coordinate of p or more.

    The first misses the equation by a power of two, which a comparison of its low bytes can't see.
    """
    size, p = curve.size, curve["p"]
    error, start = 1 << 8 * size - 8, curve["generator_y"]
    x, y = next((x, y) for x in count(start) if (y := other_coordinate(curve, "x", x, error)))
    points = {"off the curve by a high bit": (x, y)}

    def raised(point: tuple[int, int]) -> tuple[int, int]:
        x, y = (value + ((1 << 8 * size) - 1 - value) // p * p for value in point)
        return x, y

    if curve.form == "edwards":
        points["off the curve: (0, 0)"] = (0, 0)
        points["non-canonical (p, p + 1)"] = (p, p + 1)
    else:
        points["off the curve: (0, 1)"] = (0, 1)
        points["off the curve: (1, 0)"] = (1, 0)
        points["non-canonical x"] = raised(point_near(curve, "x", 1))
    points["non-canonical y"] = raised(point_near(curve, "y", 2))
    return {label: encode(size, *point) for label, point in points.items()}
