/* A bug report is a saved work unit that also holds the run in which the task failed. */
#pragma once

#include "bundle/conditions.h"
#include "task/slot_files.h"
#include "task/task.h"

#define BUG_REPORT_FILE "bug-report.json"
#define BUG_REPORT_TEXT_FILE "bug-report.txt"
/* This has the layout of a run directory. Nothing in it is ever taken as an expected result. */
#define FAILED_RUN_FOLDER "failed-run"
#define TOOL_LOG "tool/tool.log"

enum { STATE_COMPUTE_ERROR = 3 }; /* The client gives a task this state when its app fails. */

typedef struct {
    Conditions conditions;
    const json_t *report; /* This is the failed run's report.json. */
    /* Its logs and results are in this folder. If that is NULL, the task failed under the client,
     * which kept only this log. */
    const char *folder, *client_log;
} BugReport;

/* Gives the path of the app's log, from a run directory. */
const char *main_log(Arena *arena, const Task *task);
/* Gives the report to the arena, which releases it. */
BugReport *bug_report_new(Arena *arena, json_t *report);
/* `folder` is a saved work unit. `*bug` is NULL if it is no bug report. */
bool bug_report_read(Arena *arena, const char *folder, BugReport **bug, Error *error);
bool failed_under_client(const BugReport *bug);
/* Returns NULL unless the client has given the task up with an error. */
BugReport *bug_report_of_client(Arena *arena, const Task *task);

/* Returns a few lines for a forum or a tracker. `folder` is the scrubbed work unit, and `name` is
 * what it will be called. This function is in bug_text.c. */
const char *bug_report_text(Arena *arena, const BugReport *bug, const Task *task,
                            const char *folder, const char *name);
