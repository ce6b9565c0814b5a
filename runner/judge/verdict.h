/* From what was observed and what lies in the run directory to a verdict. Starts no process. */
#pragma once

#include "slot/slot.h"
#include "tool/plan.h"
#include "watch/observation.h"

typedef enum { CHECK_FAILED, CHECK_PASSED, CHECK_UNKNOWN } CheckResult;

typedef struct {
    const char *name, *detail;
    CheckResult result;
    Cause cause; /* what this check makes of the run: CAUSE_OK if it does not stand in the way */
} Check;

typedef struct {
    Cause cause;
    const char *summary; /* one sentence */
    LIST(Check) checks;
    Words warnings;
    Words tool_reports; /* paths */
} Verdict;

/* `tool` is NULL for a bare run. */
Verdict judge(Arena *arena, const Slot *slot, const ToolPlan *tool, const Observation *observation);
/* The verdict on a run that could not be made. */
Verdict verdict_of_error(Arena *arena, const Error *error);
