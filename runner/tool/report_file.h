/* Tells from its two ends whether one file of a known tool's report is whole. */
#pragma once

#include "tool/known.h"

typedef enum {
    REPORT_WHOLE, /* Nothing shows otherwise. */
    REPORT_SIDE_FILE,
    REPORT_ONLY_HEADINGS,
    REPORT_LAST_LINE_OPEN, /* It has no line end, but nothing else shows a cut. */
    REPORT_CUT_SHORT
} ReportState;

ReportState report_file_state(const KnownTool *known, const ToolOutput *output, const char *path);
