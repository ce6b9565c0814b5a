/* Reads what a known tool says about the app, at the end of its log and of its reports. */
#pragma once

#include "tool/plan.h"
#include "tool/refusals.h"

typedef struct {
    const char *crash_line, *finding_line; /* Each is NULL if there is no such line. */
    bool clean_exit, done;
    bool says_empty;        /* It says that it recorded no GPU work. */
    const Refusal *refusal; /* It is NULL unless the tool says that it cannot work. */
    /* This is the tool's own error message, from its log or its report, or NULL. */
    const char *error_line;
    /* This is the error message in its log. Failing that, it is the lines of the log that best say
     * why the tool or the app gave up, or "". */
    const char *reason_line;
    bool reason_is_complaint; /* Otherwise `reason_line` is merely the last that was said. */
} ToolLog;

/* `tool` may be NULL. */
ToolLog tool_log_read(Arena *arena, const ToolPlan *tool);
