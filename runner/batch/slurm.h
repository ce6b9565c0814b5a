/* Has Slurm run the shards of a batch as a job array. */
#pragma once

#include "batch/plan.h"

typedef struct {
    bool wanted;
    long shards; /* This is 0 if it was not given. */
    long gpus;   /* Each shard gets this many. */
    const char *partition;
    Words sbatch_options;
} SlurmOptions;

/* Submits the array, waits until it has left the queue, and merges what the shards did. Ctrl-C
 * cancels it, and is a failure. `shard_words` are a shard's arguments, less --shard and --out. */
bool run_batch_on_slurm(Arena *arena, const BatchPlan *plan, const SlurmOptions *options,
                        Words shard_words, Batch *batch, Error *error);
