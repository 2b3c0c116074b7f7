/* What each instruction of the Cortex-M4's single-precision FPU reads and writes. */
#ifndef THUMB_FLOAT_EFFECTS_H
#define THUMB_FLOAT_EFFECTS_H

#include "thumb_decode.h"

void thumb_describe_float(const struct thumb_instruction *it);

#endif
