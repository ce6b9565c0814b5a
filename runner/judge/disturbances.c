#include "judge/disturbances.h"

#include "base/clock.h"

#include <math.h>

static const char *operation_text(Arena *arena, const FileOperation *operation)
{
    static const char *const verbs[] = {[OPERATION_CREATE] = "created or emptied",
                                        [OPERATION_WRITE] = "written to",
                                        [OPERATION_TRUNCATE] = "set the size of",
                                        [OPERATION_RENAME] = "renamed",
                                        [OPERATION_LINK] = "linked",
                                        [OPERATION_UNLINK] = "removed"};
    const char *more = *operation->new_name ? text_format(arena, " to %s", operation->new_name)
                       : operation->number && !operation->is_output
                           ? text_format(arena, " (write %u)", operation->number)
                           : "";
    return text_format(arena, "%s %s%s%s", verbs[operation->kind],
                       operation->is_output ? "its output " : "", operation->name, more);
}

static const char *deed_text(Arena *arena, const Disturbed *made)
{
    const Disturbance *what = made->what;
    const char *when = isnan(what->value) ? "" : " after a checkpoint";
    switch (what->kind) {
    case DISTURB_QUIT:
        return text_format(arena, "the app was asked to quit%s", when);
    case DISTURB_KILL:
        return made->point.is_reached
                   ? text_format(arena, "the app was killed just after it had %s",
                                 operation_text(arena, &made->point.last))
                   : text_format(arena, "the app was killed%s", when);
    case DISTURB_SUSPEND:
        return text_format(arena, "the app was suspended for %s",
                           duration_text(arena, made->ended_at - made->at));
    case DISTURB_THROTTLE:
        return text_format(arena, "the app was throttled to %g %% for %s", what->value,
                           duration_text(arena, made->ended_at - made->at));
    case DISTURB_CLIENT_GONE:
        return made->was_held ? "the client died, and the app was suspended for a while so that it "
                                "would not finish first"
                              : "the client died";
    case DISTURB_MOVE:
        break;
    }
    return text_format(arena, "the app was asked to quit, to go on with %s", what->target);
}

const char *disturbed_text(Arena *arena, const Disturbed *made)
{
    const char *where =
        made->fraction > 0 ? text_format(arena, ", at %.3g %%", 100 * made->fraction) : "";
    return text_format(arena, "After %s%s, %s", duration_text(arena, made->at), where,
                       deed_text(arena, made));
}

Resumption resumption_of(const Observation *observation, const Disturbed *made)
{
    const DisturbanceLog *log = observation->disturbed;
    const AppStart *last = last_start(observation);
    bool ran_to_end = last->ending == ENDED_BY_ITSELF && last->app_exit.known &&
                      is_good_exit(observation->protocol, last->app_exit.status);
    double whole_cpu = log->plan->whole_task_cpu_seconds;
    double cpu =
        observation->use.user_seconds + observation->use.system_seconds - made->cpu_seconds;
    /* A busy host may have slowed the undisturbed run, but not its work on a processor. */
    bool is_time_telling = whole_cpu < 0.1 * log->plan->whole_task_reports || cpu < 0.7 * whole_cpu;
    unsigned whole = ran_to_end && is_time_telling ? log->plan->whole_task_reports : 0;
    return resumption_after(log->reports, made->start,
                            (Remainder){whole, observation->time.active - made->ended_at});
}

/* An app that tidies up before it writes its result has no checkpoint left at that moment. */
static bool was_finishing(const Disturbed *made)
{
    return made->point.is_reached && made->point.last.is_output && made->point.was_cleaned_up;
}

static DisturbanceOutcome judge_start_over(Arena *arena, const Disturbed *made, Resumption resumed)
{
    const char *loss =
        text_format(arena,
                    "It started over: it had a checkpoint at %.3g %% or later, but next reported "
                    "%.3g %%, so that work was lost",
                    100 * resumed.saved_fraction, 100 * resumed.first_fraction);
    if (!was_finishing(made))
        return (DisturbanceOutcome){CAUSE_STARTED_OVER, .what = loss};
    return (DisturbanceOutcome){CAUSE_NO_EVIDENCE, .what = loss,
                                .warning = "the app removes its checkpoint before it writes its "
                                           "result, so a kill in between loses all its work"};
}

static DisturbanceOutcome judge_restart(const Assessment *assessment, const Disturbed *made)
{
    Arena *arena = assessment->arena;
    Resumption resumed = resumption_of(assessment->observation, made);
    double saved = 100 * resumed.saved_fraction, first = 100 * resumed.first_fraction;
    DisturbanceOutcome outcome = {CAUSE_NO_EVIDENCE, .what = "Nothing shows where it went on from"};
    if (resumed.kind == RESUMPTION_STARTED_OVER)
        return judge_start_over(arena, made, resumed);
    if (resumed.kind == RESUMPTION_NOTHING_SAVED)
        outcome.what = "It had reported no checkpoint yet";
    if (resumed.kind == RESUMPTION_COUNTED_AGAIN) {
        outcome.what = "It finished too soon to have started over, but its progress fell back";
        outcome.warning =
            "the app counts its progress from 0 again, after a restart or in each phase";
    }
    if (resumed.kind != RESUMPTION_WENT_ON && resumed.kind != RESUMPTION_WENT_BACK)
        return outcome;
    outcome.cause = CAUSE_OK;
    outcome.what = first >= saved && saved > 0 && first < 100
                       ? text_format(arena, "It went on, and next reported %.3g %%", first)
                       : "It went on from its checkpoint";
    if (resumed.kind == RESUMPTION_WENT_BACK)
        outcome.warning = outcome.what = text_format(
            arena,
            "It went back to %.3g %%, though it had reported a checkpoint at %.3g %% or later",
            first, saved);
    return outcome;
}

static DisturbanceOutcome judge_stop(const Assessment *assessment, const Disturbed *made)
{
    Arena *arena = assessment->arena;
    const char *time = duration_text(arena, made->stop_seconds);
    if (made->was_ignored)
        return (DisturbanceOutcome){
            made->what->kind == DISTURB_CLIENT_GONE ? CAUSE_OUTLIVED_CLIENT : CAUSE_IGNORED_QUIT,
            .what =
                text_format(arena, "It was still running %s later, and had to be killed", time)};
    if (made->was_cut_short)
        return (DisturbanceOutcome){
            CAUSE_NO_EVIDENCE,
            .what = text_format(arena, "It did not leave, but ended the task %s later", time)};
    DisturbanceOutcome outcome = judge_restart(assessment, made);
    if (made->what->target && !made->has_moved && outcome.cause == CAUSE_OK) {
        outcome.cause = CAUSE_NO_EVIDENCE;
        outcome.what = text_format(arena, "%s, but it was not seen to %s", outcome.what,
                                   starts_with(made->what->target, DEVICE_PREFIX)
                                       ? "change from one card to another"
                                       : "load that driver");
    }
    if (made->logged_crash && !outcome.warning)
        outcome.warning = "the app crashed as it was leaving, as its log shows, but with an exit "
                          "status that the client accepts";
    if (made->what->kind != DISTURB_KILL)
        outcome.what = text_format(arena, "It left after %s. %s", time, outcome.what);
    return outcome;
}

bool has_changed_card(const Observation *observation)
{
    if (observation->disturbed)
        FOR_EACH (made, observation->disturbed->made)
            if (made->has_moved && starts_with(made->what->target, DEVICE_PREFIX))
                return true;
    return false;
}

static DisturbanceOutcome judge_one(const Assessment *assessment, const Disturbed *made)
{
    if (made->what->kind == DISTURB_SUSPEND)
        return judge_suspension(assessment, made);
    return made->what->kind == DISTURB_THROTTLE ? judge_throttling(assessment, made)
                                                : judge_stop(assessment, made);
}

/* Each restart must show where it went on from. But a kill in the first checkpoint leaves nothing
 * to go on from, and an app may rightly finish before it has followed a later request. */
static bool needs_evidence(const Disturbed *made, bool has_other_effect)
{
    const Disturbance *what = made->what;
    if (made->was_cut_short || !disturbance_stops_app(what))
        return !has_other_effect;
    return !what->point.pattern ||
           (!was_finishing(made) && what->moment.fraction + what->moment.seconds > 0);
}

static void check_all_made(Assessment *assessment, const DisturbanceLog *log)
{
    Disturbances list = log->plan->list;
    size_t made = 0;
    FOR_EACH (disturbance, list) {
        if (made < log->made.count && log->made.items[made].what == disturbance)
            made++;
        else if (!log->made.count || !log->plan->is_open_ended)
            add_unknown_check(assessment, "disturbed", true,
                              "the run ended before the moment for %s had come",
                              disturbance_text(assessment->arena, disturbance));
    }
}

void check_disturbances(Assessment *assessment)
{
    Arena *arena = assessment->arena;
    const DisturbanceLog *log = assessment->observation->disturbed;
    if (!log)
        return;
    /* The first is for pauses, and the second for restarts. */
    bool has_effect[2] = {false, false};
    FOR_EACH (made, log->made)
        has_effect[disturbance_stops_app(made->what)] |=
            judge_one(assessment, made).cause == CAUSE_OK;
    FOR_EACH (made, log->made) {
        DisturbanceOutcome outcome = judge_one(assessment, made);
        bool is_proved = has_effect[disturbance_stops_app(made->what)];
        const char *name = text_format(arena, DISTURBANCE_CHECK "%td", made - log->made.items + 1);
        const char *text = text_format(arena, "%s. %s", disturbed_text(arena, made), outcome.what);
        if (outcome.cause == CAUSE_NO_EVIDENCE || (outcome.is_weak && is_proved))
            add_unknown_check(assessment, name, needs_evidence(made, is_proved), "%s", text);
        else
            add_check(assessment, name, outcome.cause, "%s", text);
        if (outcome.warning)
            words_add_once(arena, &assessment->verdict.warnings, outcome.warning);
    }
    check_all_made(assessment, log);
}
