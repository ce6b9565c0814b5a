/* Starts the app once, plays the client for it, and watches until every process is gone. */
#pragma once

#include "tool/plan.h"
#include "watch/limits.h"

/* Either function may be NULL. */
typedef struct {
    void (*status)(void *context, Phase phase, const Observation *observation);
    void (*notice)(void *context, const char *text);
    void *context;
    /* The app is then watched closely, so that `status` tells of its finish at once. */
    bool awaits_finish;
    double look_seconds; /* Unless it is 0, the app is looked at this often. */
} StatusCallbacks;

typedef struct {
    const Slot *slot;
    Launch launch;
    const ToolPlan *tool;  /* It is NULL without a tool. */
    Priority app_priority; /* Without a tool, the launch has the priority instead. */

    Limits limits;
    CpuSampler *sampler; /* It may be NULL. */
    GpuWatch *gpu;
    bool spares_inotify;
    struct Disturber *disturber;  /* It may be NULL. */
    struct PayloadFacts *payload; /* It may be NULL. */
    const RuntimeSetup *runtime;
    StatusCallbacks callbacks;
} WatchRequest;

/* Fills in the last start of `observation`, and adds to its facts of the whole run. It fails only
 * if the app could not be started or watched. */
bool watch_run(Arena *arena, const WatchRequest *request, Observation *observation, Error *error);
