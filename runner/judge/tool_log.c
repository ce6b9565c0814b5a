#include "judge/tool_log.h"

#include "base/lines.h"

#include <string.h>

/* Only the end is read. A trace can run to gigabytes, and what we look for is written when the app
 * ends. */
enum { TAIL_BYTES = 1 << 20 };

typedef struct {
    Arena *arena;
    const KnownTool *known;
    ToolLog log;
} Scan;

static void visit(void *context, const char *line)
{
    Scan *scan = context;
    if (!scan->log.crash_line && matches_any(scan->known->crash_lines, line))
        scan->log.crash_line = text_trim(scan->arena, line);
    if (!scan->log.finding_line && matches_any(scan->known->finding_lines, line))
        scan->log.finding_line = text_trim(scan->arena, line);
    scan->log.done |= matches_any(scan->known->done_lines, line);
    scan->log.clean_exit |= matches_any(scan->known->clean_exit_lines, line);
}

static void scan_tail(Scan *scan, const char *path)
{
    int64_t size = file_stamp(path).size;
    for_each_line(path, size > TAIL_BYTES ? size - TAIL_BYTES : 0, visit, scan);
}

static const char *reason_line(Arena *arena, const char *path)
{
    int64_t size = file_stamp(path).size;
    Words lines = text_split(
        arena, file_part(arena, path, size > 2000 ? size - 2000 : 0, 2000).items, "\r\n");
    FOR_EACH (line, lines)
        if (strcasestr(*line, "error") && strlen(*line) < 300)
            return text_trim(arena, *line);
    return file_last_line(arena, path);
}

ToolLog tool_log_read(Arena *arena, const ToolPlan *tool)
{
    const KnownTool *known = tool ? tool->known : NULL;
    Scan scan = {arena, known, {.reason_line = tool ? reason_line(arena, tool->log) : ""}};
    if (!known || (!known->crash_lines && !known->finding_lines && !known->done_lines))
        return scan.log;
    scan_tail(&scan, tool->log);
    FOR_EACH (report, tool->reports) {
        FOR_EACH (path, fresh_report_files(arena, report))
            scan_tail(&scan, *path);
    }
    return scan.log;
}
