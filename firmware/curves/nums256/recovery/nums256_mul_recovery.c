/* Written by derive.py from generators/math/curves.py. Don't edit it. */
#include "fp256.h"

#include "recovery_template.h"
