/* The evidence and the checks made so far, shared by the files of this folder. */
#pragma once

#include "judge/app_log.h"
#include "judge/tool_log.h"
#include "judge/verdict.h"

#define TIMER_FAILURE                                                                              \
    "boinc_init could not start its timer thread, whose small stack overflows when a preloaded "   \
    "library has much thread-local data"

typedef struct {
    Arena *arena;
    const Slot *slot;
    const ToolPlan *tool;
    const Observation *observation;
    const Protocol *protocol;
    const AppStart *start; /* This is the last one. */
    AppLog log;
    ToolLog tool_log;
    bool report_has_only_headings;
    Verdict verdict;
} Assessment;

/* `cause` is CAUSE_OK for a check that passed. */
PRINTF_LIKE(4)
void add_check(Assessment *assessment, const char *name, Cause cause, const char *format, ...);
/* `needed` says whether a pass depends on it. */
void add_unknown_check(Assessment *assessment, const char *name, bool needed, const char *detail);
PRINTF_LIKE(2) void add_warning(Assessment *assessment, const char *format, ...);

/* verdict.c: lets the check that explains most, if any failed, decide the verdict. */
void decide_by_checks(Assessment *assessment);
/* start.c */
bool check_started(Assessment *assessment);
void check_initialised(Assessment *assessment);
/* end.c */
void check_end(Assessment *assessment);
/* outputs.c */
void check_outputs(Assessment *assessment);
/* links.c */
void check_links(Assessment *assessment);
/* stop_point.c */
void check_stop_point(Assessment *assessment);
/* checkpoints.c */
void warn_of_checkpoints(Assessment *assessment);
/* tool_checks.c */
void check_tool(Assessment *assessment);
/* limit.c */
void check_limits(Assessment *assessment);
/* Such as ": it goes in circles...", or "" if nothing shows that. */
const char *circles_text(const Assessment *assessment);

/* gpu_use.c */
void assess_gpu_use(Assessment *assessment);
/* empty_report.c; after the checks */
void explain_empty_report(Assessment *assessment);
