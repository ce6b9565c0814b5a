#include "stress/stress.h"

#include "base/escape.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/write.h"
#include "batch/work_units.h"
#include "bundle/saved.h"
#include "experiment/fingerprint.h"
#include "stress/stress_journal.h"
#include "stress/stress_report.h"
#include "stress/stress_task.h"
#include "task/container.h"

/* `path` is NULL for the task that the options choose. */
static bool load(Arena *arena, const TaskPlan *plan, const char *path, Trial *trial, Error *error)
{
    const StressRequest *request = plan->request;
    *trial = (Trial){.request = *request->task, .options = *request->replay};
    trial->request.unpack_in = plan->experiment->temporary;
    trial->options.callbacks = plan->experiment->progress.run;
    if (path) {
        trial->request.wu = path;
        trial->options.task_words = WORDS(arena, "--wu", path);
        words_extend(arena, &trial->options.task_words, request->replay->task_words);
        if (!is_saved_work_unit(path))
            return explain_damaged_work_unit(path, error);
    }
    return trial_load(arena, trial, error) &&
           trial_check_added_options(trial, request->replay, "stress", error) &&
           task_find_container(arena, &trial->selection.task, error) &&
           runtime_check_use(&trial->selection.task,
                             (RuntimeUse){.has_client = true, .is_disturbed = true}, error);
}

/* The plan comes with the fingerprint of the options alone. */
static bool stress_unit(Arena *arena, TaskPlan plan, const WorkUnit *unit, size_t number,
                        Error *error)
{
    SCOPED_TRIAL(trial);
    plan.trial = &trial;
    if (!load(arena, &plan, unit->path, &trial, error)) {
        if (!unit->path || error->cause == CAUSE_INTERRUPTED)
            return false;
        plan.fingerprint = NULL;
        give_up_task(arena, &plan, error);
        return true;
    }
    if (!unit->path)
        plan.findings->work_unit = text_copy(arena, trial.selection.task.name);
    Fingerprint fingerprint = fingerprint_of_trial(&trial, plan.fingerprint);
    plan.fingerprint = fingerprint.text;
    plan.folder = text_format(arena, "%s/runs/%03zu-%s", plan.experiment->directory.path, number,
                              safe_file_name(arena, plan.findings->work_unit, 60));
    return stress_task(arena, &plan, error);
}

/* Every earlier line stays in the journal, since only a task's turn shows which still hold. */
static bool open_directory(Arena *arena, const StressRequest *request, Experiment *experiment,
                           Error *error)
{
    Words identity = words_copy(arena, request->identity);
    words_extend(arena, &identity, request->paths);
    AUTO_JSON json_t *header = stress_journal_header(identity);
    if (!experiment_open(arena, experiment, request->replay->out, &stress_kind, &stress_journal,
                         header, error) ||
        !refuse_symbolic_link(path_join(arena, experiment->directory.path, "runs"), error))
        return false;
    remove_file(path_join(arena, experiment->directory.path, STRESS_FILE));
    return experiment_start(experiment, header, experiment->earlier.entries, error);
}

bool stress(Arena *arena, const StressRequest *request, Experiment *experiment,
            StressFindings *findings, Error *error)
{
    *findings = (StressFindings){0};
    WorkUnits units = {0};
    if (!request->paths.count)
        *LIST_ADD(arena, &units) = (WorkUnit){.title = ""};
    else if (!find_work_units(arena, request->paths, &units, &findings->warnings, error))
        return false;
    if (!open_directory(arena, request, experiment, error))
        return false;
    findings->directory = experiment->directory.path;
    FOR_EACH (unit, units)
        *LIST_ADD(arena, &findings->tasks) = (TaskFindings){.work_unit = unit->title};

    const char *fingerprint = fingerprint_of_options(arena, request->identity);
    bool is_done = true;
    for (size_t i = 0; is_done && i < units.count; i++) {
        SCOPED_ARENA(scratch); /* A large folder must not fill the memory. */
        TaskPlan plan = {
            request, experiment, .fingerprint = fingerprint,
            .place = units.count > 1 ? text_format(&scratch, "[%zu/%zu] ", i + 1, units.count) : "",
            .findings = &findings->tasks.items[i]};
        is_done =
            check_interrupt(error) && stress_unit(&scratch, plan, &units.items[i], i + 1, error);
        *plan.findings = task_findings_copy(arena, plan.findings);
    }
    findings->was_interrupted = !is_done && error->cause == CAUSE_INTERRUPTED;
    if (!is_done && !findings->was_interrupted && !experiment->done &&
        !path_exists(path_join(arena, findings->directory, "runs"))) {
        experiment_discard(experiment, JOURNAL_FILE);
        return false;
    }
    if (is_done && experiment->done == experiment->kept && stress_totals(findings).passed)
        words_add(arena, &findings->warnings,
                  "nothing was left to run, so these results are all from before");
    experiment_stop(experiment, !is_done);
    return (is_done || findings->was_interrupted) &&
           file_write(path_join(arena, findings->directory, STRESS_FILE),
                      stress_json(arena, findings), 0666, error);
}
