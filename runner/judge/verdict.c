#include "judge/verdict.h"

#include "base/clock.h"
#include "judge/assessment.h"
#include "judge/drivers.h"
#include "judge/wrapper.h"
#include "task/profile.h"

#include <ctype.h>

static const char *sentence(Arena *arena, const char *text)
{
    char *result = text_format(arena, "%s%s", text, ends_with(text, ".") ? "" : ".");
    /* Any other first word may be the name of a tool, which must keep its own case. */
    if (matches_any("the *|this *|nothing *|a *|hang *|time-out *", result))
        result[0] = (char)toupper(result[0]);
    return result;
}

static void warn_of_log_errors(Assessment *assessment)
{
    const LineTally *errors = &assessment->log.errors, *harmless = &assessment->log.harmless_errors;
    if (errors->count)
        add_warning(assessment, "stderr.txt has %zu line%s with \"error\", starting with: %s",
                    errors->count, plural(errors->count), errors->first);
    if (harmless->count)
        add_warning(assessment,
                    "stderr.txt has %zu error line%s known to be harmless for this app: %s",
                    harmless->count, plural(harmless->count), harmless->first);
}

static void gather_warnings(Assessment *assessment)
{
    const Task *task = assessment->slot->task;
    Words *warnings = &assessment->verdict.warnings;
    if (task->profile && task->profile->stand_in)
        add_warning(assessment, "this is a stand-in app, not a project's own");
    words_extend(assessment->arena, warnings, task->warnings);
    if (assessment->tool)
        words_extend(assessment->arena, warnings, assessment->tool->warnings);
    words_extend(assessment->arena, warnings, assessment->observation->warnings);
    if (assessment->start->limit.diagnosis)
        words_extend(assessment->arena, warnings,
                     assessment->start->limit.diagnosis->snapshot.notes);
    warn_of_log_errors(assessment);
}

static void make_checks(Assessment *assessment)
{
    Ending ending = assessment->start->ending;
    bool started = check_started(assessment);
    check_limits(assessment);
    if (!started)
        return;
    /* If we ended the app at a limit, it is no news that it did not finish, so that is not
     * checked. */
    if (ending == ENDED_BY_ITSELF || ending == ENDED_UNWATCHED || ending == ENDED_AT_STOP_POINT) {
        check_initialised(assessment);
        check_end(assessment);
    }
    if (ending == ENDED_BY_ITSELF || ending == ENDED_UNWATCHED)
        check_outputs(assessment);
    check_links(assessment);
    warn_of_checkpoints(assessment);
    check_tool(assessment);
    check_wrapper(assessment);
}

static const char *pass_summary(const Assessment *assessment)
{
    Arena *arena = assessment->arena;
    const AppStart *start = assessment->start;
    const char *name = assessment->slot->task->name,
               *time = duration_text(arena, assessment->observation->time.wall);
    const char *under =
        assessment->tool ? text_format(arena, " under %s", assessment->tool->name) : "";
    if (start->ending == ENDED_UNWATCHED)
        return text_format(arena, "Task %s finished, going by the files that it left.", name);
    if (start->ending == ENDED_AT_STOP_POINT)
        return text_format(
            arena, "Task %s ran%s for %s and was stopped early, as asked, so it has no result.",
            name, under, time);
    return text_format(arena, "Task %s ran to its end%s in %s.", name, under, time);
}

void decide_by_checks(Assessment *assessment)
{
    const Check *decisive = NULL;
    FOR_EACH (check, assessment->verdict.checks)
        if (check->cause != CAUSE_OK && (!decisive || check->cause < decisive->cause))
            decisive = check;
    if (!decisive)
        return;
    assessment->verdict.cause = decisive->cause;
    assessment->verdict.summary = sentence(assessment->arena, decisive->detail);
}

const Verdict *judge(Arena *arena, const Slot *slot, const ToolPlan *tool,
                     const Observation *observation)
{
    Assessment assessment = {.arena = arena,
                             .slot = slot,
                             .tool = tool,
                             .observation = observation,
                             .protocol = observation->protocol,
                             .start = last_start(observation),
                             .log = app_log_read(arena, slot),
                             .tool_log = tool_log_read(arena, tool)};
    gather_warnings(&assessment);
    assess_gpu_use(&assessment);
    make_checks(&assessment);
    assess_drivers(&assessment);
    explain_empty_report(&assessment);

    assessment.verdict.cause =
        last_start(observation)->ending == ENDED_AT_STOP_POINT ? CAUSE_STOPPED_EARLY : CAUSE_OK;
    assessment.verdict.summary = pass_summary(&assessment);
    decide_by_checks(&assessment);
    VerdictKind kind = cause_verdict(assessment.verdict.cause);
    if (assessment.event.text && (kind == VERDICT_FAIL || kind == VERDICT_HANG)) {
        assessment.verdict.summary = text_format(
            arena, "%s %s", sentence(arena, assessment.event.text), assessment.verdict.summary);
        assessment.verdict.next_step = assessment.event.next_step;
    }
    return ARENA_COPY(arena, assessment.verdict);
}

const Verdict *verdict_of_error(Arena *arena, const Error *error)
{
    Verdict verdict = {.cause = error->cause, .summary = text_copy(arena, error->text)};
    return ARENA_COPY(arena, verdict);
}

const Verdict *verdict_without_report(Arena *arena, Cause cause, const char *summary)
{
    Verdict verdict = {.cause = cause, .summary = summary};
    words_add(arena, &verdict.warnings, "its report.json cannot be read");
    return ARENA_COPY(arena, verdict);
}
