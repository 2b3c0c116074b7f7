"""The constants that curves/curve448/ed448.h declares."""

from generators.math.curves import with_comb
from generators.math.fields import find_field
from generators.tables.initialiser import initialiser


def generate() -> str:
    family, curve = with_comb("ed448")
    size, (x, y) = find_field(family.field).size, curve.base
    fold = (1 << 8 * size) % curve.order
    base = [x, y, curve.divide(1 + y, 1 - y)]
    return f"""\
/* The constants of Ed448, which ed448.h describes. */
#include "ed448.h"

const uint8_t cb_ed448_order[FIELD_BYTES] CB_FLASH = {initialiser(curve.order, size)};

const uint8_t cb_ed448_order_fold[32] CB_FLASH = {initialiser(fold, 32)};

const uint8_t cb_ed448_base[3][FIELD_BYTES] CB_FLASH = {initialiser(base, size)};
"""
