/* Implements --gpu-wait block, which makes the driver put a waiting thread to sleep. */
#pragma once

#include "probe/cuda/cupti.h"

/* Call this on entry to each driver call that creates a context or an event, or sets their
 * flags. */
void make_waits_block(const CuptiCall *call);
/* Needs no CUPTI, but reaches only the contexts that the CUDA runtime uses. */
void make_primary_contexts_block(void);
