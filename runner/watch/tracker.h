/* Follows the app through a run: each launch by the tool, where it runs, and how it ends. */
#pragma once

#include "tool/plan.h"
#include "watch/exec_lease.h"
#include "watch/observation.h"

typedef struct {
    Arena *arena;
    const Slot *slot;
    const Runtime *runtime;
    const char *finish_path; /* It is NULL if the protocol has no finish file. */
    AppStart *start;
    RunTree run;
    const ToolPlan *tool; /* NULL on a bare run */
    Priority priority;    /* for the app, once it is found under a tool */
    Words environment;    /* all that we meant the app to have */

    ExecLease lease;
    AppProcess app;
    bool running, described, exit_recorded, exit_lost;
    FileStamp finish_at_exit;
} Tracker;

/* Call before the launch. */
void tracker_begin(Tracker *tracker, pid_t ancestor);
void tracker_adopt(Tracker *tracker, pid_t pid);
/* The app was the guardian's own child, so its status is certain. */
void tracker_reaped(Tracker *tracker, pid_t pid, int status);
/* Call after every wake. True if it found a new launch. */
bool tracker_update(Tracker *tracker);
void tracker_end(Tracker *tracker);
