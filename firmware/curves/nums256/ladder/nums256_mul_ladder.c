/* Written by derive.py from generators/math/curves.py. Don't edit it. */
#include "fp256.h"

#include "point_ladder_template.h"
