/* Reads the times of the GPU's kernels and copies from CUPTI's activity records. */
#pragma once

#include "probe/recorder.h"

bool activity_begin(void);
void activity_cancel(void);
/* This is for the collector thread. */
void activity_collect(bool last);
/* Remembers a copy call. When the copy's record arrives, it shows how much of the call was spent
 * waiting for earlier kernels. */
void activity_note_copy(ThreadTimes *thread, uint32_t correlation);
/* Call this after the app has waited for the GPU, when the records are most likely to be
 * complete. */
void activity_after_wait(ThreadTimes *thread);
