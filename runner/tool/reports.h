/* Decides where a tool's reports go, and finds out whether this run wrote them. */
#pragma once

#include "base/file.h"
#include "tool/command.h"

typedef struct {
    const char *path;
    FileStamp stamp;
} OldFile;

typedef struct {
    const char *given; /* The tool was given this path. */
    const char *path;  /* The report should be here. The tool may still add to this name. */
    const ToolOutput *output;
    Words patterns, leftover_patterns;
    LIST(OldFile) old_files;
} ExpectedReport;

typedef LIST(ExpectedReport) ExpectedReports;

/* Gives each output of a known tool an absolute path, since the tool starts in the slot. A path
 * that the user typed counts from where they typed it. An output with none goes into
 * `tool_directory`. Outputs that only hold the tool's messages are added to `logs`. */
ExpectedReports route_reports(Arena *arena, ToolCommand *command, const char *tool_directory,
                              ExpectedReports *logs, Words *warnings);
/* Call this after `route_reports`. It refuses any place in a client's directory that the tool would
 * write to. */
bool check_places(const ToolCommand *command, Error *error);
/* Gives the report's files that are new or changed since `route_reports`. */
Words fresh_report_files(Arena *arena, const ExpectedReport *report);
/* Gives the report's files that this run made but left empty. */
Words empty_report_files(Arena *arena, const ExpectedReport *report);
/* Gives the tool's working files, which it would have removed if it had finished. */
Words fresh_leftovers(Arena *arena, const ExpectedReport *report);
