/* Runs the task once with some disturbances, and compares it with the undisturbed run. */
#pragma once

#include "stress/scenario.h"

typedef struct {
    Disturbances asked;
    Disturbances made; /* These are the ones that came about. */
    Report report;     /* Its verdict includes the comparison. */
    Cause cause;
    const char *compared;      /* This sentence says what was compared, or what differs. */
    bool may_differ_by_chance; /* Its result differs only as two sound runs of a simulation may. */
} StressRun;

/* Gives the user's trial with the options that all of stress's runs share. It is not to be
 * released. */
Trial stress_trial_of(Arena *arena, const StressedTask *task);
/* The run's folder gets this name, or that with a number. */
Report run_stress_trial(Arena *arena, const StressedTask *task, const Trial *trial,
                        const char *name);
/* `given` may be NULL, for the usual trial. */
StressRun run_and_compare(Arena *arena, const StressedTask *task, const char *name,
                          Disturbances disturbances, bool is_open_ended, const Trial *given);
/* Removes the bulk of a run that has nothing to show, unless the user keeps all. */
void discard_run_data(const StressedTask *task, const StressRun *run);
bool has_failed(const StressRun *run);
/* With no scenario, it gives the command of the undisturbed run. */
const char *repeating_command(Arena *arena, const StressedTask *task, const char *scenario,
                              Disturbances disturbances);
