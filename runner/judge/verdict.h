/* From what was observed and what lies in the run directory to a verdict. Starts no process. */
#pragma once

#include "compare/comparison.h"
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
    Answer used;
    const char *evidence; /* NULL, like the next, if nothing is known */
    const char *api;
} GpuAnswer;

typedef struct {
    const char *reason; /* a stable word; NULL if the tool's report is not known to lack anything */
    const char *explanation;
    bool trace_would_tell;
} EmptyReport;

typedef struct {
    Cause cause;
    const char *summary; /* one sentence */
    LIST(Check) checks;
    Words warnings;
    Words tool_reports; /* paths */
    GpuAnswer gpu;
    EmptyReport empty_report;
    Comparisons comparisons;
} Verdict;

/* `tool` is NULL for a bare run. */
Verdict judge(Arena *arena, const Slot *slot, const ToolPlan *tool, const Observation *observation);
/* The verdict on a run that could not be made. */
Verdict verdict_of_error(Arena *arena, const Error *error);

/* For a run that has otherwise passed. */
void verdict_add_comparisons(Arena *arena, Verdict *verdict, Comparisons comparisons);
