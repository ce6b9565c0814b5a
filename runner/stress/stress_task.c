#include "stress/stress_task.h"

#include "base/path.h"
#include "base/write.h"
#include "experiment/cleanup.h"
#include "stress/stress_journal.h"
#include "stress/stress_trial.h"
#include "stress/workers.h"

#include <math.h>

typedef struct {
    Arena *arena;
    const TaskPlan *plan;
    TaskFindings *findings;
    StressedTask task;
} Stressing;

static bool is_wanted(const Stressing *stressing, const Scenario *scenario)
{
    Words asked = stressing->task.options->scenarios;
    if (asked.count)
        return words_contain(asked, scenario->name);
    FOR_EACH (left_out, stressing->findings->left_out)
        if (text_equal(left_out->name, scenario->name))
            return false;
    return true;
}

static const TaskFindings *earlier_line(const TaskPlan *plan, const char *name)
{
    return plan->fingerprint
               ? stress_journal_find(&plan->experiment->earlier, plan->findings->work_unit, name,
                                     plan->fingerprint)
               : NULL;
}

/* Takes over the earlier results that still hold, and gives the scenarios that are left. */
static Scenarios keep_earlier_results(const Stressing *stressing)
{
    TaskFindings *findings = stressing->findings;
    Scenarios left = {0};
    findings->scenarios.count = 0;
    for (const Scenario *scenario = scenario_table; scenario->name; scenario++) {
        if (!is_wanted(stressing, scenario))
            continue;
        const TaskFindings *earlier = earlier_line(stressing->plan, scenario->name);
        if (!earlier) {
            *LIST_ADD(stressing->arena, &left) = scenario;
            continue;
        }
        LIST_EXTEND(stressing->arena, &findings->scenarios, earlier->scenarios);
        findings->window = findings->window ? findings->window : earlier->window;
    }
    return left;
}

static Words command_words(Arena *arena, const TaskPlan *plan)
{
    const StressOptions *options = &plan->request->options;
    Words words = replay_words(arena, &plan->trial->options, (Words){0});
    if (options->window > 0)
        words_extend(
            arena, &words,
            WORDS(arena, "--window",
                  isinf(options->window) ? "all" : text_format(arena, "%.9g", options->window)));
    if (options->kill_points)
        words_extend(
            arena, &words,
            WORDS(arena, "--kill-points", text_format(arena, "%ld", options->kill_points)));
    return words;
}

/* A run's name begins with its scenario's, and every scenario rests on the undisturbed run. */
static bool backs_valid_result(const TaskPlan *plan, const char *run_name)
{
    for (const Scenario *scenario = scenario_table; scenario->name; scenario++)
        if (earlier_line(plan, scenario->name) &&
            (starts_with(run_name, scenario->name) || starts_with(run_name, "undisturbed")))
            return true;
    return false;
}

/* No folder is used twice, since the app of a command that was killed may live a moment longer. */
static bool make_task_directory(Stressing *stressing, Error *error)
{
    Arena *arena = stressing->arena;
    const char *folder = stressing->plan->folder;
    for (long turn = 2; path_exists(folder); turn++) {
        if (!stressing->task.options->keep && !is_symbolic_link(folder))
            FOR_EACH (name, directory_names(arena, folder))
                if (!backs_valid_result(stressing->plan, *name))
                    remove_run_if_ours(path_join(arena, folder, *name));
        folder = text_format(arena, "%s@%ld", stressing->plan->folder, turn);
    }
    stressing->task.directory = folder;
    return make_directories(folder, 0777, error);
}

static bool record(const Stressing *stressing, const ScenarioResult *result, const json_t *line,
                   Error *error)
{
    Experiment *experiment = stressing->plan->experiment;
    if (!result_passed(result) && !disk_has_room(experiment->directory.path, error))
        return false;
    experiment_note(experiment, "%s%s: %s: %s", stressing->plan->place,
                    stressing->findings->work_unit, result->name,
                    result_passed(result) ? "pass" : cause_word(result->cause));
    return experiment_record(experiment, line, error);
}

static bool take_result(void *context, const ScenarioResult *result, Error *error)
{
    const Stressing *stressing = context;
    TaskFindings *findings = stressing->findings;
    AUTO_JSON json_t *line = scenario_line(findings, result, stressing->plan->fingerprint);
    *LIST_ADD(stressing->arena, &findings->scenarios) = *result;
    return record(stressing, result, line, error);
}

static bool make_undisturbed_run(Stressing *stressing, Error *error)
{
    Arena *arena = stressing->arena;
    TaskFindings *findings = stressing->findings;
    ScenarioResult result = run_undisturbed(arena, &stressing->task);
    if (result.cause == CAUSE_INTERRUPTED)
        return FAIL(error, CAUSE_INTERRUPTED, "interrupted");
    *findings = (TaskFindings){findings->work_unit, .undisturbed = result};
    for (const Scenario *row = scenario_table; row->name && result_passed(&result); row++) {
        const char *reason = row->why_left_out ? row->why_left_out(arena, &stressing->task) : NULL;
        if (reason)
            *LIST_ADD(arena, &findings->left_out) = (LeftOut){row->name, reason};
    }
    if (result_passed(&result))
        findings->window = window_sentence(arena, &stressing->task);
    AUTO_JSON json_t *line = undisturbed_line(findings, stressing->plan->fingerprint);
    return record(stressing, &result, line, error);
}

/* Whether a scenario applies only to some tasks cannot be told without the undisturbed run. */
static void note_unmade(const Stressing *stressing, Scenarios left)
{
    Arena *arena = stressing->arena;
    TaskFindings *findings = stressing->findings;
    const char *summary =
        text_format(arena, "The task does not pass even when it is left alone. %s",
                    findings->undisturbed.summary);
    FOR_EACH (scenario, left)
        if (!(*scenario)->is_for_some_tasks || stressing->task.options->scenarios.count)
            *LIST_ADD(arena, &findings->scenarios) =
                (ScenarioResult){(*scenario)->name, CAUSE_NO_EVIDENCE, summary,
                                 .command = repeating_command(arena, &stressing->task,
                                                              (*scenario)->name, (Disturbances){0}),
                                 .run_directory = findings->undisturbed.run_directory};
}

static bool run_what_is_left(Stressing *stressing, Error *error)
{
    if (!make_task_directory(stressing, error) || !make_undisturbed_run(stressing, error))
        return false;
    WorkerPlan workers = {&stressing->task, keep_earlier_results(stressing), take_result,
                          stressing};
    const ScenarioResult *undisturbed = &stressing->findings->undisturbed;
    if (!result_passed(undisturbed)) {
        note_unmade(stressing, workers.scenarios);
        return true;
    }
    if (!run_in_workers(stressing->arena, &workers, error))
        return false;
    if (!stressing->task.options->keep && task_passed(stressing->findings) &&
        undisturbed->run_directory)
        remove_run_inputs(undisturbed->run_directory);
    return true;
}

static long place_in_table(const ScenarioResult *result)
{
    const Scenario *scenario = scenario_table;
    while (scenario->name && !text_equal(scenario->name, result->name))
        scenario++;
    return scenario - scenario_table;
}

static int by_place_in_table(const void *a, const void *b)
{
    return (int)(place_in_table(a) - place_in_table(b));
}

static Stressing begin(Arena *arena, const TaskPlan *plan)
{
    return (Stressing){arena, plan, plan->findings,
                       .task = {&plan->request->options, plan->experiment, plan->trial,
                                .command = command_words(arena, plan)}};
}

bool stress_task(Arena *arena, const TaskPlan *plan, Error *error)
{
    Stressing stressing = begin(arena, plan);
    TaskFindings *findings = plan->findings;
    const TaskFindings *earlier = earlier_line(plan, "undisturbed");
    if (earlier)
        *findings = *earlier;
    bool is_done = !keep_earlier_results(&stressing).count && earlier;
    size_t kept = findings->scenarios.count;
    if (kept)
        experiment_note(plan->experiment, "%s%s: keeping the earlier result of %zu scenario%s",
                        plan->place, findings->work_unit, kept, plural(kept));
    is_done = is_done || run_what_is_left(&stressing, error);
    LIST_SORT(findings->scenarios, by_place_in_table);
    if (plan->request->options.scenarios.count)
        findings->left_out.count = 0;
    return is_done;
}

void give_up_task(Arena *arena, const TaskPlan *plan, const Error *problem)
{
    Stressing stressing = begin(arena, plan);
    plan->findings->undisturbed =
        (ScenarioResult){"undisturbed", problem->cause,
                         report_of_error(arena, NULL, problem).verdict->summary, .command = ""};
    note_unmade(&stressing, keep_earlier_results(&stressing));
}
