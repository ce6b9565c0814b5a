#include "batch/resume.h"

#include "archive/archive.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/index.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/write.h"
#include "batch/work_units.h"
#include "batch/worker.h"
#include "replay/run_directory.h"
#include "slot/environment.h"

#include <math.h>
#include <string.h>

static bool is_same_batch(Arena *arena, const BatchPlan *plan, const Heading *old,
                          const char *directory, Error *error)
{
    const Heading *heading = &plan->heading;
    if (!words_equal(old->command, heading->command) || old->shard != heading->shard ||
        old->shards != heading->shards)
        return FAIL(error, CAUSE_USAGE,
                    "the batch in %s had another shard or other options (%s); give the same to "
                    "resume it, or another --out",
                    directory, old->command.count ? shell_command(arena, old->command) : "none");
    return words_equal(old->builds, heading->builds) || plan->options->only_failed ||
           FAIL(error, CAUSE_USAGE,
                "the program has changed since the batch in %s; choose another --out, or add "
                "--only-failed to replace all its results with the new build's",
                directory);
}

/* The first release's journal says nothing of files outside the work unit, but for the program. */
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

/* It passed some runs that fail today. None of those was a whole run, without a warning, whose
 * results were compared byte for byte or not at all. */
static bool is_judged_alike_today(const Job *old, const Task *task)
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

static bool first_release_vouches(const BatchPlan *plan, const Job *job, const Job *old,
                                  const Task *task, int64_t newest_change_ns)
{
    SCOPED_ARENA(scratch);
    int64_t began_ns = file_stamp(job_report_path(&scratch, old)).modified_ns -
                       (int64_t)(1e9 * fmin(fmax(old->measured.wall, 0), 1e9));
    return text_equal(old->fingerprint, first_release_fingerprint(
                                            &scratch, plan->units.items[job->unit_index].path)) &&
           newest_change_ns <= began_ns && !needs_other_files(plan, task) &&
           is_judged_alike_today(old, task);
}

/* A run that could not be made may have lacked something of the host's, so it is tried again. */
static bool still_holds(const BatchPlan *plan, const Job *job, const Job *old)
{
    SCOPED_ARENA(scratch);
    SCOPED_SELECTION(selection);
    Error ignored;
    if (!old || cause_verdict(old->cause) == VERDICT_ERROR || !*old->fingerprint ||
        (!job_passed(old) && plan->options->only_failed) || !job_report_path(&scratch, old) ||
        !job_select_task(&scratch, plan, job, &selection, &ignored))
        return false;
    Fingerprint now = job_fingerprint(plan, job, &selection);
    return job_is_of_first_release(old)
               ? first_release_vouches(plan, job, old, &selection.task, now.newest_change_ns)
               : text_equal(old->fingerprint, now.text);
}

/* A benchmark's rounds of one work unit belong together, so they are all kept or all run again. */
static bool take_up(const BatchPlan *plan, const Record *record, Batch *batch, Error *error)
{
    Job *last = batch->jobs.items + batch->jobs.count;
    for (Job *first = batch->jobs.items, *end = first; first < last; first = end) {
        bool whole = true;
        for (; end < last && end->unit_index == first->unit_index; end++)
            whole = whole && still_holds(plan, end, record_find(record, end));
        if (!check_interrupt(error))
            return false;
        for (Job *job = first; whole && job < end; job++) {
            Job done = *record_find(record, job);

            done.unit_index = job->unit_index;
            *job = done;
        }
    }
    return true;
}

/* Each retry has the first attempt's directory name, with a number after a plus sign. */
static void remove_attempts(const char *first)
{
    SCOPED_ARENA(scratch);
    const char *path = first;
    for (long retry = 1; path_exists(path); retry++) {
        if (directory_is_our_output(path))
            remove_run(path);
        else
            remove_empty_directory(path); /* It was killed before it could leave its mark. */
        path = text_format(&scratch, "%s+%ld", first, retry);
    }
}

/* Those that the journal lists and that no longer hold, and those that were cut short. */
static void remove_old_runs(const Record *record, const Batch *batch)
{
    SCOPED_ARENA(scratch);
    Index kept = {0};
    FOR_EACH (job, batch->jobs)
        if (job->done)
            index_add(&scratch, &kept, job->run_directory, job);
    FOR_EACH (old, record->jobs) {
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
            remove_attempts(job_first_run_directory(&scratch, batch, job, record->heading.sitting));
}

static void say_what_is_run_again(Arena *arena, const BatchPlan *plan, const Record *record,
                                  Batch *batch)
{
    Words changed = {0};
    FOR_EACH (part, plan->heading.parts)
        if (heading_differs_in(&record->heading, part))
            words_add(arena, &changed, part->name);
    size_t lost = 0, lost_of_first_release = 0;
    FOR_EACH (job, batch->jobs) {
        const Job *old = job->done ? NULL : record_find(record, job);
        lost += old && job_passed(old);
        lost_of_first_release += old && job_passed(old) && job_is_of_first_release(old);
    }
    const char *reason = NULL;
    if (!words_equal(record->heading.builds, plan->heading.builds))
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

bool resume_batch(Arena *arena, BatchPlan *plan, Batch *batch, Error *error)
{
    Record record;
    if (!record_read(arena, batch->directory, &record, error))
        return false;
    const Heading *old = &record.heading;
    plan->heading.sitting = old->sitting + 1;
    if (!old->sitting)
        return true;
    if (!is_same_batch(arena, plan, old, batch->directory, error) ||
        !take_up(plan, &record, batch, error))
        return false;
    say_what_is_run_again(arena, plan, &record, batch);
    remove_old_runs(&record, batch);
    const char *report = path_join(arena, batch->directory, REPORT_FILE);
    /* The first release unpacked here, and left the folder behind if it was killed. */
    if (!old->parts.count && !path_exists(report))
        remove_tree(text_format(arena, "%s/scratch-%ld", batch->directory, old->sitting));
    remove_file(report);
    if (is_benchmark(plan->options))
        remove_file(path_join(arena, batch->directory, BENCHMARK_FILE));
    return true;
}
