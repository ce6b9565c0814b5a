/* This module has one name in common with that of cuda-bugs. */
#include "kernel.h"

VARIABLE(CONSTANT, unsigned, weights, [8]);

KERNEL(rival, PLAIN, (unsigned *, data))
{
    PUT(data[INDEX], GET(weights[INDEX % 8]));
}
