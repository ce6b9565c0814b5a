#include "judge/tool_log.h"

#include "base/lines.h"
#include "inspect/reason.h"

#include <string.h>

/* Only the end is read. A trace can run to gigabytes, and what we look for is written when the app
 * ends. */
enum { TAIL_BYTES = 1 << 20, QUOTED_BYTES = 300 };

/* Tools close with words like these, whatever went wrong. */
static const char closing_parts[] =
    "or more information|or more details|Thank you|Thanks for|Have a nice|Please see the|"
    "Please report|Report bugs|--help'|for a list of";

static bool is_routine(const KnownTool *known, const char *line)
{
    SCOPED_ARENA(scratch);
    Words parts = text_split(&scratch, known->routine_parts ? known->routine_parts : "", "|");
    return is_harmless_line(line, (KnownLines){.harmless = parts});
}

/* Of the last errors in a row the first is kept, since the others follow from it. */
static void scan_tail(Arena *arena, const KnownTool *known, const char *path, ToolLog *log)
{
    bool follows_error = false;
    SCOPED_LINES(lines, path, file_tail_offset(path, TAIL_BYTES));
    FOR_EACH_LINE (line, lines) {
        if (!log->crash_line && matches_any(known->crash_lines, line))
            log->crash_line = text_trim(arena, line);
        if (!log->finding_line && matches_any(known->finding_lines, line))
            log->finding_line = text_trim(arena, line);
        log->done |= matches_any(known->done_lines, line);
        log->clean_exit |= matches_any(known->clean_exit_lines, line);
        bool is_error = matches_any(known->error_lines, line);
        if (is_error && !follows_error && !is_routine(known, line)) {
            log->error_line = text_trim(arena, text_format(arena, "%.*s", QUOTED_BYTES, line));
            follows_error = true;
        }
        follows_error &= is_error;
    }
}

static void find_refusal(const KnownTool *known, const char *path, ToolLog *log)
{
    SCOPED_LINES(lines, path, file_tail_offset(path, TAIL_BYTES));
    FOR_EACH_LINE (line, lines) {
        log->refusal = log->refusal ? log->refusal : refusal_in(line);
        log->says_empty |= matches_any(known->empty_lines, line);
    }
}

static void find_reason(Arena *arena, const ToolPlan *tool, ToolLog *log)
{
    Words routine = text_split(arena, closing_parts, "|");
    if (tool->known && tool->known->routine_parts)
        words_extend(arena, &routine, text_split(arena, tool->known->routine_parts, "|"));
    Reason reason = log->error_line
                        ? (Reason){.text = log->error_line, .is_complaint = true}
                        : reason_in_log(arena, tool->log, 0, (KnownLines){.harmless = routine});
    log->reason_line = reason.text;
    log->reason_is_complaint = reason.is_complaint;
}

ToolLog tool_log_read(Arena *arena, const ToolPlan *tool)
{
    ToolLog log = {.reason_line = ""};
    if (!tool)
        return log;
    const KnownTool *known = tool->known;
    bool has_patterns = known && (known->crash_lines || known->finding_lines || known->done_lines ||
                                  known->error_lines);
    if (has_patterns)
        scan_tail(arena, known, tool->log, &log);
    find_reason(arena, tool, &log);
    if (!known)
        return log;
    find_refusal(known, tool->log, &log);
    FOR_EACH (file, tool->logs) {
        FOR_EACH (path, fresh_report_files(arena, file)) {
            scan_tail(arena, known, *path, &log);
            find_refusal(known, *path, &log);
        }
    }
    if (!has_patterns)
        return log;
    FOR_EACH (report, tool->reports)
        FOR_EACH (path, fresh_report_files(arena, report))
            scan_tail(arena, known, *path, &log);
    return log;
}
