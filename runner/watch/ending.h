/* Ends a start when a limit is reached. It takes the stacks first, then stops the app, and stops
 * the tool last. */
#pragma once

#include "watch/crash_watch.h"
#include "watch/events.h"
#include "watch/link_watch.h"
#include "watch/stop_point.h"
#include "watch/watch.h"

typedef struct Watch {
    Arena *arena;
    const WatchRequest *request;
    Observation *observation;
    AppStart *start;
    Limits limits;
    StatusReader status;
    Events events;
    Progress progress;
    StopPoint stop;
    LinkWatch links;
    CrashWatch crash;

    Pids unrelated; /* These processes are below us, but do not belong to this start. */
    double launched_gone_at;
    uint64_t outputs_at_exit; /* It shows whether an orphan wrote to an output. */
    char busy_orphan[64];     /* It is the name of one that was active at the last look, or "". */
    bool stall_was_reported;
    unsigned stall_warnings, interrupts_handled;
} Watch;

Diagnosis watch_diagnose(Arena *arena, const Watch *watch, bool may_disturb);
Reason watch_last_words(Arena *arena, const Watch *watch);
/* Gives true if the watch goes on. That happens at a stop point, where the app and the tool finish
 * in their own time. */
bool end_run(Watch *watch, Ending ending);

void kill_the_rest(Watch *watch);

/* Takes the last messages and statuses, once nothing runs any more. */
void finish_run(Watch *watch);
