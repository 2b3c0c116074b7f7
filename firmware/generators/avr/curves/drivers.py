"""The C that loops over the ladder step and the divsteps: `avr.curves.drivers fp448`."""

from generators.avr.fields.safegcd import ENTRY, STEPS, batches
from generators.avr.fields.shapes import supported_field
from generators.math.curves import family_of
from generators.tables.initialiser import initialiser


def generate(name: str) -> str:
    field = supported_field(name)
    scale = pow(2, -STEPS * batches(field), field.prime)
    return f"""\
/* The ladder and the inversion of {name} on AVR. */
#include "{name}.h"
#include "flash.h"

#define ENTRY_BYTES {ENTRY}
#define BATCHES {batches(field)}
#define HAS_PRODUCT_LADDER {int(family_of(name).has_product_ladder)}

static const uint8_t prime[] CB_FLASH = {initialiser(field.prime, field.size + 1)};

/* 2^-{STEPS * batches(field)}, which stands for all the halvings. */
static const uint8_t scale[] CB_FLASH = {initialiser(scale, field.size)};

#include "split_ladder_template.h"
#include "avr_safegcd_template.h"
"""
