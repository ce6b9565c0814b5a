/* Turns a scenario's runs into its result. A failure is first narrowed down and checked. */
#pragma once

#include "stress/stress_trial.h"

/* Adds what was done in the run to the result's details, warnings and count of restarts. */
void add_run_to_result(Arena *arena, const StressRun *run, ScenarioResult *result);
/* `done` is the sentence for a pass, which says what happened to the app. */
ScenarioResult conclude_run(Arena *arena, const StressedTask *task, const char *name,
                            const StressRun *run, const char *done);
ScenarioResult cannot_be_made(const char *reason);
