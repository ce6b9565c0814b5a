/* From the options to a list of jobs in a directory, less those that an earlier sitting did. */
#pragma once

#include "batch/record.h"
#include "replay/run_directory.h"

typedef struct {
    const char *label, *program; /* the second is NULL for the work unit's own */
    Words arguments;
} Variant;

typedef struct {
    const BatchOptions *options;
    const TaskRequest *task;
    const ReplayOptions *replay;
    LIST(Variant) variants; /* at least one */
    Heading heading;
    const char *scratch; /* for shared inputs and unpacked archives */
    int lock;
} BatchPlan;

/* The caller sets the first three members and `lock`, which is -1. */
bool plan_open(Arena *arena, BatchPlan *plan, Batch *batch, Error *error);
void plan_close(BatchPlan *plan);
/* The run directory for the job's next attempt. */
const char *plan_run_directory(Arena *arena, const BatchPlan *plan, const Batch *batch,
                               const Job *job);
/* `out` may be NULL, or new or empty, or hold `marker` from an earlier time. */
bool open_batch_directory(Arena *arena, const char *out, const char *marker,
                          RunDirectory *directory, Error *error);
