/* Runs the jobs that are not done, as many at once as the host has room for. */
#pragma once

#include "batch/plan.h"

typedef struct {
    /* After each attempt. `job->done` is false if it is to be tried again. */
    void (*attempted)(void *context, const Job *job);
    void (*status)(void *context, size_t failed, size_t running);
    void *context;
} BatchStatusCallbacks;

/* Ctrl-C is no failure: it leaves jobs that are not done. */
bool run_jobs(Arena *arena, const BatchPlan *plan, Batch *batch, BatchStatusCallbacks callbacks,
              Error *error);
