/* What the user asks of a batch. */
#pragma once

#include "driver/choice.h"
#include "report/batch_results.h"
#include "task/task.h"

enum { MOST_SHARDS = 10000, DEFAULT_REPEAT = 5 };

typedef struct {
    Words paths;
    long jobs, retries;
    Devices devices;
    bool bless, keep, only_failed, no_overlap;
    long shard, shards; /* Shards count from 1. Both numbers are 0 for a whole batch. */
    Words identity;     /* These options decide what a run gives, so a resumed batch needs them. */

    /* The rest describes a benchmark. */
    Words builds, argument_variants;
    OpenclChoices opencl; /* If there are several, each is a variant. */
    long repeat, warmups; /* `repeat` is 0 for a plain batch. */
    const char *baseline;
    double max_slowdown; /* This is a fraction, or NAN for no limit. */
} BatchOptions;

static inline bool is_benchmark(const BatchOptions *options)
{
    return options->repeat;
}
