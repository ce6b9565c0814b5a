/* This is all that one `stress` command found, as plain data for its reports. */
#pragma once

#include "stress/result.h"

typedef struct {
    const char *name, *reason;
} LeftOut;

typedef struct {
    const char *work_unit;
    ScenarioResult undisturbed; /* Its name is NULL if the task's turn never came. */
    const char *window;         /* This says what a pass proves, or is NULL for the whole task. */
    LIST(ScenarioResult) scenarios;
    LIST(LeftOut) left_out;
} TaskFindings;

typedef struct {
    const char *directory;
    LIST(TaskFindings) tasks;
    Words warnings;
    bool was_interrupted;
} StressFindings;

typedef struct {
    size_t passed;
    size_t failed; /* A hang counts too. */
    size_t errors; /* These scenarios could not be made. */
} StressTotals;

bool result_passed(const ScenarioResult *result);
bool task_passed(const TaskFindings *task);
TaskFindings task_findings_copy(Arena *arena, const TaskFindings *task);
StressTotals stress_totals(const StressFindings *findings);
/* It is never VERDICT_HANG, since a hang under stress is a failure like any other. */
VerdictKind stress_verdict(const StressFindings *findings);
int stress_exit_status(const StressFindings *findings);
/* Gives the totals, as in "4 scenarios passed, 1 failed." */
const char *stress_sentence(Arena *arena, const StressFindings *findings);
/* Gives the details, and then where the files are and how to repeat the scenario. */
Words result_lines(Arena *arena, const ScenarioResult *result);
