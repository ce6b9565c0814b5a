/* Makes a verdict from what was observed and what lies in the run directory. It starts no
 * process. */
#pragma once

#include "base/json.h"
#include "compare/comparison.h"
#include "slot/slot.h"
#include "tool/plan.h"
#include "watch/observation.h"

/* The check of each disturbance has this name, and its number. */
#define DISTURBANCE_CHECK "disturbance:"

typedef enum { CHECK_FAILED, CHECK_PASSED, CHECK_UNKNOWN } CheckResult;

typedef struct {
    const char *name, *detail;
    CheckResult result;
    Cause cause;         /* It is CAUSE_OK unless this check keeps the run from passing. */
    bool is_consequence; /* It failed only because of what the verdict names. */
} Check;
typedef LIST(Check) Checks;

typedef struct {
    Answer used;
    const char *evidence; /* This and the next are NULL if nothing is known. */
    const char *api;
} GpuAnswer;

typedef struct {
    /* This word is stable, for scripts. It is NULL unless the tool's report is known to lack
     * something. */
    const char *reason;
    const char *explanation;
    bool trace_would_tell;
} EmptyReport;

typedef struct {
    Cause cause;
    const char *summary;      /* It says what happened, beginning with the earliest event. */
    const char *next_step;    /* It tells the user what to do about a failure, or is NULL. */
    const char *next_options; /* That step is a new run with these options, or they are NULL. */
    const char *event;  /* This word names the kind of event that leads the summary, or is NULL. */
    const char *reason; /* The summary quotes this from a log, or it is NULL. */
    const Crash *crash; /* It is NULL unless the app crashed. */
    /* It is NULL unless the place where the app or the tool was stuck explains the verdict. */
    const Diagnosis *stuck;
    Checks checks;
    Words warnings;
    Words notes;        /* These are warnings that ask nothing of the user. */
    Words tool_reports; /* These are paths. */
    GpuAnswer gpu;
    EmptyReport empty_report;
    Comparisons comparisons;
} Verdict;

/* A verdict is constant outside this folder. What is learnt later gives a new one, through the
 * functions below. `tool` is NULL for a run without one. */
const Verdict *judge(Arena *arena, const Slot *slot, const ToolPlan *tool,
                     const Observation *observation);
/* Gives the verdict on a run that could not be made. */
const Verdict *verdict_of_error(Arena *arena, const Error *error);
/* Gives the verdict on a run whose report is lost, from what a journal kept of it. */
const Verdict *verdict_without_report(Arena *arena, Cause cause, const char *summary);

/* Call this only for a run that has otherwise passed. */
const Verdict *verdict_with_comparisons(Arena *arena, const Verdict *verdict,
                                        Comparisons comparisons);
/* Adds an error that came after the run. It ends a pass, but is only a warning beside a failure. */
const Verdict *verdict_with_error(Arena *arena, const Verdict *verdict, const Error *error);
const Verdict *verdict_with_warnings(Arena *arena, const Verdict *verdict, Words warnings);
/* Revises the verdict on a run that we once watched, and have now judged again by its files.
 * `report` is the report.json that it got then, or NULL if it has none. */
const Verdict *verdict_with_earlier_report(Arena *arena, const Verdict *verdict,
                                           const json_t *report);
