/* What the GPU itself did, from CUPTI's activity records. */
#pragma once

#include "probe/recorder.h"

bool activity_begin(void);
/* Lets the copy's record tell, later, how much of this call was spent behind earlier kernels. */
void activity_note_copy(Lane *lane, uint32_t correlation);
/* Call when the app has waited for the GPU, which is when records are most likely complete. */
void activity_after_wait(Lane *lane);
