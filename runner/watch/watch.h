/* Starts the app once, plays the client to it, and watches until every process is gone. */
#pragma once

#include "slot/slot.h"
#include "tool/plan.h"
#include "watch/launch.h"
#include "watch/limits.h"
#include "watch/wine_session.h"

/* Either function may be NULL. */
typedef struct {
    void (*status)(void *context, Phase phase, const Observation *observation);
    void (*notice)(void *context, const char *text);
    void *context;
    bool awaits_finish; /* so `status` is to tell of it at once */
} StatusCallbacks;

typedef struct {
    const Slot *slot;
    Launch launch;
    const ToolPlan *tool;  /* NULL on a bare run */
    Priority app_priority; /* under a tool; on a bare run it is the launch's */
    Words app_variables;   /* under a tool, which may pass some of them to the app alone */
    Limits limits;
    CpuSampler *sampler; /* may be NULL */
    GpuWatch *gpu;
    const Wine *wine; /* NULL for a Linux app */
    StatusCallbacks callbacks;
} WatchRequest;

/* Adds to `observation`, which carries the mode, and the times and progress of earlier starts.
 * Fails only if the run could not be started or watched. */
bool watch_run(Arena *arena, const WatchRequest *request, Observation *observation, Error *error);
/* Such as "the app has not initialised BOINC". */
const char *phase_complaint(Phase phase);
