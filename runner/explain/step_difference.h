/* Says in what way the outputs of a lockstep's present command differ. */
#pragma once

#include "explain/lockstep.h"

/* This keeps what was learnt of each kernel. A zeroed one is empty. */
typedef struct {
    Index by_kernel;
} KernelHints;

typedef struct {
    ValueDifferenceKind kind; /* This is the worst of the buffers'. */
    BufferDifferences buffers;
    const ValueDifference *worst;
} StepDifference;

StepDifference step_difference(Arena *arena, Lockstep *lockstep, KernelHints *hints);
