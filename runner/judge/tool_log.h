/* Reads what a known tool says about the app, at the end of its log and of its reports. */
#pragma once

#include "tool/plan.h"

typedef struct {
    const char *crash_line, *finding_line; /* Each is NULL if there is no such line. */
    bool clean_exit, done;
    /* This is the first line about an error near the end of the log, or else its last line. */
    const char *reason_line;
} ToolLog;

/* `tool` may be NULL. */
ToolLog tool_log_read(Arena *arena, const ToolPlan *tool);
