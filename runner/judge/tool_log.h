/* What a known tool says about the app, at the end of its log and its reports. */
#pragma once

#include "tool/plan.h"

typedef struct {
    const char *crash_line, *finding_line; /* NULL if there is none */
    bool clean_exit, done;
    const char *reason_line; /* the first about an error near the end of the log, or its last */
} ToolLog;

/* `tool` may be NULL. */
ToolLog tool_log_read(Arena *arena, const ToolPlan *tool);
