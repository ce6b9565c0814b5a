#include "stress/conclusion.h"

#include "base/interrupt.h"
#include "base/path.h"
#include "judge/disturbances.h"
#include "replay/run_directory.h"
#include "stress/move.h"
#include "stress/undisturbed.h"
#include "stress/window.h"

#include <stdlib.h>
#include <string.h>

#define VARYING_RESULTS                                                                            \
    "The task finished, and its result is complete. But its values differ from run to run, as a "  \
    "simulation's may, so a wrong one would go unseen."

/* So late a restart leaves too little work to be mistaken for the whole task. */
static const double late_share = 0.75;
enum { MOST_NAMED_FILES = 4 };

/* This is one more run with no disturbance. */
typedef struct {
    bool is_made;
    Cause cause;
    const char *problem; /* It is NULL if the run passed. */
} Control;

typedef struct {
    Arena *arena;
    const StressedTask *task;
    const char *name;
    StressRun failure; /* This is the run with the fewest disturbances that failed. */
    bool is_confirmed; /* It came again, or needs no second run. */
    Words other_failures;
    Control control;
} Narrowing;

ScenarioResult cannot_be_made(const char *reason)
{
    return (ScenarioResult){.cause = CAUSE_NO_EVIDENCE, .summary = reason};
}

static const DisturbanceLog *log_of(const StressRun *run)
{
    return run->report.observation ? run->report.observation->disturbed : NULL;
}

void add_run_to_result(Arena *arena, const StressRun *run, ScenarioResult *result)
{
    FOR_EACH (check, run->report.verdict->checks)
        if (starts_with(check->name, DISTURBANCE_CHECK) &&
            !(result->summary && strstr(result->summary, check->detail)))
            words_format(arena, &result->details, "%s.", check->detail);
    FOR_EACH (warning, run->report.verdict->warnings)
        words_add_once(arena, &result->warnings, *warning);
    if (run->report.observation)
        result->restarts += restart_count(run->report.observation);
    result->run_directory = run->report.run_directory;
    result->lacks_comparison |= text_equal(run->compared, NOTHING_COMPARED);
}

/* These failures are seen at the disturbance itself, so no other run is needed to blame it. */
static bool is_seen_directly(Cause cause)
{
    return cause >= CAUSE_STARTED_OVER && cause <= CAUSE_OUTLIVED_CLIENT;
}

static const char *failure_summary(Arena *arena, const StressRun *run)
{
    const char *what = run->cause == CAUSE_RESULT_DIFFERS && run->compared
                           ? run->compared
                           : run->report.verdict->summary;
    if (!run->made.count || is_seen_directly(run->cause))
        return what;
    const Disturbed *last = &log_of(run)->made.items[run->made.count - 1];
    return text_format(
        arena, "%s%s. %s%s", disturbed_text(arena, last),
        run->made.count > 1
            ? text_format(arena, ", which was the last of %zu such events", run->made.count)
            : "",
        disturbance_stops_app(last->what)
            ? last->was_cut_short ? "It then ended the task. " : "It was started again. "
            : "",
        what);
}

static Disturbances part_of(Disturbances all, size_t from, size_t to)
{
    return (Disturbances){all.items + from, to - from, 0};
}

static void make_control_run(Narrowing *narrowing, const char *target)
{
    Arena *arena = narrowing->arena;
    Trial trial = stress_trial_of(arena, narrowing->task);
    Error error;
    if (target && !move_trial(arena, target, &trial, &error)) {
        narrowing->control = (Control){true, error.cause, text_copy(arena, error.text)};
        return;
    }
    StressRun run =
        run_and_compare(arena, narrowing->task, text_format(arena, "%s-control", narrowing->name),
                        (Disturbances){0}, false, &trial);
    narrowing->control = (Control){true, run.cause, NULL};
    if (cause_verdict(run.cause) == VERDICT_PASS)
        discard_run_data(narrowing->task, &run);
    else
        narrowing->control.problem =
            text_format(arena, "But a run %s does not pass either, so nothing can be blamed: %s",
                        target ? text_format(arena, "on %s alone", target) : "with no disturbance",
                        failure_summary(arena, &run));
}

/* Gives the reason why a disturbance is not to blame for this failure, or NULL. */
static const char *control_problem(Narrowing *narrowing, const StressRun *failure)
{
    if (is_seen_directly(failure->cause))
        return NULL;
    if (!narrowing->control.is_made)
        make_control_run(narrowing, failure->made.items[failure->made.count - 1].target);
    /* Results that vary by themselves do not explain a crash or a hang. */
    return narrowing->control.cause == CAUSE_RESULT_DIFFERS &&
                   failure->cause != CAUSE_RESULT_DIFFERS
               ? NULL
               : narrowing->control.problem;
}

static bool fails_with(Narrowing *narrowing, Disturbances disturbances)
{
    if (!check_interrupt(IGNORED_ERROR))
        return false;
    StressRun run = run_and_compare(narrowing->arena, narrowing->task, narrowing->name,
                                    disturbances, true, NULL);
    bool has_recurred = has_failed(&run) && run.made.count && !control_problem(narrowing, &run);
    if (has_recurred && run.cause != narrowing->failure.cause)
        words_format(narrowing->arena, &narrowing->other_failures,
                     "A run with more disturbances, in %s, failed in another way: %s",
                     narrowing->failure.report.run_directory,
                     failure_summary(narrowing->arena, &narrowing->failure));
    else
        discard_run_data(narrowing->task, has_recurred ? &narrowing->failure : &run);
    if (has_recurred)
        narrowing->failure = run;
    narrowing->is_confirmed |= has_recurred;
    return has_recurred;
}

/* Gives the number of the disturbance that the failure points to, or 0. A wrong result shows only
 * at the end, and so points to none but a last one that followed a write to an output. */
static size_t suspect_of(const StressRun *run)
{
    FOR_EACH (check, run->report.verdict->checks)
        if (check->cause == run->cause && starts_with(check->name, DISTURBANCE_CHECK))
            return strtoul(check->name + strlen(DISTURBANCE_CHECK), NULL, 10);
    const Disturbed *last = &log_of(run)->made.items[run->made.count - 1];
    return run->cause != CAUSE_RESULT_DIFFERS || last->point.last.is_output ? run->made.count : 0;
}

static bool narrow_by_half(Narrowing *narrowing, Disturbances all)
{
    size_t half = all.count / 2;
    if (fails_with(narrowing, part_of(all, half, all.count)))
        return true;
    return fails_with(narrowing, part_of(all, 0, half)) ||
           (all.count > 2 && fails_with(narrowing, part_of(all, half - 1, half + 1)));
}

static void narrow_down(Narrowing *narrowing)
{
    Disturbances all = narrowing->failure.made;
    size_t suspect = all.count == 1 ? 1 : suspect_of(&narrowing->failure);
    Disturbances asked = narrowing->failure.asked;
    /* If any kill does the harm, it would mislead to name an operation. */
    FOR_EACH (plain, asked)
        if (plain->kind == DISTURB_KILL && !plain->point.pattern && asked.count > 1 &&
            fails_with(narrowing, (Disturbances){plain, 1, 0}))
            return;
    if (suspect && fails_with(narrowing, part_of(all, suspect - 1, suspect)))
        return;
    /* One kill may leave the files in a state in which only the next does harm. */
    if (suspect > 1 && all.count > 2 && fails_with(narrowing, part_of(all, suspect - 2, suspect)))
        return;
    while (all.count > 1 && narrow_by_half(narrowing, all))
        all = narrowing->failure.made;
    if (!narrowing->is_confirmed && all.count > 1)
        fails_with(narrowing, all);
}

/* Some apps resume well, but count their progress from 0 at each start. */
static const char *counting_problem(Narrowing *narrowing)
{
    const Undisturbed *undisturbed = narrowing->task->undisturbed;
    Disturbance late = {DISTURB_QUIT, moment_at_share(undisturbed, late_share), .value = 0};
    if (undisturbed->report.observation->work.circles.falls)
        return "But its progress falls back in an undisturbed run too, so that cannot show whether "
               "it resumed.";
    if (undisturbed->is_window || narrowing->failure.made.items[0].point.pattern)
        return NULL;
    StressRun run =
        run_and_compare(narrowing->arena, narrowing->task, narrowing->name,
                        (Disturbances){ARENA_COPY(narrowing->arena, late), 1, 0}, false, NULL);
    discard_run_data(narrowing->task, &run);
    if (!run.made.count || resumption_of(run.report.observation, log_of(&run)->made.items).kind !=
                               RESUMPTION_COUNTED_AGAIN)
        return NULL;
    return "But after a late restart it finished too soon to have started over. So it counts its "
           "progress from 0 at each start, and that cannot show whether it resumed.";
}

static const char *checkpoint_sentence(Arena *arena, const Undisturbed *undisturbed)
{
    Words names = {0};
    FOR_EACH (checkpoint, undisturbed->report.observation->checkpoints.listed)
        for (unsigned i = 0; i < checkpoint->file_count && names.count < MOST_NAMED_FILES; i++)
            words_add_once(arena, &names, checkpoint->files[i].name);
    return names.count
               ? text_format(arena, " Its checkpoints are in %s.", words_join(arena, names, ", "))
               : "";
}

static ScenarioResult conclude_failure(Narrowing *narrowing)
{
    Arena *arena = narrowing->arena;
    const StressRun *run = &narrowing->failure;
    bool is_given = narrowing->task->trial->options.disturbances.list.count;
    const char *problem = control_problem(narrowing, run);
    narrowing->is_confirmed = is_given || (is_seen_directly(run->cause) && run->asked.count == 1);
    if (!problem && !narrowing->is_confirmed)
        narrow_down(narrowing);
    if (!problem && run->cause == CAUSE_STARTED_OVER)
        problem = counting_problem(narrowing);
    ScenarioResult result = {.cause = run->cause, .summary = failure_summary(arena, run)};
    add_run_to_result(arena, run, &result);
    words_extend(arena, &result.details, narrowing->other_failures);
    if (run->cause == CAUSE_STARTED_OVER)
        result.summary = text_format(arena, "%s%s", result.summary,
                                     checkpoint_sentence(arena, narrowing->task->undisturbed));
    result.command = repeating_command(arena, narrowing->task, narrowing->name, run->made);
    result.kept_slot = log_of(run)->kept_slot;
    if (!result.kept_slot && result.run_directory)
        result.kept_slot =
            slot_at(arena, run->report.task, run_directory_at(arena, result.run_directory).data)
                .directory;
    if (problem) {
        result.cause = CAUSE_NO_EVIDENCE;
        bool only_varies = run->cause == CAUSE_RESULT_DIFFERS && run->may_differ_by_chance &&
                           narrowing->control.cause == CAUSE_RESULT_DIFFERS;
        result.summary =
            only_varies ? VARYING_RESULTS : text_format(arena, "%s %s", result.summary, problem);
    } else if (!narrowing->is_confirmed) {
        result.summary = text_format(arena, "%s This did not happen again when it was repeated.",
                                     result.summary);
    }
    return result;
}

static bool was_too_short(const StressRun *run)
{
    return run->cause == CAUSE_NO_EVIDENCE && run->compared && run->asked.count &&
           (!run->made.count || log_of(run)->made.items[run->made.count - 1].was_cut_short);
}

ScenarioResult conclude_run(Arena *arena, const StressedTask *task, const char *name,
                            const StressRun *run, const char *done)
{
    if (has_failed(run) && run->made.count)
        return conclude_failure(&(Narrowing){arena, task, name, .failure = *run});
    ScenarioResult result = {.cause = run->cause, .summary = failure_summary(arena, run)};
    if (cause_verdict(run->cause) == VERDICT_PASS) {
        result.summary = text_format(arena, "%s %s", done, run->compared);
        discard_run_data(task, run);
    } else if (!has_failed(run)) {
        result.summary = text_format(arena, "%s%s", run->report.verdict->summary,
                                     was_too_short(run) ? " A longer task may tell." : "");
    } else if (run->cause == CAUSE_RESULT_DIFFERS && run->may_differ_by_chance) {
        result = cannot_be_made(VARYING_RESULTS);
    } else if (run->asked.count) {
        result.cause = CAUSE_NO_EVIDENCE;
        result.summary =
            text_format(arena, "The run failed before anything was done to it. %s", result.summary);
    }
    add_run_to_result(arena, run, &result);
    return result;
}
