/* The whole line, task -> slot -> observation -> verdict. Every command that runs an app comes
 * through here. */
#pragma once

#include "report/report.h"
#include "watch/watch.h"

typedef struct {
    const char *out; /* NULL for a new directory under ./replays */
    const Protocol *protocol;
    Words tool;      /* empty for a bare run */
    Words variables; /* NAME=VALUE */
    bool client_priority, cpu_profile;
    ProbeOptions probes;
    RuntimeOptions runtime;
    const char *shared_inputs; /* see slot/shared_inputs.h; may be NULL */
    bool has_terminal;         /* a debugger may take it */
    Limits limits;
    StatusCallbacks callbacks;
    /* The same run as command-line words, for rerun.sh: how the task was chosen, and the rest. */
    Words task_words, run_words;
} ReplayOptions;

/* A run that could not be started gives a report of that, and leaves nothing on disk. */
Report replay(Arena *arena, const Task *task, const ReplayOptions *options);
