/* Tells how far the GPU had got in a recorded CUDA run, from what the app waited for. */
#pragma once

#include "recording/recording.h"

typedef struct {
    /* This is the first entry that gave the app an error which ends its context, or 0. */
    EntryNumber failing_entry;
    int32_t status;
    /* These launches were not known to have ended then, or at the recording's end. The first is 0
     * if there are none. */
    uint64_t first_launch, last_launch;
    EntryNumber first_entry;
} UnfinishedWork;

UnfinishedWork unfinished_work(const Recording *recording);
/* Gives false if the recorded run may have faulted or hung in this command. */
bool app_got_through(const Recording *recording, EntryNumber entry);
/* Gives true if another stream may change memory while this launch runs. */
bool others_may_run_beside(const Recording *recording, EntryNumber launch);
