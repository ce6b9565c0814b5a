#include "judge/verdict.h"

#include "base/clock.h"
#include "judge/assessment.h"
#include "judge/disturbances.h"
#include "judge/drivers.h"
#include "judge/payload.h"
#include "judge/sporadic.h"
#include "judge/uploads.h"
#include "judge/wrapper.h"
#include "task/profile.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const char *sentence(Arena *arena, const char *text)
{
    char *result = text_format(arena, "%s%s", text, matches_any("*[.!?]", text) ? "" : ".");
    /* Any other first word may be the name of a tool, which must keep its own case. */
    if (matches_any("the *|this *|nothing *|a *|hang *|time-out *", result))
        result[0] = (char)toupper(result[0]);
    return result;
}

static void warn_of_log_errors(Assessment *assessment)
{
    const LineTally *errors = &assessment->log.errors, *harmless = &assessment->log.harmless_errors;
    const char *log = assessment->slot->task->layout->log_file;
    if (errors->count)
        add_caveat(assessment, "%s has %zu line%s with \"error\", starting with: %s", log,
                   errors->count, plural(errors->count), errors->first);
    if (harmless->count)
        add_note(assessment, "%s has %zu error line%s known to be harmless for this app: %s", log,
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
    words_extend(assessment->arena, &assessment->caveats, assessment->observation->stalls);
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
    check_payload(assessment);
    /* If we ended the app at a limit, it is no news that it did not finish, so that is not
     * checked. */
    if (ending == ENDED_BY_ITSELF || ending == ENDED_UNWATCHED || ending == ENDED_AT_STOP_POINT) {
        check_initialised(assessment);
        check_end(assessment);
    }
    if (ending == ENDED_BY_ITSELF || ending == ENDED_UNWATCHED)
        check_outputs(assessment);
    check_uploads(assessment);
    check_links(assessment);
    warn_of_checkpoints(assessment);
    warn_of_bounds(assessment);
    warn_of_sporadic(assessment);
    check_tool(assessment);
    check_wrapper(assessment);
    check_disturbances(assessment);
    reconsider_payload(assessment);
}

static const char *how_far_text(const Assessment *assessment)
{
    Arena *arena = assessment->arena;
    const Observation *observation = assessment->observation;
    const char *sign = assessment->start->stop.sign_of_work;
    double whole = estimated_seconds(observation, assessment->slot->task);
    const char *sporadic = sporadic_how_far_text(assessment);
    if (sporadic)
        return sporadic;
    if (!(observation->work.fraction_done > 0))
        return text_format(arena, "It had not said how far it was%s%s.", sign ? ", but " : "",
                           sign ? sign : "");
    return text_format(arena, "It got to %.1f %%%s%s.", 100 * observation->work.fraction_done,
                       isnan(whole) ? "" : ", and at this speed the whole task would take about ",
                       isnan(whole) ? "" : duration_text(arena, whole));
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
            arena, "Task %s ran%s for %s and was stopped early, as asked, so it has no result. %s",
            name, under, time, how_far_text(assessment));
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
    /* An app that did not get to its end leaves no results, and a tool passes its failure on. */
    FOR_EACH (check, assessment->verdict.checks)
        check->is_consequence =
            check != decisive && check->cause > decisive->cause &&
            decisive->cause >= CAUSE_APP_NOT_STARTED &&
            (decisive->cause <= CAUSE_NO_FINISH_FILE || assessment->tool_crashed);
}

static bool is_failure_of_app(const Assessment *assessment)
{
    Cause cause = assessment->verdict.cause;
    Phase phase = assessment->start->limit.phase;
    if (cause_verdict(cause) == VERDICT_HANG)
        return phase != PHASE_LAUNCH && phase != PHASE_TOOL;
    return cause > CAUSE_WRONG_DIRECTORY && cause < CAUSE_RESULT_DIFFERS;
}

static void lead_with_earlier_event(Assessment *assessment)
{
    static const char *const words[] = {
        [EVENT_TOOL] = "tool",   [EVENT_DRIVER] = "driver",     [EVENT_INPUT] = "input",
        [EVENT_BUILD] = "build", [EVENT_GPU_CALL] = "gpu-call", [EVENT_CHILD] = "child"};
    Arena *arena = assessment->arena;
    const EarlierEvent *event = &assessment->event;
    Verdict *verdict = &assessment->verdict;
    const char *quote = quote_log(assessment);
    if (*quote && (event->kind == EVENT_CHILD || strstr(event->text, assessment->reason.text)))
        verdict->summary = text_replace(arena, verdict->summary, quote, "");
    verdict->summary = text_format(arena, "%s %s", sentence(arena, event->text), verdict->summary);
    verdict->event = words[event->kind];
    verdict->next_step = event->next_step;
    verdict->next_options = event->next_options;
}

static void explain_failure(Assessment *assessment)
{
    Verdict *verdict = &assessment->verdict;
    bool of_app = is_failure_of_app(assessment);
    if (of_app) {
        explain_by_links(assessment);
        warn_of_odd_inputs(assessment);
    }
    if (assessment->event.text && (of_app || (assessment->event.kind == EVENT_TOOL &&
                                              cause_verdict(verdict->cause) != VERDICT_ERROR)))
        lead_with_earlier_event(assessment);
    if (*assessment->reason.text && strstr(verdict->summary, assessment->reason.text))
        verdict->reason = assessment->reason.text;
    choose_next_step(assessment);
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
    assessment.reason = find_reason(&assessment);
    gather_warnings(&assessment);
    assess_gpu_use(&assessment);
    make_checks(&assessment);
    if (assessment.protocol->check_findings)
        assessment.protocol->check_findings(&assessment);
    assess_drivers(&assessment);
    explain_empty_report(&assessment);

    assessment.verdict.cause =
        last_start(observation)->ending == ENDED_AT_STOP_POINT ? CAUSE_STOPPED_EARLY : CAUSE_OK;
    assessment.verdict.summary = pass_summary(&assessment);
    decide_by_checks(&assessment);
    VerdictKind kind = cause_verdict(assessment.verdict.cause);
    if (kind != VERDICT_PASS)
        explain_failure(&assessment);
    if (assessment.protocol->reword_verdict)
        assessment.protocol->reword_verdict(&assessment);
    words_extend(arena,
                 kind == VERDICT_PASS ? &assessment.verdict.warnings : &assessment.verdict.notes,
                 assessment.caveats);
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
