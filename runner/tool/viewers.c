#include "tool/viewers.h"

#include "base/escape.h"
#include "base/path.h"
#include "tool/report_file.h"

static const ToolViewer by_kind_of_file[] = {
    {"*.csv", SPREADSHEET},
    {"*.json|*.pftrace", "To see its timeline, load {file} at https://ui.perfetto.dev"},
    {"*.db", "To read it: sqlite3 {file}"},
    {"*.otf2", "To read it: otf2-print {file}"},
    {"*", AS_TEXT},
};

static const ToolViewer *viewer_for(const ToolViewer *viewers, size_t count, const char *path)
{
    for (size_t i = 0; i < count; i++)
        if (matches_any(viewers[i].files, path))
            return &viewers[i];
    return NULL;
}

/* Gives NULL for a file that is not worth opening by itself. */
static const char *sentence_for(const KnownTool *tool, const ToolOutput *output, const char *path)
{
    ReportState state = report_file_state(tool, output, path);
    if (state == REPORT_SIDE_FILE || state == REPORT_ONLY_HEADINGS || !file_stamp(path).size)
        return NULL;
    if (output->viewer)
        return output->viewer;
    const ToolViewer *own = viewer_for(tool->viewers, COUNT_OF(tool->viewers), path);
    return (own ? own : viewer_for(by_kind_of_file, COUNT_OF(by_kind_of_file), path))->sentence;
}

/* The sentence is split first, so that braces in a path are never taken for a placeholder. */
static const char *filled_in(Arena *arena, const char *sentence, const ToolPlan *plan,
                             const ExpectedReport *report, const char *path)
{
    bool is_on_path = text_equal(path_of_command(arena, plan->name), plan->program);
    const struct {
        const char *name, *value;
    } placeholders[] = {{"program", is_on_path ? plan->name : plan->program},
                        {"file", path},
                        {"directory", path_directory(arena, path)},
                        {"given", report->given}};
    Words parts = text_split(arena, sentence, "{}");
    FOR_EACH (part, parts)
        FOR_EACH_ROW (placeholder, placeholders)
            if (text_equal(*part, placeholder->name)) {
                *part = shell_quote(arena, placeholder->value);
                break;
            }
    return words_join(arena, parts, "");
}

Words how_to_open_reports(Arena *arena, const ToolPlan *plan)
{
    Words lines = {0};
    if (!plan)
        return lines;
    FOR_EACH (report, plan->reports) {
        Words said = {0}; /* One example is enough for files of one kind. */
        FOR_EACH (path, fresh_report_files(arena, report)) {
            const char *sentence = sentence_for(plan->known, report->output, *path);
            if (!sentence || words_contain(said, sentence))
                continue;
            words_add(arena, &said, sentence);
            words_add(arena, &lines, filled_in(arena, sentence, plan, report, *path));
        }
    }
    return lines;
}
