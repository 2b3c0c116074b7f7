"""The weights of a scalar's quarters in base psi, for tower/tower_recode.c."""

from generators.math.tower import TERMS, Q
from generators.tables.initialiser import initialiser

_DIGITS = 2 * TERMS
_TRACE = -12


def generate() -> str:
    places = zip(*(_digits(1 << 64 * n) for n in (1, 2, 3)), strict=True)
    data = bytes(digit + Q // 2 for place in places for digit in place)
    table = initialiser(int.from_bytes(data, "little"), len(data))
    return f"""\
/* 2^64, 2^128 and 2^192 in the base of the research-only tower curve's Frobenius map. */
#include "tower_affine.h"

const uint8_t cb_tower_quarters[3 * TOWER_DEGREE] CB_FLASH = {table};
"""


def _digits(number: int) -> list[int]:
    """Carry by 239 = -12 psi - psi^2 and psi^32 = -1, until no digit exceeds 119."""
    digits, place = [number, *[0] * (_DIGITS - 1)], 0
    while max(map(abs, digits)) > Q // 2:
        carry = (digits[place] + Q // 2) // Q
        for ahead, weight in enumerate((-Q, _TRACE, -1)):
            wrapped, index = divmod(place + ahead, _DIGITS)
            digits[index] += (-1) ** wrapped * weight * carry
        place = (place + 1) % _DIGITS
    return digits
