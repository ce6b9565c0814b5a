/* The ways in which a watch ends: look first, then stop the app, and the tool last. */
#pragma once

#include "watch/events.h"
#include "watch/link_watch.h"
#include "watch/stop_point.h"
#include "watch/watch.h"

typedef struct {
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

    Pids unrelated; /* processes below us that are none of this run's */
    double launched_gone_at;
    uint64_t outputs_at_exit; /* see stragglers.c */
    char busy_orphan[64];     /* its name at the last look, or "" */
    bool stall_was_reported;
    unsigned stall_warnings, interrupts_handled;
} Watch;

Diagnosis watch_diagnose(Arena *arena, const Watch *watch, bool may_disturb);
/* True if the watch goes on: at a stop point the app and the tool finish in their own time. */
bool end_run(Watch *watch, Ending ending);

/* Takes the last messages and statuses, once nothing runs any more. */
void finish_run(Watch *watch);
