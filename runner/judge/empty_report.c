/* Explains why the tool's report is missing, or holds no GPU work. */
#include "base/file.h"
#include "base/lines.h"
#include "base/path.h"
#include "judge/tool_blame.h"

#include <string.h>

typedef struct {
    const Assessment *assessment;
    const char *misplaced_report;
} Search;

static void note_misplaced_report(Search *search, const char *path)
{
    const ToolPlan *tool = search->assessment->tool;
    if (!search->misplaced_report && matches_any(tool->known->report_names, path_name(path)) &&
        file_stamp(path).modified_ns >= file_stamp(search->assessment->slot->program).modified_ns &&
        !words_contain(search->assessment->verdict.tool_reports, path) && is_file(path) &&
        file_stamp(path).size)
        search->misplaced_report = text_copy(search->assessment->arena, path);
}

static Search search_tool_files(const Assessment *assessment)
{
    SCOPED_ARENA(scratch);
    Search search = {.assessment = assessment};
    SCOPED_LINES(lines, assessment->tool->log, file_tail_offset(assessment->tool->log, 1 << 20));
    FOR_EACH_LINE (line, lines)
        if (strchr(line, '/'))
            note_misplaced_report(&search, text_trim(&scratch, strchr(line, '/')));
    const char *const places[] = {assessment->slot->data_directory, assessment->tool->directory};
    FOR_EACH_ROW (place, places) {
        FOR_EACH (name, tree_names(&scratch, *place))
            note_misplaced_report(&search, path_join(&scratch, *place, *name));
    }
    return search;
}

static bool traces_other_api(const Assessment *assessment)
{
    const char *api = assessment->verdict.gpu.api, *traced = assessment->tool->traces;
    return traced && api && !matches_any(traced, api);
}

static EmptyReport reason_of_gpu_tool(const Assessment *assessment)
{
    Arena *arena = assessment->arena;
    const GpuAnswer *gpu = &assessment->verdict.gpu;
    const Check *failure = failure_of_app(assessment);
    if (traces_other_api(assessment))
        return (EmptyReport){"other-api",
                             text_format(arena, "the app uses %s, which %s does not trace%s",
                                         api_title(gpu->api), assessment->tool->name,
                                         *assessment->tool->traces ? "" : " with these options"),
                             true};
    if (gpu->used == YES && !assessment->tool_log.says_empty &&
        (failure || assessment->start->app_signalled || assessment->report_has_only_headings ||
         assessment->observation->later.report_holds_work == NO))
        return (EmptyReport){"not-flushed",
                             "the app did GPU work, but ended without the exit handlers in which a "
                             "profiler writes it down",
                             true};
    if (failure)
        return (EmptyReport){"died-early",
                             text_format(arena, "the app ended early: %s", failure->detail),
                             gpu->used != NO};
    if (gpu->used == NO)
        return (EmptyReport){"no-kernels",
                             text_format(arena, "the app launched no kernel: %s", gpu->evidence),
                             false};
    if (assessment->tool_log.says_empty)
        return (EmptyReport){"no-kernels",
                             "the app launched no kernel, or none that the tool's options select",
                             true};
    return (EmptyReport){"unknown",
                         "the app may have launched no kernel, or ended without flushing", true};
}

static EmptyReport reason_of(const Assessment *assessment, Search search, bool missing)
{
    Arena *arena = assessment->arena;
    const Check *failure = failure_of_app(assessment);
    const Refusal *refusal = assessment->tool_log.refusal;
    if (refusal)
        return (EmptyReport){refusal->reason,
                             text_format(arena, "%s %s; %s", assessment->tool->name,
                                         refusal->problem, refusal->remedy),
                             false};
    if (assessment->tool_crashed)
        return (EmptyReport){"unknown", "the tool crashed", false};
    if (!assessment->start->launches.count)
        return (EmptyReport){"not-started", "the app never started", false};
    if (missing && search.misplaced_report)
        return (EmptyReport){"elsewhere",
                             text_format(arena, "it went to %s", search.misplaced_report), false};
    if (assessment->tool->traces)
        return reason_of_gpu_tool(assessment);
    if (failure)
        return (EmptyReport){"died-early",
                             text_format(arena, "the app ended early: %s", failure->detail), false};
    return (EmptyReport){"unknown", "nothing shows why; see the tool's log", false};
}

static bool left_empty_file(const ToolPlan *tool)
{
    SCOPED_ARENA(scratch);
    size_t count = 0;
    FOR_EACH (report, tool->reports)
        count += empty_report_files(&scratch, report).count;
    return count;
}

void explain_empty_report(Assessment *assessment)
{
    const ToolPlan *tool = assessment->tool;
    const Observation *observation = assessment->observation;
    if (!tool || !tool->known || !tool->reports.count ||
        assessment->start->ending == ENDED_BY_INTERRUPT)
        return;
    bool missing = !assessment->verdict.tool_reports.count;
    Search search = search_tool_files(assessment);
    bool without_work = tool->traces && observation->later.report_holds_work != YES &&
                        (observation->later.report_holds_work == NO ||
                         assessment->verdict.gpu.used == NO || traces_other_api(assessment) ||
                         assessment->tool_log.says_empty || assessment->report_has_only_headings);
    if (!missing && !without_work && !assessment->report_has_only_headings)
        return;
    EmptyReport reason = reason_of(assessment, search, missing);
    assessment->verdict.empty_report = reason;
    const char *state = missing        ? (left_empty_file(tool) ? "is empty" : "is missing")
                        : without_work ? "holds no GPU work"
                                       : "holds only a heading";
    /* A warning would then only repeat the summary. */
    bool is_told = (missing && blame_refusal(assessment)) ||
                   matches_any("not-started|died-early", reason.reason);
    words_format(assessment->arena,
                 is_told ? &assessment->verdict.notes : &assessment->verdict.warnings,
                 "%s's report %s: %s", tool->name, state, reason.explanation);
}
