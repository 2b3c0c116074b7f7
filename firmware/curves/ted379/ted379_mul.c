/* Written by derive.py from generators/math/curves.py. Don't edit it. */
#include "fp379.h"

#include "edwards_mul_template.h"
#include "twisted_template.h"
#include "window_template.h"
