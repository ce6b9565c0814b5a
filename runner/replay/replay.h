/* Takes a task through its slot and an observation to a verdict. Every command that runs an app
 * comes through here. */
#pragma once

#include "driver/choice.h"
#include "report/report.h"
#include "service/settings.h"
#include "task/request.h"
#include "watch/disturbance.h"
#include "watch/watch.h"

typedef struct ReplayOptions {
    const char *out; /* If it is NULL, a new directory is made under ./replays. */
    const Protocol *protocol;
    Words tool;                 /* It is empty for a run without a tool. */
    Words variables;            /* Each is NAME=VALUE. */
    const char *opencl_driver;  /* This is what --opencl-driver says, or NULL. */
    const OpenclChoice *opencl; /* These are the drivers that it stands for. */
    const char *gpu_api;        /* If set, the program uses only this of the APIs that it could. */
    bool client_priority, cpu_profile;
    double checkpoint_period; /* It is in seconds. 0 leaves the client's preference. */
    ProbeOptions probes;
    RuntimeOptions runtime;
    ServiceRequest service;
    const char *shared_inputs; /* This folder is for slot/shared_inputs.h, or it is NULL. */
    bool has_terminal;         /* A debugger may take the terminal over. */
    Limits limits;
    bool spares_inotify; /* Many runs go at once, so the files of checkpoints are left unknown. */
    DisturbancePlan disturbances;
    StatusCallbacks callbacks;
    /* These give the same run as command-line words, for rerun.sh. The first list chooses the task,
     * and the second holds the rest. */
    Words task_words, run_words;
    bool own_options; /* Nothing of a bug report's options is applied. */
    /* Applies one more of `run`'s options, written as --NAME or --NAME=VALUE, as if it were typed.
     */
    bool (*add_option)(Arena *arena, const char *word, TaskRequest *task,
                       struct ReplayOptions *replay, Error *error);
} ReplayOptions;

/* A run that could not be started gives a report of that, and leaves nothing on disk. */
Report replay(Arena *arena, const Task *task, const ReplayOptions *options);
