#include "judge/tool_blame.h"

#include <sys/wait.h>

const Check *failure_of_app(const Assessment *assessment)
{
    const Check *first = NULL;
    FOR_EACH (check, assessment->verdict.checks)
        if (check->cause >= CAUSE_HANG && check->cause <= CAUSE_NO_FINISH_FILE &&
            (!first || check->cause < first->cause))
            first = check;
    return first;
}

/* An app that fails beside a tool that records nothing may well have a fault of its own. */
bool blame_refusal(Assessment *assessment)
{
    const Refusal *refusal = assessment->tool_log.refusal;
    if (!refusal ||
        (!refusal->ends_app && assessment->start->launches.count && failure_of_app(assessment)))
        return false;
    add_earlier_event(assessment, EVENT_TOOL, refusal->remedy, "%s %s", assessment->tool->name,
                      refusal->problem);
    return true;
}

void blame_findings(Assessment *assessment)
{
    const ToolPlan *tool = assessment->tool;
    const Check *failure = failure_of_app(assessment);
    const AppStart *start = assessment->start;
    Exit ended = start->app_exit.known ? start->app_exit : start->tool_exit;
    long status = 0;
    if (assessment->tool_log.finding_line && failure && failure->cause == CAUSE_EXIT_STATUS &&
        tool->finding_status && parse_integer(tool->finding_status, &status) && ended.known &&
        WIFEXITED(ended.status) && WEXITSTATUS(ended.status) == status)
        add_earlier_event(assessment, EVENT_TOOL, "send the tool's report to the app's authors",
                          "%s found errors in the app, and so changed its status to %ld: %s",
                          tool->name, status, assessment->tool_log.finding_line);
}
