/* All the kills are made in one run if they fit, since each then costs only the work that it loses.
 * If that run fails, they are narrowed down to one. */
#include "stress/kill.h"

#include "stress/conclusion.h"
#include "stress/kill_points.h"
#include "stress/window.h"

#include <math.h>

enum { USUAL_WRITES = 16, WRITES_OF_FIRST_CHECKPOINT = 3, MOST_FRUITLESS_RUNS = 2 };

static void add_kill(Arena *arena, Disturbances *kills, Moment moment, FilePoint point)
{
    *LIST_ADD(arena, kills) = (Disturbance){DISTURB_KILL, moment, NAN, .point = point};
}

/* The first checkpoint has no earlier one to fall back on, so it is another case. */
static Disturbances plan_kills(Arena *arena, const Undisturbed *undisturbed,
                               const KillPoints *points)
{
    Disturbances kills = {0};
    double late = earliest_telling_share(undisturbed, 1);
    double two_reports = 2 / (double)undisturbed->log->reports.count;
    FOR_EACH (early, find_kill_points(arena, undisturbed, WRITES_OF_FIRST_CHECKPOINT).recurring)
        add_kill(arena, &kills, (Moment){0}, early->point);
    *LIST_ADD(arena, &kills) = (Disturbance){
        DISTURB_KILL, moment_at_share(undisturbed, earliest_telling_share(undisturbed, 0)),
        .value = 0.5};
    FOR_EACH (point, points->recurring)
        add_kill(arena, &kills, moment_at_share(undisturbed, late), point->point);
    for (size_t i = points->single.count; i--;) {
        const KillPoint *point = &points->single.items[i];
        double share = point->share - two_reports;
        add_kill(arena, &kills,
                 moment_at_share(undisturbed, share < late       ? 0
                                              : point->is_output ? late
                                                                 : share),
                 point->point);
    }
    return kills;
}

static Disturbances not_yet_made(Arena *arena, const StressRun *run)
{
    Disturbances left = {0};
    const DisturbanceLog *log = run->report.observation->disturbed;
    size_t made = 0;
    FOR_EACH (kill, run->asked)
        if (made < log->made.count && log->made.items[made].what == kill)
            made++;
        else
            *LIST_ADD(arena, &left) = *kill;
    return left;
}

static size_t checkpoint_operations(const KillPoints *points)
{
    size_t count = 0;
    FOR_EACH (point, points->recurring)
        count += !point->is_output;
    return count;
}

/* An app that saves nothing is started again from 0 all the same, with what it left in its slot. */
static ScenarioResult kill_without_checkpoints(Arena *arena, const StressedTask *task)
{
    Disturbances kills = {0};
    add_kill(arena, &kills, moment_at_share(task->undisturbed, 0.5), (FilePoint){0});
    StressRun run = run_and_compare(arena, task, "kill", kills, false, NULL);
    ScenarioResult result = conclude_run(arena, task, "kill", &run, "");
    if (!has_failed(&run) && run.made.count) {
        result.cause = CAUSE_NO_EVIDENCE;
        result.summary = text_format(arena,
                                     "The app reports no checkpoint, so it has none to go on from. "
                                     "It was killed once, and started again. %s",
                                     run.compared ? run.compared : "");
    }
    return result;
}

static void say_what_was_covered(Arena *arena, const StressedTask *task, const KillPoints *points,
                                 const char *compared, ScenarioResult *result)
{
    size_t operations = checkpoint_operations(points), all = operations + points->left_out;
    const char *problem = task->undisturbed->log->tracer_problem;
    const char *mapped = task->undisturbed->log->mapped_file;
    if (mapped) {
        result->cause = CAUSE_NO_EVIDENCE;
        result->summary = text_format(arena,
                                      "The kills did no harm, but the app has mapped %s, and none "
                                      "can be aimed at its writes to that.",
                                      mapped);
        return;
    }
    if (!operations && !points->recurring.count) {
        result->cause = CAUSE_NO_EVIDENCE;
        result->summary = text_format(
            arena, "A kill between checkpoints did no harm, but none could be made inside one: %s.",
            problem ? problem : "no write of a checkpoint was seen; the app may use a mapped file");
        return;
    }
    result->summary = text_format(
        arena,
        "The app was killed %u times, between checkpoints and after %s of the %zu file operations "
        "of one, and went on from its checkpoint. %s%s",
        result->restarts, points->left_out ? text_format(arena, "%zu", operations) : "each",
        operations ? all : points->recurring.count, compared,
        points->left_out ? " --kill-points tries more of the writes." : "");
}

ScenarioResult run_kills(Arena *arena, const StressedTask *task)
{
    if (!task->undisturbed->checkpoints)
        return kill_without_checkpoints(arena, task);
    long most = task->options->kill_points ? task->options->kill_points : USUAL_WRITES;
    KillPoints points = find_kill_points(arena, task->undisturbed, (unsigned)most);
    Disturbances left = plan_kills(arena, task->undisturbed, &points);
    ScenarioResult result = {0};
    const char *compared = "";
    for (unsigned fruitless = 0; left.count;) {
        StressRun run = run_and_compare(arena, task, "kill", left, true, NULL);
        bool has_passed = cause_verdict(run.cause) == VERDICT_PASS;
        if (!has_passed && (run.cause != CAUSE_NO_EVIDENCE || ++fruitless == MOST_FRUITLESS_RUNS))
            return conclude_run(arena, task, "kill", &run, "");
        discard_run_data(task, &run);
        if (!has_passed)
            continue;
        add_run_to_result(arena, &run, &result);
        result.cause = run.cause;
        compared = result.lacks_comparison ? NOTHING_COMPARED : run.compared;
        left = not_yet_made(arena, &run);
        fruitless = 0;
    }
    say_what_was_covered(arena, task, &points, compared, &result);
    return result;
}
