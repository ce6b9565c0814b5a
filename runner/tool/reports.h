/* Where a tool's reports go, and whether this run wrote them. */
#pragma once

#include "base/file.h"
#include "tool/command.h"

typedef struct {
    const char *path;
    FileStamp stamp;
} OldFile;

typedef struct {
    const char *given; /* the path as the tool was given it */
    Words patterns;
    bool may_be_empty;
    LIST(OldFile) old_files;
} ExpectedReport;

typedef LIST(ExpectedReport) ExpectedReports;

/* Gives each output of a known tool an absolute path, since the tool starts in the slot: the
 * user's own path, from where they typed it, or else one in `tool_directory`. */
ExpectedReports route_reports(Arena *arena, ToolCommand *command, const char *tool_directory,
                              Words *warnings);
/* The report's files that are new or changed since `route_reports`. */
Words fresh_report_files(Arena *arena, const ExpectedReport *report);
