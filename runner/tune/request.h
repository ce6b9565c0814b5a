/* What the user asks of `tune`. */
#pragma once

#include "replay/replay.h"

enum { MOST_TASKS_AT_ONCE = 256, MOST_TASKS_PER_GPU = 32 };

typedef enum { AIM_SPEED, AIM_ENERGY, AIM_CPU, AIM_COUNT } Aim;
typedef enum { WAITS_AS_NEEDED, WAITS_ONLY_SPINNING, WAITS_BOTH } WaitsToTry;
typedef LIST(long) Counts;

typedef struct {
    Words variants;
    Counts task_counts; /* If it is empty, the counts are chosen for the task. */
    const char *threads_option;
    const char *app_config; /* The user's file, or NULL for the one that the client has. */
    WaitsToTry waits;
    Aim aim;
    double window; /* It is in seconds. 0 lets the task's length decide, and INFINITY means all. */
    long most_trials; /* This is for each setting. 0 means the default. */
    bool sweeps;
} TuneOptions;

typedef struct {
    TuneOptions options;
    const TaskRequest *task;
    const ReplayOptions *replay;
    Words builds;   /* The first counts as the task's own program. */
    Words identity; /* These are the options that decide a result, as they were typed. */
} TuneRequest;
