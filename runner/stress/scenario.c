#include "stress/scenario.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "stress/conclusion.h"
#include "stress/kill.h"
#include "stress/move.h"
#include "stress/window.h"
#include "watch/disturber.h"

#include <math.h>

#define NO_CLIENT                                                                                  \
    "The app shares no memory with a client, so it neither takes requests nor reports its "        \
    "progress."
#define NO_CHECKPOINT                                                                              \
    "The app reported no checkpoint before its end, so it has none to go on from. If it keeps "    \
    "its own timer, a longer task may have one."

static const char *times_text(Arena *arena, size_t count)
{
    return count == 1 ? "once" : count == 2 ? "twice" : text_format(arena, "%zu times", count);
}

static void add(Arena *arena, Disturbances *list, const StressedTask *task, DisturbanceKind kind,
                double value, double share)
{
    *LIST_ADD(arena, list) =
        (Disturbance){kind, moment_at_share(task->undisturbed, share), .value = value};
}

/* A run on a busy host may miss its moment, so one that shows nothing gets a second try. */
static StressRun run_twice_if_needed(Arena *arena, const StressedTask *task, const char *name,
                                     Disturbances first, Disturbances second)
{
    StressRun run = run_and_compare(arena, task, name, first, true, NULL);
    if (run.cause != CAUSE_NO_EVIDENCE || !run.compared)
        return run;
    discard_run_data(task, &run);
    return run_and_compare(arena, task, name, second, true, NULL);
}

static const char *why_not_repeated(Arena *arena, const StressedTask *task)
{
    return task->undisturbed->is_window && !has_growing_output(arena, task->undisturbed)
               ? "the window leaves no result to compare"
               : NULL;
}

static ScenarioResult run_repeat(Arena *arena, const StressedTask *task)
{
    StressRun run = run_and_compare(arena, task, "repeat", (Disturbances){0}, false, NULL);
    ScenarioResult result = conclude_run(arena, task, "repeat", &run, "The task was run again.");
    if (has_failed(&run))
        result.summary =
            text_format(arena, "The task was run again, undisturbed. %s", result.summary);
    return result;
}

/* Some of the quits wait a little, so that there is work which the checkpoint does not cover. */
static ScenarioResult run_quits(Arena *arena, const StressedTask *task)
{
    static const double waits[] = {0.5, 0, 0.3};
    if (!task->undisturbed->can_resume)
        return cannot_be_made(NO_CHECKPOINT);
    Disturbances quits = {0};
    double share = earliest_telling_share(task->undisturbed, 0), step = (1 - share) / 3;
    FOR_EACH_ROW (wait, waits)
        add(arena, &quits, task, DISTURB_QUIT, *wait, share + step * (double)(wait - waits));
    StressRun run = run_twice_if_needed(arena, task, "quit", quits, quits);
    return conclude_run(arena, task, "quit", &run,
                        text_format(arena, "The app quit %s, and went on from its checkpoint.",
                                    times_text(arena, run.made.count)));
}

static double early_share(const StressedTask *task)
{
    return fmax(0.1, 2 / fmax(4, (double)task->undisturbed->log->reports.count));
}

static ScenarioResult run_suspensions(Arena *arena, const StressedTask *task)
{
    Disturbances suspensions = {0};
    add(arena, &suspensions, task, DISTURB_SUSPEND, 4, early_share(task));
    add(arena, &suspensions, task, DISTURB_SUSPEND, 2, 0.5);
    add(arena, &suspensions, task, DISTURB_SUSPEND, 2, 0.75);
    StressRun run = run_twice_if_needed(arena, task, "suspend", suspensions, suspensions);
    return conclude_run(arena, task, "suspend", &run,
                        text_format(arena, "The app was suspended and resumed %s.",
                                    times_text(arena, run.made.count)));
}

static const char *obstacle_to(const StressedTask *task, DisturbanceKind kind)
{
    const Observation *observation = task->undisturbed->report.observation;
    return protocol_has_messages(observation->protocol)
               ? disturbance_obstacle(kind, observation->protocol, observation->disturbed->view)
               : NULL;
}

static const char *why_not_suspended(Arena *arena, const StressedTask *task)
{
    (void)arena;
    return obstacle_to(task, DISTURB_SUSPEND);
}

static const char *why_not_left_alone(Arena *arena, const StressedTask *task)
{
    (void)arena;
    return obstacle_to(task, DISTURB_CLIENT_GONE);
}

static const char *why_not_throttled(Arena *arena, const StressedTask *task)
{
    const char *obstacle = why_not_suspended(arena, task);
    if (obstacle)
        return obstacle;
    return task_uses_gpu(&task->trial->selection.task) ? "the client never throttles a GPU task"
                                                       : NULL;
}

static ScenarioResult run_throttling(Arena *arena, const StressedTask *task)
{
    Disturbances throttle = {0};
    add(arena, &throttle, task, DISTURB_THROTTLE, 50, early_share(task));
    StressRun run = run_twice_if_needed(arena, task, "throttle", throttle, throttle);
    return conclude_run(arena, task, "throttle", &run, "The app was throttled to 50 %.");
}

static ScenarioResult run_client_gone(Arena *arena, const StressedTask *task)
{
    if (!task->undisturbed->can_resume)
        return cannot_be_made(NO_CHECKPOINT);
    Disturbances first = {0}, second = {0};
    double share = earliest_telling_share(task->undisturbed, 0);
    add(arena, &first, task, DISTURB_CLIENT_GONE, NAN, share);
    add(arena, &second, task, DISTURB_CLIENT_GONE, HEARTBEAT_SECONDS, share);
    StressRun run = run_twice_if_needed(arena, task, "client-gone", first, second);
    return conclude_run(arena, task, "client-gone", &run,
                        "The app left when its client died, and went on from its checkpoint.");
}

static const char *why_not_moved(Arena *arena, const StressedTask *task)
{
    const char *reason;
    return find_move_target(arena, task, &reason) ? NULL : reason;
}

static ScenarioResult run_move(Arena *arena, const StressedTask *task)
{
    const char *reason, *target = find_move_target(arena, task, &reason);
    if (!target)
        return cannot_be_made(text_format(arena, "There is nowhere to move to: %s.", reason));
    if (!task->undisturbed->can_resume)
        return cannot_be_made(NO_CHECKPOINT);
    Disturbances move = {0};
    add(arena, &move, task, DISTURB_MOVE, NAN, earliest_telling_share(task->undisturbed, 0));
    move.items->target = target;
    StressRun run = run_twice_if_needed(arena, task, "move", move, move);
    return conclude_run(
        arena, task, "move", &run,
        text_format(arena, "The app quit, and went on from its checkpoint with %s.", target));
}

const Scenario scenario_table[] = {
    {"repeat", "run again, undisturbed", why_not_repeated, .run = run_repeat},
    {"quit", "asked to quit after a checkpoint, and started again", .run = run_quits},
    {"kill", "killed between checkpoints and inside them", .run = run_kills, .is_long = true},
    {"suspend", "suspended and resumed", why_not_suspended, .run = run_suspensions},
    {"throttle", "throttled as by the client's CPU limit", why_not_throttled, .run = run_throttling,
     .is_for_some_tasks = true},
    {"client-gone", "left without its client", why_not_left_alone, .run = run_client_gone},
    {"move", "resumed on another device or driver", why_not_moved, .run = run_move,
     .is_for_some_tasks = true},
    {0},
};

static ScenarioResult run_given(Arena *arena, const StressedTask *task, const char *name,
                                Disturbances given)
{
    StressRun run = run_and_compare(arena, task, name, given, false, NULL);
    ScenarioResult result =
        conclude_run(arena, task, name, &run, "The app was disturbed as asked.");
    result.command = repeating_command(arena, task, name, given);
    return result;
}

/* Each scenario would otherwise repeat what the undisturbed run has warned of. */
static Words own_warnings(Arena *arena, const StressedTask *task, Words warnings)
{
    Words own = {0};
    FOR_EACH (warning, warnings)
        if (!words_contain(task->undisturbed->report.verdict->warnings, *warning))
            words_add(arena, &own, *warning);
    return own;
}

/* A user who asks for a window has settled for less, as with --stop-after. One who did not must not
 * be given a pass that rests on no result. */
static void qualify_pass(Arena *arena, const StressedTask *task, const Scenario *scenario,
                         ScenarioResult *result)
{
    if (task->options->window > 0 && scenario->run != run_repeat) {
        words_add(arena, &result->warnings,
                  "nothing could be compared in the window, so a state that the app restores "
                  "wrongly would go unseen");
        return;
    }
    result->cause = CAUSE_NO_EVIDENCE;
    result->summary = text_format(arena, "%s A short task of the app, or --window all, would tell.",
                                  result->summary);
}

ScenarioResult run_scenario(Arena *arena, const StressedTask *task, const Scenario *scenario)
{
    double began_at = running_seconds();
    Disturbances given = task->trial->options.disturbances.list;
    bool has_client = protocol_has_messages(task->undisturbed->report.observation->protocol);
    ScenarioResult result = !has_client && scenario->run != run_repeat ? cannot_be_made(NO_CLIENT)
                            : given.count ? run_given(arena, task, scenario->name, given)
                                          : scenario->run(arena, task);
    if (result.lacks_comparison && cause_verdict(result.cause) == VERDICT_PASS)
        qualify_pass(arena, task, scenario, &result);
    /* A failure whose checks were cut short proves nothing. */
    if (!check_interrupt(IGNORED_ERROR))
        result = (ScenarioResult){.cause = CAUSE_INTERRUPTED, .summary = "It was interrupted."};
    result.name = scenario->name;
    result.seconds = running_seconds() - began_at;
    result.warnings = own_warnings(arena, task, result.warnings);
    if (!result.command)
        result.command = repeating_command(arena, task, scenario->name, (Disturbances){0});
    return result;
}
