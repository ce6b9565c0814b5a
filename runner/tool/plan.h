/* The user's tool command, completed with what it lacks to run this app in this slot. */
#pragma once

#include "tool/reports.h"

typedef struct {
    Words words; /* as the user typed them; not empty */
    Words app_argv, app_variables;
    const char *app_program, *slot_directory, *tool_directory; /* absolute */
    const char *runtime;                                       /* its name */
    bool has_terminal;
} ToolRequest;

typedef struct {
    const KnownTool *known; /* NULL for any other command */
    const char *name, *program, *directory, *log;
    const char *traces; /* as in KnownTool, or "" if its options turn that off */
    Words argv;         /* with the app's; the first is an absolute path */
    Words variables;    /* for the tool's environment, which the app inherits */
    bool interactive;
    bool says_when_done;       /* in its log or its report */
    bool repeats, blocks_quit; /* see KnownTool */
    bool relays_status;        /* its exit status is the app's */
    ExpectedReports reports;
    Words warnings;
} ToolPlan;

/* Also makes the tool's directories. */
bool tool_plan(Arena *arena, const ToolRequest *request, ToolPlan *plan, Error *error);
