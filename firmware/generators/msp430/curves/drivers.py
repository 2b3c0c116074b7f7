"""The C that loops over the ladder step and the divsteps."""

from generators.listing import UnsupportedError
from generators.msp430.backend.machine import WORD_BITS
from generators.msp430.fields.safegcd import prime_digits, steps_per_batch
from generators.msp430.fields.shapes import supported_field


def generate(name: str) -> str:
    field = supported_field(name)
    steps = steps_per_batch(field)
    batches = -(-field.divsteps // steps)
    if not 1 < (WORD_BITS - steps) * batches % WORD_BITS < WORD_BITS - 1:
        raise UnsupportedError(
            f"can't do the field {name} on the MSP430: after {batches} batches of {steps} "
            "divsteps, the last f would not be one digit"
        )
    digits = ", ".join(f"[{at}] = {digit}" for at, digit in sorted(prime_digits(field).items()))
    return f"""\
/* The ladder and the inversion of {name} on the MSP430. */
#include "{name}.h"

#define STEPS {steps}
#define BATCHES {batches}

static const int16_t prime[FIELD_LIMBS + 1] = {{{digits}}};

#include "msp430_safegcd_template.h"
#include "split_ladder_template.h"
"""
