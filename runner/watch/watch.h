/* Starts the app once, plays the client to it, and watches until every process is gone. */
#pragma once

#include "tool/plan.h"
#include "watch/limits.h"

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

    Limits limits;
    CpuSampler *sampler; /* may be NULL */
    GpuWatch *gpu;
    const RuntimeSetup *runtime;
    StatusCallbacks callbacks;
} WatchRequest;

/* Fills in the last start of `observation`, and adds to its facts of the whole run. It fails only
 * if the app could not be started or watched. */
bool watch_run(Arena *arena, const WatchRequest *request, Observation *observation, Error *error);
/* Such as "the app has not initialised BOINC". */
const char *stall_description(Phase phase);
