#include "tool/report_file.h"

#include "base/file.h"
#include "base/path.h"

#include <string.h>

enum { END_BYTES = 64 << 10 };

/* These files are never text, although a small one may happen to hold no NUL byte. */
static const char packed_names[] = "*.gz|*.zst|*.pftrace|*.ncu-rep*";

static Words trimmed_lines(Arena *arena, const char *text)
{
    Words all = text_split(arena, text, "\r\n"), lines = {0};
    FOR_EACH (line, all) {
        const char *trimmed = text_trim(arena, *line);
        if (*trimmed)
            words_add(arena, &lines, trimmed);
    }
    return lines;
}

static Words without_headings(Arena *arena, const KnownTool *known, Words lines)
{
    Words rest = {0};
    FOR_EACH (line, lines)
        if (!matches_any(known->heading_lines, *line))
            words_add(arena, &rest, *line);
    return rest;
}

/* A quote that is never closed leaves the last field uncounted. */
static size_t field_count(const char *line)
{
    size_t count = 0;
    bool is_quoted = false;
    for (; *line; line++) {
        is_quoted ^= *line == '"';
        count += *line == ',' && !is_quoted;
    }
    return count + !is_quoted;
}

static bool has_no_size(const KnownTool *known, Buffer head)
{
    uint64_t size = 0;
    if (!known->magic || !starts_with(head.items, known->magic))
        return false;
    if (head.count >= known->size_offset + sizeof size)
        memcpy(&size, head.items + known->size_offset, sizeof size);
    return !size;
}

static ReportState state_of_text(const KnownTool *known, const ToolOutput *output, const char *path,
                                 Buffer head)
{
    SCOPED_ARENA(scratch);
    int64_t size = file_stamp(path).size;
    Buffer tail = size > END_BYTES ? file_part(&scratch, path, size - END_BYTES, END_BYTES) : head;
    Words last_lines = trimmed_lines(&scratch, tail.items);
    const char *last = last_lines.count ? last_lines.items[last_lines.count - 1] : "";
    if (ends_with(path, ".json") && matches_any("{*|\\[*", head.items))
        return matches_any("*}|*]", last) ? REPORT_WHOLE : REPORT_CUT_SHORT;
    if (output->last_lines)
        return matches_any(output->last_lines, last) ? REPORT_WHOLE : REPORT_CUT_SHORT;

    Words rows = without_headings(&scratch, known, trimmed_lines(&scratch, head.items));
    size_t columns =
        rows.count && matches_any(known->tables, path) ? field_count(rows.items[0]) : 0;
    if (size <= END_BYTES && rows.count <= (columns > 1))
        return REPORT_ONLY_HEADINGS;
    if (!tail.count || tail.items[tail.count - 1] == '\n')
        return REPORT_WHOLE;
    return field_count(last) < columns ? REPORT_CUT_SHORT : REPORT_LAST_LINE_OPEN;
}

ReportState report_file_state(const KnownTool *known, const ToolOutput *output, const char *path)
{
    SCOPED_ARENA(scratch);
    if (matches_any(known->side_files, path_name(path)))
        return REPORT_SIDE_FILE;
    Buffer head = file_part(&scratch, path, 0, END_BYTES);
    if (has_no_size(known, head))
        return REPORT_CUT_SHORT;
    bool is_text =
        head.count && strlen(head.items) == head.count && !matches_any(packed_names, path);
    return is_text ? state_of_text(known, output, path, head) : REPORT_WHOLE;
}
