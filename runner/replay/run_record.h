/* run.json records how a slot was set up and what it held then, so that it can be judged later. */
#pragma once

#include "protocol/protocol.h"

#define RUN_FILE "run.json"

typedef struct {
    const Protocol *protocol;
    bool prepared; /* The slot was made for someone else to run. */
} RunRecord;

bool run_record_write(const char *root, const RunRecord *record, const Slot *slot, Error *error);
/* Gives the slot its baselines, and the task its `resume`. */
bool run_record_read(Arena *arena, const char *root, RunRecord *record, Task *task, Slot *slot,
                     Error *error);
