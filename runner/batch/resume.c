#include "batch/resume.h"

#include "archive/archive.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/write.h"
#include "experiment/cleanup.h"
#include "slot/environment.h"

#include <math.h>
#include <string.h>

static bool is_same_batch(Arena *arena, const BatchPlan *plan, const json_t *header,
                          const char *directory, Error *error)
{
    const json_t *old = plan->experiment->earlier.header;
    Words command = words_of_json(arena, json_at(old, "batch"));
    if (!same_member(old, header, "batch") || !same_member(old, header, "shard") ||
        !same_member(old, header, "shards"))
        return FAIL(error, CAUSE_USAGE,
                    "the batch in %s had another shard or other options (%s); give the same to "
                    "resume it, or another --out",
                    directory, command.count ? shell_command(arena, command) : "none");
    return same_member(old, header, "builds") || plan->options->only_failed ||
           FAIL(error, CAUSE_USAGE,
                "the program has changed since the batch in %s; choose another --out, or add "
                "--only-failed to replace all its results with the new build's",
                directory);
}

/* Of the files outside the work unit, the first release's journal covers only the program. */
static bool needs_other_files(const BatchPlan *plan, const Task *task)
{
    const ReplayOptions *replay = plan->replay;
    FOR_EACH (file, task->files)
        if (file->chosen_by_user && !file->main_program)
            return true;
    return plan->task->rule_file || plan->task->expect || replay->tool.count ||
           !is_empty(variable_value(replay->variables, "LD_PRELOAD")) ||
           !is_empty(variable_value(replay->variables, "LD_LIBRARY_PATH"));
}

/* The first release passed some runs that this one fails. Both agree on a whole run that had no
 * warning, and whose results were compared byte for byte or not at all. */
static bool both_releases_agree(const Job *old, const Task *task)
{
    SCOPED_ARENA(scratch);
    AUTO_JSON json_t *report = job_report(old);
    Words expected = *task->expected ? tree_names(&scratch, task->expected) : (Words){0};
    FOR_EACH (name, expected)
        if (is_packed(path_join(&scratch, task->expected, *name)))
            return false;
    return old->cause != CAUSE_STOPPED_EARLY && !json_array_size(json_at(report, "warnings")) &&
           !*json_text_at(report, "task.profile") && !task->profile && !task->rules.count &&
           !task->resume && !task->version.is_wrapper;
}

static bool first_release_result_is_valid(const BatchPlan *plan, const Job *job, const Job *old,
                                          const Task *task, int64_t newest_change_ns)
{
    SCOPED_ARENA(scratch);
    int64_t began_ns = file_stamp(job_report_path(&scratch, old)).modified_ns -
                       (int64_t)(1e9 * fmin(fmax(old->measured.wall, 0), 1e9));
    return text_equal(old->fingerprint,
                      first_release_fingerprint(&scratch, job_work_unit(plan, job)->path)) &&
           newest_change_ns <= began_ns && !needs_other_files(plan, task) &&
           both_releases_agree(old, task);
}

static const Job *earlier_result(const BatchPlan *plan, const Job *job)
{
    const JournalEntry *entry = batch_journal_find(&plan->experiment->earlier, job);
    return entry ? entry->result : NULL;
}

/* A run that could not be made may have lacked something of the host's, so it is tried again. */
static bool has_valid_result(const BatchPlan *plan, const Job *job)
{
    SCOPED_ARENA(scratch);
    SCOPED_TRIAL(trial);
    const Job *old = earlier_result(plan, job);
    if (!old || cause_verdict(old->cause) == VERDICT_ERROR || !*old->fingerprint ||
        (!job_passed(old) && plan->options->only_failed) || !job_report_path(&scratch, old) ||
        !job_load_trial(&scratch, plan, job, &trial, IGNORED_ERROR))
        return false;
    Fingerprint now = job_fingerprint(plan, &trial);
    if (job_is_of_first_release(old))
        return first_release_result_is_valid(plan, job, old, &trial.selection.task,
                                             now.newest_change_ns);
    return text_equal(old->fingerprint, now.text);
}

/* A benchmark's rounds of one work unit belong together, so they are all kept or all run again. */
static bool keep_valid_results(Arena *arena, const BatchPlan *plan, Batch *batch,
                               JournalEntries *kept, Error *error)
{
    Job *last = batch->jobs.items + batch->jobs.count;
    for (Job *first = batch->jobs.items, *end = first; first < last; first = end) {
        size_t unit_index = first->unit_index;
        bool all_valid = true;
        for (; end < last && end->unit_index == unit_index; end++)
            all_valid = all_valid && has_valid_result(plan, end);
        if (!check_interrupt(error))
            return false;
        for (Job *job = first; all_valid && job < end; job++) {
            const JournalEntry *entry = batch_journal_find(&plan->experiment->earlier, job);
            *LIST_ADD(arena, kept) = entry;
            *job = *(const Job *)entry->result;
            job->unit_index = unit_index;
        }
    }
    return true;
}

static void remove_attempts(const char *first)
{
    SCOPED_ARENA(scratch);
    const char *path = first;
    for (long retry = 1; path_exists(path); retry++) {
        if (directory_is_our_output(path))
            remove_run(path);
        else
            remove_empty_directory(path); /* It was killed before it could leave its mark. */
        path = attempt_directory(&scratch, first, retry);
    }
}

/* Removes the runs that the journal lists and that are not kept, and those that were cut short. */
static void remove_old_runs(const BatchPlan *plan, const Batch *batch)
{
    SCOPED_ARENA(scratch);
    Index kept = {0};
    FOR_EACH (job, batch->jobs)
        if (job->done)
            index_add(&scratch, &kept, job->run_directory, job);
    FOR_EACH (entry, plan->experiment->earlier.entries) {
        const Job *old = (*entry)->result;
        if (index_find(&kept, old->run_directory))
            continue;
        const char *retry = strchr(path_name(old->run_directory), '+');
        if (retry)
            remove_attempts(
                text_slice(&scratch, old->run_directory, (size_t)(retry - old->run_directory)));
        remove_run(old->run_directory);
    }
    FOR_EACH (job, batch->jobs)
        if (!job->done)
            remove_attempts(job_first_run_directory(&scratch, batch, job, plan->invocation - 1));
}

static void warn_of_discarded_results(Arena *arena, const BatchPlan *plan, const json_t *header,
                                      Batch *batch)
{
    const json_t *earlier = plan->experiment->earlier.header;
    Words changed = {0};
    FOR_EACH_JSON (input, json_at(header, "common"))
        if (common_input_differs(json_at(earlier, "common"), input))
            words_add(arena, &changed, json_text_at(input, "name"));
    size_t lost = 0, lost_of_first_release = 0;
    FOR_EACH (job, batch->jobs) {
        const Job *old = job->done ? NULL : earlier_result(plan, job);
        lost += old && job_passed(old);
        lost_of_first_release += old && job_passed(old) && job_is_of_first_release(old);
    }
    const char *reason = NULL;
    if (!same_member(earlier, header, "builds"))
        reason = "they were from an earlier build of the program";
    else if (lost_of_first_release)
        reason = "an earlier release judged them, and its journal cannot vouch for them";
    else if (changed.count)
        reason = text_format(arena, "of a change in %s", words_join(arena, changed, ", and in "));
    if (lost && reason)
        words_format(arena, &batch->warnings, "%zu of the earlier passes did not count, because %s",
                     lost, reason);
    if (batch->jobs.count && !batch_totals(batch).not_run)
        words_add(arena, &batch->warnings,
                  "nothing was left to run, so these results are all from before");
    warn_of_first_release(arena, batch);
}

static void remove_old_reports(Arena *arena, const BatchPlan *plan, const char *directory)
{
    const char *report = path_join(arena, directory, REPORT_FILE);
    /* The first release unpacked here, and left the folder behind if it was killed. */
    if (!json_at(plan->experiment->earlier.header, "common") && !path_exists(report))
        remove_tree(text_format(arena, "%s/scratch-%ld", directory, plan->invocation - 1));
    remove_file(report);
    if (is_benchmark(plan->options))
        remove_file(path_join(arena, directory, BENCHMARK_FILE));
}

bool start_or_resume_batch(Arena *arena, BatchPlan *plan, Batch *batch, Error *error)
{
    Experiment *experiment = plan->experiment;
    AUTO_JSON json_t *header = plan_header(plan, batch, error);
    JournalEntries kept = {0};
    if (!header || !experiment_open(arena, experiment, plan->replay->out, &batch_kind,
                                    &batch_journal, header, error))
        return false;
    batch->directory = experiment->directory.path;
    const char *runs = path_join(arena, batch->directory, RUNS_FOLDER);
    if (!refuse_symbolic_link(runs, error) ||
        !batch_journal_check(&experiment->earlier, batch->directory, error))
        return false;
    plan->invocation = header_number(experiment->earlier.header, "sitting") + 1;
    json_object_set_new(header, "sitting", json_integer(plan->invocation));
    if (plan->invocation > 1) {
        if (!is_same_batch(arena, plan, header, batch->directory, error) ||
            !keep_valid_results(arena, plan, batch, &kept, error))
            return false;
        warn_of_discarded_results(arena, plan, header, batch);
        remove_old_runs(plan, batch);
        remove_old_reports(arena, plan, batch->directory);
    }
    bool started = experiment_start(experiment, header, kept, error);
    journal_release(&experiment->earlier);
    return started && make_directories(runs, 0777, error);
}
