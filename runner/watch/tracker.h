/* Follows the app through one start: each launch by the tool, where it runs, and how it ends. */
#pragma once

#include "tool/plan.h"
#include "watch/exec_count.h"
#include "watch/exec_lease.h"
#include "watch/observation.h"

typedef struct {
    Arena *arena;
    const Slot *slot;
    const Runtime *runtime;
    const Protocol *protocol;
    const char *finish_path; /* It is NULL if the protocol has no finish file. */
    AppStart *start;
    RunTree run;
    const ToolPlan *tool; /* It is NULL without a tool. */
    Priority priority;    /* The app gets this once it is found under a tool. */
    Words environment;    /* We meant the app to have these variables. Any others are the tool's. */

    ExecLease lease;
    ExecCount exec_count;
    /* So many executions belong to no launch yet. It is -1 while the latest launch's is to come. */
    int unclaimed;
    unsigned missed_launches;
    AppProcess app;
    bool running, described, exit_recorded, exit_lost;
    FileStamp finish_at_exit;
} Tracker;

/* Call this before the launch. */
void tracker_begin(Tracker *tracker, pid_t ancestor);
void tracker_adopt(Tracker *tracker, pid_t pid);
/* Call this for each process that the guardian has reaped, since that status is certain. */
void tracker_reaped(Tracker *tracker, pid_t pid, int status);
/* Call this after every wake-up. It gives true if it found a new launch. */
bool tracker_update(Tracker *tracker);
void tracker_end(Tracker *tracker);
