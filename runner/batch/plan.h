/* Turns a batch's options into jobs, and each job into a trial for the engine. */
#pragma once

#include "batch/batch_journal.h"
#include "batch/work_units.h"

typedef struct {
    const char *label;
    const char *program; /* If this is NULL, the work unit's own program is run. */
    Words arguments;
    const OpenclChoice *opencl; /* It is NULL without --opencl-driver. */
} Variant;

typedef struct {
    const BatchOptions *options;
    const TaskRequest *task;
    const ReplayOptions *replay;
    Experiment *experiment;

    /* The rest is filled in as the batch starts. */
    WorkUnits units;
    LIST(Variant) variants; /* Even a plain batch has one. */
    long invocation;        /* This is 1 at first, and 1 more at each resume. */
    const char *options_fingerprint;
} BatchPlan;

bool plan_jobs(Arena *arena, BatchPlan *plan, Batch *batch, Error *error);
/* Returns the header for the batch's journal, or NULL on an error. */
json_t *plan_header(const BatchPlan *plan, const Batch *batch, Error *error);
const WorkUnit *job_work_unit(const BatchPlan *plan, const Job *job);
bool job_load_trial(Arena *arena, const BatchPlan *plan, const Job *job, Trial *trial,
                    Error *error);
Fingerprint job_fingerprint(const BatchPlan *plan, const Trial *trial);
/* Returns the run directory of the job's first attempt in that invocation of the batch. */
const char *job_first_run_directory(Arena *arena, const Batch *batch, const Job *job,
                                    long invocation);
/* Each later attempt has the first one's name, with its number after a plus sign. */
const char *attempt_directory(Arena *arena, const char *first, long retry);
