/* Did the tool do its job? */
#include "base/path.h"
#include "judge/exit_codes.h"
#include "judge/hearing.h"

static const char *last_words(const Hearing *hearing)
{
    const char *line = hearing->tool_log.telling_line;
    return *line ? text_format(hearing->arena, "; its log says: %s", line) : "";
}

static void check_report(Hearing *hearing, const ExpectedReport *report)
{
    Arena *arena = hearing->arena;
    const char *tool = hearing->tool->name;
    Words files = fresh_report_files(arena, report);
    if (!files.count)
        add_check(hearing, "tool-report", CAUSE_MISSING_REPORT, "%s left no %sreport at %s%s", tool,
                  report->old_files.count ? "new " : "", report->given, last_words(hearing));
    else if (hearing->observation->tool_killed ||
             (hearing->tool->says_when_done && !hearing->tool_log.done))
        add_check(hearing, "tool-report", CAUSE_MISSING_REPORT,
                  "%s did not get to its end, so %s may be cut short", tool,
                  path_name(files.items[0]));
    else
        add_check(hearing, "tool-report", CAUSE_OK, "%s wrote %s", tool, path_name(files.items[0]));
    words_extend(arena, &hearing->verdict.tool_reports, files);
    if (files.count == 1 && ends_with(files.items[0], ".qdstrm"))
        add_warning(hearing, "%s left only a raw capture; QdstrmImporter turns it into a report",
                    tool);
}

/* A status of 0 proves nothing, but another says that the tool failed or found something. */
static void check_tool_status(Hearing *hearing)
{
    const Observation *observation = hearing->observation;
    const ToolPlan *tool = hearing->tool;
    bool cut_short =
        observation->ending != ENDED_BY_ITSELF && observation->ending != ENDED_AT_STOP_POINT;
    if (!observation->tool_exit.known || observation->app_signalled || cut_short ||
        (tool->known && tool->known->status == STATUS_MEANINGLESS))
        return;
    int status = observation->tool_exit.status;
    add_check(hearing, "tool-status", status ? CAUSE_TOOL_FAILED : CAUSE_OK, "%s %s%s", tool->name,
              wait_status_text(hearing->arena, status), status ? last_words(hearing) : "");
}

void check_tool(Hearing *hearing)
{
    const ToolPlan *tool = hearing->tool;
    if (!tool)
        return;
    FOR_EACH (report, tool->reports)
        check_report(hearing, report);
    check_tool_status(hearing);
    if (!tool->known)
        add_warning(hearing, "%s is not a known tool, so no report of it was checked", tool->name);
    if (tool->known && tool->known->hang_advice && hearing->observation->diagnosis)
        add_warning(hearing, "%s", tool->known->hang_advice);
    if (hearing->tool_log.finding_line)
        add_warning(hearing, "%s found errors in the app: %s", tool->name,
                    hearing->tool_log.finding_line);
    if (hearing->observation->launches > 1)
        add_warning(hearing,
                    "%s launched the app %u times in one slot; later passes found the first one's "
                    "results and may have skipped the work",
                    tool->name, hearing->observation->launches);
}
