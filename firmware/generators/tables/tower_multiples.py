"""Multiples of the tower curve's base point, as tower/tower_affine.h wants them."""

from collections.abc import Iterable
from itertools import accumulate, islice
from operator import mul

from generators.math.tower import MULTIPLES, ONE, TERMS, THETA, A, Element, Q
from generators.tables.initialiser import initialiser

_RADIX = Element.term(1 << 16)
_A, _DELTA = Element.term(A) * THETA, THETA * THETA

Point = tuple[Element, Element]


def generate() -> str:
    curve_side = ((_DELTA + _A) * _DELTA + _DELTA) * _DELTA
    lower = list(accumulate([(_DELTA, curve_side * _inverse_root(curve_side))] * MULTIPLES, _add))
    upper = accumulate([_add(lower[-1], lower[-1])] * MULTIPLES, _add)
    tables = [_interleaved(points) for points in (lower, upper)]
    return f"""\
/* [1]P to [{MULTIPLES}]P for the base point P of the research-only tower curve, and for [16]P. */
#include "tower_affine.h"

const tower_table cb_tower_base_multiples[2] CB_FLASH = {initialiser(tables, MULTIPLES)};
"""


def _interleaved(points: Iterable[Point]) -> list[int]:
    stored = [bytes(x * _RADIX) + bytes(y * _RADIX) for x, y in points]
    return [int.from_bytes(bytes(place), "little") for place in zip(*stored, strict=True)]


def _inverse_root(square: Element) -> Element:
    """Return 1 / sqrt(square) by way of the root's trace, as tower/tower_affine_xmul.c explains."""
    ratio = square ** ((Q - 1) // 2)
    ratios = [ratio, *islice(ratio.conjugates(), 2 * TERMS - 2)]
    trace_over_root = sum(accumulate(ratios, mul), ONE)
    trace = (trace_over_root * trace_over_root * square) ** ((Q + 1) // 4)
    return trace_over_root * trace.inverse()


def _add(p: Point, q: Point) -> Point:
    (x1, y1), (x2, y2) = p, q
    if p == q:
        slope = ((x1 + x1 + x1 + _A + _A) * x1 + _DELTA) * (y1 + y1).inverse()
    else:
        slope = (y2 - y1) * (x2 - x1).inverse()
    x3 = slope * slope - _A - x1 - x2
    return x3, slope * (x1 - x3) - y1
