/* The files of this folder share the evidence and the checks that were made so far. */
#pragma once

#include "inspect/reason.h"
#include "judge/app_log.h"
#include "judge/tool_log.h"
#include "judge/verdict.h"

#define TIMER_FAILURE                                                                              \
    "boinc_init could not start its timer thread, whose small stack overflows when a preloaded "   \
    "library has much thread-local data"
/* These are in the order in which they happen in a run, so an earlier one explains a later one. */
typedef enum {
    EVENT_TOOL,     /* The tool cannot work here, or ended the app itself. */
    EVENT_DRIVER,   /* A driver did not load, or offered no device. */
    EVENT_INPUT,    /* The app did not get its input. */
    EVENT_BUILD,    /* A GPU program did not compile. */
    EVENT_GPU_CALL, /* A call of a GPU API failed. */
    EVENT_CHILD     /* A wrapper's child failed. */
} EventKind;

/* This went wrong before the check that failed, and is why it failed. */
typedef struct {
    EventKind kind;
    const char *text;         /* It is NULL if there is no such event. */
    const char *next_step;    /* It tells the user what to do, or is NULL. */
    const char *next_options; /* That step is a new run with these options, or they are NULL. */
} EarlierEvent;

typedef struct Assessment {
    Arena *arena;
    const Slot *slot;
    const ToolPlan *tool;
    const Observation *observation;
    const Protocol *protocol;
    const AppStart *start; /* This is the last one. */
    AppLog log;
    Reason reason; /* It is from the app's log, or wherever else the app said its last words. */
    ToolLog tool_log;
    bool report_has_only_headings, tool_crashed, may_have_read_link;
    Words unfollowed_links; /* These link files were opened, but not what they point to. */
    Words caveats;
    EarlierEvent event;
    Verdict verdict;
} Assessment;

/* `cause` is CAUSE_OK for a check that passed. */
PRINTF_LIKE(4)
void add_check(Assessment *assessment, const char *name, Cause cause, const char *format, ...);
/* If the check is `needed`, the run cannot pass while its outcome is unknown. */
PRINTF_LIKE(4)
void add_unknown_check(Assessment *assessment, const char *name, bool needed, const char *format,
                       ...);
/* If the run fails or hangs, its summary begins with the earliest of these events. That is blame,
 * so it needs evidence that the app did not recover from the event. `next_step` may be NULL. */
PRINTF_LIKE(4)
void add_earlier_event(Assessment *assessment, EventKind kind, const char *next_step,
                       const char *format, ...);
#define add_warning(assessment, ...)                                                               \
    words_format((assessment)->arena, &(assessment)->verdict.warnings, __VA_ARGS__)
/* A caveat qualifies a pass. Beside any other verdict it is only a note. */
#define add_caveat(assessment, ...)                                                                \
    words_format((assessment)->arena, &(assessment)->caveats, __VA_ARGS__)
/* A note asks nothing of the user, who sees it only with --verbose. */
#define add_note(assessment, ...)                                                                  \
    words_format((assessment)->arena, &(assessment)->verdict.notes, __VA_ARGS__)
/* Gives words such as "; the log says: ...", or "". The second quotes only a late complaint, for a
 * failure that the app's last words need not be about. */
const char *quote_log(const Assessment *assessment);
const char *quote_complaint(const Assessment *assessment);

Reason find_reason(const Assessment *assessment);
/* If any check failed, this lets the one that explains most decide the verdict. */
void decide_by_checks(Assessment *assessment);
/* Each of these adds the checks and warnings of one topic. The first gives false if the app never
 * ran, since there is then nothing more to check. */
bool check_started(Assessment *assessment);
void check_initialised(Assessment *assessment);
void check_end(Assessment *assessment);
void check_listed_exit(Assessment *assessment, Exit ended);
/* This is for an app that we ended at a limit. It checks what had gone wrong before, if anything,
 * and gives true if it found something. */
bool check_failure_before_limit(Assessment *assessment);
void check_crash(Assessment *assessment, Exit ended);
bool has_crashed_while_running(const Assessment *assessment);
void check_outputs(Assessment *assessment);
void check_links(Assessment *assessment);
void check_stop_point(Assessment *assessment);
void warn_of_checkpoints(Assessment *assessment);
void check_tool(Assessment *assessment);
void check_limits(Assessment *assessment);
void warn_of_bounds(Assessment *assessment);
/* Gives words such as "; it goes in circles: ...", or "" if nothing shows that. */
const char *circles_text(const Assessment *assessment);

void assess_gpu_use(Assessment *assessment);
/* Call this after the checks, because it quotes the one that failed. */
void explain_empty_report(Assessment *assessment);
/* Call these once the verdict is decided. */
void warn_of_odd_inputs(Assessment *assessment);
void explain_by_links(Assessment *assessment);
void choose_next_step(Assessment *assessment);
