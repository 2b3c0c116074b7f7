/* Stands in for Valgrind's header, so that a library's hooks for testing constant time work here.
 */
#ifndef CURVEBENCH_MEMCHECK_H
#define CURVEBENCH_MEMCHECK_H

#include "../curvebench_harness.h"

#define VALGRIND_MAKE_MEM_DEFINED(address, length) CB_DECLASSIFY(address, length)
#define VALGRIND_MAKE_MEM_UNDEFINED(address, length) CB_SECRET(address, length)

#endif
