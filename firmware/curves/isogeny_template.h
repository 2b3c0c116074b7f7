/* The way from a curve with a = 1 to its twisted one, and back. */
#include "edwards.h"

CB_NOINLINE void edwards_to_twisted(point *p) {
    map_to_twisted(p);
}

CB_NOINLINE void edwards_from_twisted(point *p) {
    map_from_twisted(p);
}
