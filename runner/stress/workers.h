/* Runs each scenario in a process of its own, so that several can run at once and none can stop the
 * others. */
#pragma once

#include "stress/scenario.h"

typedef LIST(const Scenario *) Scenarios;

typedef struct {
    const StressedTask *task;
    Scenarios scenarios;
    /* It is given each result as it comes. If it fails, the other scenarios are stopped. */
    bool (*take_result)(void *context, const ScenarioResult *result, Error *error);
    void *context;
} WorkerPlan;

/* No worker is left when it returns. An interrupt makes it fail. */
bool run_in_workers(Arena *arena, const WorkerPlan *plan, Error *error);
