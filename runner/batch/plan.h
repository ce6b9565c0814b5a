/* From the options to a list of jobs in a directory, less those that an earlier sitting did. */
#pragma once

#include "batch/record.h"
#include "batch/work_units.h"
#include "replay/experiment_directory.h"

typedef struct {
    const char *label, *program; /* the second is NULL for the work unit's own */
    Words arguments;
} Variant;

typedef struct {
    const BatchOptions *options;
    const TaskRequest *task;
    const ReplayOptions *replay;
    WorkUnits units;
    LIST(Variant) variants; /* at least one */
    Heading heading;
    const char *scratch; /* for shared inputs and unpacked archives */
    const char *options_fingerprint;
    OutDirectory *directory;
} BatchPlan;

/* The caller sets the first three members, and `directory`, which it closes afterwards. */
bool plan_open(Arena *arena, BatchPlan *plan, Batch *batch, Error *error);
void plan_close(BatchPlan *plan);
/* The run directory for the job's next attempt. */
const char *plan_run_directory(Arena *arena, const BatchPlan *plan, const Batch *batch,
                               const Job *job);
/* Where its first attempt goes in that sitting, unless something else has the name. */
const char *job_first_run_directory(Arena *arena, const Batch *batch, const Job *job, long sitting);
