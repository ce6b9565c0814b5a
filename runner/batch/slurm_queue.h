/* Runs Slurm's commands to submit a job, to follow it and to cancel it. */
#pragma once

#include "base/error.h"

typedef struct {
    const char *script;
    const char *number;         /* This is NULL until the job is known to be submitted. */
    const char *cluster_option; /* This is NULL unless sbatch named a cluster. */
    bool may_exist;             /* Unless this is false, a job may be using the script's folder. */
} SlurmJob;

/* Fails if an earlier job with this script is still in the queue. Otherwise it gives the numbers of
 * those that have ended, for `slurm_submit`. */
bool slurm_earlier_jobs(Arena *arena, const char *script, Words *ended, Error *error);
/* `options` are those of sbatch. */
bool slurm_submit(Arena *arena, SlurmJob *job, Words options, Words ended, Error *error);

typedef struct {
    bool is_known; /* This is false if squeue did not answer. */
    size_t pending, running, completing;
    Words reasons; /* These say in Slurm's words why shards are pending. */
} QueueState;

QueueState slurm_queue_state(Arena *arena, const SlurmJob *job);
/* Returns NULL, or the reason why the job may still be there. */
const char *slurm_cancel(Arena *arena, const SlurmJob *job);
