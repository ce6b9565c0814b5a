/* The ways in which a watch ends: look first, then stop the app, and the tool last. */
#pragma once

#include "watch/events.h"
#include "watch/progress.h"
#include "watch/watch.h"
#include "watch/wine_session.h"

typedef struct {
    Arena *arena;
    const WatchRequest *request;
    Observation *observation;
    Limits limits;
    ClientSide client;
    Events events;
    Progress progress;
    WineSession wine;
    Pids strangers; /* processes below us that are none of this run's */
    double launched_gone_at;
    bool suspected;
    unsigned suspicions, interrupts_heeded;
} Watch;

Diagnosis watch_diagnose(Arena *arena, const Watch *watch, bool may_disturb);
/* True if the watch goes on: at a stop point the tool is left to finish in its own time. */
bool end_run(Watch *watch, Ending ending);
/* Takes the last messages and statuses, once nothing runs any more. */
void finish_run(Watch *watch);
