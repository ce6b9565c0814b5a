/* Completes the user's tool command with what it lacks to run this app in this slot. */
#pragma once

#include "tool/reports.h"

typedef struct {
    Words words; /* These are as the user typed them. There is at least one. */
    Words app_argv, app_variables;
    const char *app_program, *slot_directory, *tool_directory; /* All are absolute. */
    const char *runtime; /* This is the name of the app's runtime. */
    bool has_terminal;
} ToolRequest;

typedef struct {
    const KnownTool *known; /* It is NULL if the tool is not in our table. */
    const char *name, *program, *directory, *log;
    const char *traces; /* It is as in KnownTool, or "" if the options turn tracing off. */
    Words argv;         /* It includes the app's. The first word is an absolute path. */
    Words variables;    /* They go into the tool's environment, which the app inherits. */
    bool interactive;
    bool says_when_done;        /* Its log or its report has a line that shows it finished. */
    bool repeats, blocks_quit;  /* The conditions of those names in KnownTool hold. */
    bool relays_status;         /* Its exit status is the app's. */
    const char *finding_status; /* It exits with this if it finds errors in the app, or is NULL. */
    ExpectedReports reports, logs;
    Words warnings;
} ToolPlan;

/* Gives true for a file that the tool writes, so that it says nothing of the app's progress. `plan`
 * may be NULL. */
bool is_file_of_tool(const ToolPlan *plan, const char *path);
/* Gives true for a file in which the tool only holds data until it writes its report. */
bool is_working_file(const ToolPlan *plan, const char *path);
/* It fails if the tool and the probes, which `is_traced` asks for, exclude each other. */
bool tool_check_injection(const ToolPlan *plan, bool is_traced, Error *error);
/* It also makes the tool's directories. */
bool tool_plan(Arena *arena, const ToolRequest *request, ToolPlan *plan, Error *error);
