/* Checks that the tool ended well and wrote a whole report. */
#include "base/path.h"
#include "judge/exit_codes.h"
#include "judge/tool_blame.h"
#include "tool/report_file.h"

static const char *log_quote(const Assessment *assessment)
{
    const ToolLog *log = &assessment->tool_log;
    const char *line = log->error_line ? log->error_line : log->reason_line;
    bool is_reason = log->error_line || log->reason_is_complaint;
    return *line ? text_format(assessment->arena, "; its log %s: %s",
                               is_reason ? "says" : "ends with", line)
                 : "";
}

/* Gives the name of a file that is cut short, or NULL. */
static const char *inspect_files(Assessment *assessment, const ExpectedReport *report, Words files)
{
    const char *tool = assessment->tool->name, *cut = NULL, *bare = NULL, *open = NULL;
    size_t with_data = 0;
    FOR_EACH (file, files) {
        ReportState state = report_file_state(assessment->tool->known, report->output, *file);
        with_data += state != REPORT_ONLY_HEADINGS && state != REPORT_SIDE_FILE;
        cut = state == REPORT_CUT_SHORT ? path_name(*file) : cut;
        bare = state == REPORT_ONLY_HEADINGS ? path_name(*file) : bare;
        open = state == REPORT_LAST_LINE_OPEN ? path_name(*file) : open;
    }
    assessment->report_has_only_headings |= files.count && !with_data;
    if (bare && with_data)
        add_warning(assessment,
                    "%s's %s holds only a heading; check that the tool's options fit this app",
                    tool, bare);
    if (open && !cut)
        add_warning(
            assessment,
            "the last line of %s's %s has no end, so it may be cut short; do not rely on that line",
            tool, open);
    return cut;
}

static void check_report(Assessment *assessment, const ExpectedReport *report)
{
    Arena *arena = assessment->arena;
    const char *tool = assessment->tool->name;
    Words files = fresh_report_files(arena, report);
    Words leftovers = fresh_leftovers(arena, report);
    const char *cut = inspect_files(assessment, report, files);
    Words empty = empty_report_files(arena, report);
    if (!files.count && empty.count)
        add_check(assessment, "tool-report", CAUSE_MISSING_REPORT, "%s's report %s is empty%s",
                  tool, empty.items[0], log_quote(assessment));
    else if (!files.count)
        add_check(assessment, "tool-report", CAUSE_MISSING_REPORT, "%s left no %sreport at %s%s",
                  tool, report->old_files.count ? "new " : "", report->path, log_quote(assessment));
    else if (assessment->start->tool_killed ||
             (assessment->tool->says_when_done && !assessment->tool_log.done))
        add_check(assessment, "tool-report", CAUSE_MISSING_REPORT,
                  "%s did not get to its end, so %s may be cut short", tool,
                  path_name(files.items[0]));
    else if (leftovers.count)
        add_check(assessment, "tool-report", CAUSE_MISSING_REPORT,
                  "%s did not get to its end, so its report is cut short: it left %s", tool,
                  leftovers.items[0]);
    else if (cut)
        add_check(assessment, "tool-report", CAUSE_MISSING_REPORT, "%s's report %s is cut short",
                  tool, cut);
    else
        add_check(assessment, "tool-report", CAUSE_OK, "%s wrote %s", tool,
                  path_name(files.items[0]));
    words_extend(arena, &assessment->verdict.tool_reports, files);
}

/* A tool's status of 0 proves nothing, but any other says that it failed or found something. */
static void check_tool_status(Assessment *assessment)
{
    const AppStart *start = assessment->start;
    const ToolPlan *tool = assessment->tool;
    bool cut_short = start->ending != ENDED_BY_ITSELF && start->ending != ENDED_AT_STOP_POINT;
    if (!start->tool_exit.known || start->app_signalled || cut_short ||
        (tool->known && tool->known->status == STATUS_MEANINGLESS))
        return;
    int status = start->tool_exit.status;
    const char *finding =
        assessment->tool_log.error_line ? NULL : assessment->tool_log.finding_line;
    /* A tool may put its status for findings only in the place of 0, which is not a core's. */
    bool has_failed = status && (!is_good_exit(assessment->protocol, status) ||
                                 (assessment->tool_log.finding_line && tool->finding_status));
    add_check(assessment, "tool-status", has_failed ? CAUSE_TOOL_FAILED : CAUSE_OK, "%s %s%s",
              tool->name, wait_status_text(assessment->arena, status),
              !has_failed ? ""
              : finding
                  ? text_format(assessment->arena, "; it found errors in the app: %s", finding)
                  : log_quote(assessment));
}

/* An app that finds an earlier pass's results or checkpoint may skip its work and exit with status
 * 0, so each pass needs a fresh slot. */
static void check_passes(Assessment *assessment)
{
    const AppStart *start = assessment->start;
    const char *tool = assessment->tool->name;
    unsigned launches = start->launches.count;
    if (launches <= 1 && !assessment->tool->repeats)
        return;
    if (start->launches.pass_was_unfinished)
        add_check(assessment, "passes", CAUSE_NO_FINISH_FILE,
                  "the app ended without calling boinc_finish in one of %s's earlier passes", tool);
    else if (launches > 1 && start->launches.fresh_slots == launches - 1)
        add_check(assessment, "passes", CAUSE_OK,
                  "%s launched the app %u times, each in a fresh slot", tool, launches);
    else
        add_unknown_check(assessment, "passes", true,
                          "%s launched the app more than once in one slot, where a later "
                          "pass finds the first one's results and may skip the work; "
                          "make one run for each pass",
                          tool);
    if (launches > 1 && start->launches.fresh_slots)
        add_note(assessment,
                 "%s launched the app %u times; the result is the last pass's, and what the others "
                 "left is in %s/pass-N",
                 tool, launches, assessment->tool->directory);
}

/* A tool may also die of the app's signal on purpose, to pass it on. */
static bool blame_crashed_tool(Assessment *assessment)
{
    const AppStart *start = assessment->start;
    Exit ended = start->tool_exit;
    FOR_EACH (check, assessment->verdict.checks)
        if (check->cause != CAUSE_OK)
            return false;
    if (!ended.known || !WIFSIGNALED(ended.status) || !is_crash_signal(WTERMSIG(ended.status)) ||
        start->tool_signalled)
        return false;
    add_earlier_event(assessment, EVENT_TOOL, NULL,
                      "the app ended well, but then %s itself crashed and %s",
                      assessment->tool->name, wait_status_text(assessment->arena, ended.status));
    return true;
}

void check_tool(Assessment *assessment)
{
    const ToolPlan *tool = assessment->tool;
    if (!tool)
        return;
    assessment->tool_crashed = blame_crashed_tool(assessment);
    FOR_EACH (report, tool->reports)
        check_report(assessment, report);
    check_tool_status(assessment);
    if (!tool->known)
        add_caveat(assessment,
                   "%s is not a known tool, so check for yourself that it wrote its report",
                   tool->name);
    if (tool->known && tool->known->hang_advice && !tool->blocks_quit &&
        assessment->start->limit.diagnosis)
        add_warning(assessment, "%s", tool->known->hang_advice);
    if (assessment->tool_log.finding_line)
        add_warning(assessment,
                    "%s found errors in the app; send its report to the app's authors: %s",
                    tool->name, assessment->tool_log.finding_line);
    blame_findings(assessment);
    check_passes(assessment);
}
