#include "judge/tool_log.h"

#include "base/lines.h"

#include <string.h>

/* Only the end is read. A trace can run to gigabytes, and what we look for is written when the app
 * ends. */
enum { TAIL_BYTES = 1 << 20 };

static void scan_tail(Arena *arena, const KnownTool *known, const char *path, ToolLog *log)
{
    SCOPED_LINES(lines, path, file_tail_offset(path, TAIL_BYTES));
    FOR_EACH_LINE (line, lines) {
        if (!log->crash_line && matches_any(known->crash_lines, line))
            log->crash_line = text_trim(arena, line);
        if (!log->finding_line && matches_any(known->finding_lines, line))
            log->finding_line = text_trim(arena, line);
        log->done |= matches_any(known->done_lines, line);
        log->clean_exit |= matches_any(known->clean_exit_lines, line);
    }
}

static const char *reason_line(Arena *arena, const char *path)
{
    Buffer tail = file_part(arena, path, file_tail_offset(path, 2000), 2000);
    FOR_EACH (line, text_split(arena, tail.items, "\r\n"))
        if (strcasestr(*line, "error") && strlen(*line) < 300)
            return text_trim(arena, *line);
    return file_last_line(arena, path);
}

ToolLog tool_log_read(Arena *arena, const ToolPlan *tool)
{
    const KnownTool *known = tool ? tool->known : NULL;
    ToolLog log = {.reason_line = tool ? reason_line(arena, tool->log) : ""};
    if (!known || (!known->crash_lines && !known->finding_lines && !known->done_lines))
        return log;
    scan_tail(arena, known, tool->log, &log);
    FOR_EACH (report, tool->reports)
        FOR_EACH (path, fresh_report_files(arena, report))
            scan_tail(arena, known, *path, &log);
    return log;
}
