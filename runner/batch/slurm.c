#include "batch/slurm.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/write.h"
#include "batch/merge.h"
#include "batch/slurm_queue.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_SHARDS = 16 };

/* This is long because a controller that restarts is away for a while, and its jobs run on. */
static const double longest_outage_seconds = 600;

typedef struct {
    const BatchPlan *plan;
    const SlurmOptions *options;
    Words shard_words;
    const char *directory;
    long shards;
    SlurmJob job;
    double submitted_at;
    Words shown_reasons;
} JobArray;

static const char *shard_directory(Arena *arena, const JobArray *array, long shard)
{
    return text_format(arena, "%s/shard-%ld", array->directory, shard);
}

static const char *shard_log(Arena *arena, const JobArray *array, long shard)
{
    return text_format(arena, "%s/slurm-%ld.log", array->directory, shard);
}

/* In a name with a backslash, Slurm drops the backslash and does not fill in the shard's number.
 * The script then opens the log itself, which loses only Slurm's own messages. */
static bool slurm_can_name_logs(const JobArray *array)
{
    return !strchr(array->directory, '\\');
}

static const char *script_of(Arena *arena, const JobArray *array)
{
    const char *redirection =
        slurm_can_name_logs(array)
            ? ""
            : text_format(arena, "exec > %s\"$SLURM_ARRAY_TASK_ID\".log 2>&1\n",
                          shell_quote(arena, path_join(arena, array->directory, "slurm-")));
    Words tool = array->plan->replay->tool;
    return text_format(arena,
                       SLURM_SCRIPT_START
                       "%s || exit 125\n%s"
                       "exec %s batch %s --shard \"$SLURM_ARRAY_TASK_ID/%ld\" --out "
                       "%s\"$SLURM_ARRAY_TASK_ID\"%s%s\n",
                       shell_quote(arena, path_real(arena, ".")), redirection,
                       shell_quote(arena, path_real(arena, "/proc/self/exe")),
                       shell_command(arena, array->shard_words), array->shards,
                       shell_quote(arena, path_join(arena, array->directory, "shard-")),
                       tool.count ? " -- " : "", shell_command(arena, tool));
}

static Words sbatch_options(Arena *arena, const JobArray *array)
{
    const SlurmOptions *options = array->options;
    long jobs = array->plan->options->jobs;
    Words argv = WORDS(arena, "--job-name=boinc-replay");
    if (slurm_can_name_logs(array))
        words_format(arena, &argv, "--output=%s/slurm-%%a.log",
                     text_replace(arena, array->directory, "%", "%%"));
    else
        words_add(arena, &argv, "--output=/dev/null");
    words_format(arena, &argv, "--array=1-%ld", array->shards);
    words_format(arena, &argv, "--cpus-per-task=%ld",
                 jobs            ? jobs
                 : options->gpus ? options->gpus
                                 : 1);
    if (options->gpus)
        words_format(arena, &argv, "--gres=gpu:%ld", options->gpus);
    if (options->partition)
        words_format(arena, &argv, "--partition=%s", options->partition);
    words_extend(arena, &argv, options->sbatch_options);
    return argv;
}

/* A reason is noted only while no shard runs, since the others usually just wait their turn. */
static void show_queue(Arena *arena, JobArray *array, const QueueState *state)
{
    SCOPED_ARENA(scratch);
    const Experiment *experiment = array->plan->experiment;
    FOR_EACH (reason, state->reasons) {
        if (state->running || words_contain(array->shown_reasons, *reason))
            continue;
        words_add(arena, &array->shown_reasons, text_copy(arena, *reason));
        experiment_note(experiment, "Slurm job %s is pending. Slurm's reason: %s",
                        array->job.number, *reason);
    }
    const char *waited = duration_text(&scratch, running_seconds() - array->submitted_at);
    const char *reasons = words_join(&scratch, state->reasons, ", ");
    experiment_status(experiment,
                      text_format(&scratch, "%s: %zu shards running, %zu pending%s%s", waited,
                                  state->running, state->pending, *reasons ? ": " : "", reasons));
}

static bool cancel(Arena *arena, const JobArray *array, Error *error)
{
    const char *job = array->job.number, *problem = slurm_cancel(arena, &array->job);
    return problem ? FAIL(error, CAUSE_INTERRUPTED,
                          "interrupted, and Slurm job %s could not be cancelled: %s", job, problem)
                   : FAIL(error, CAUSE_INTERRUPTED, "interrupted; Slurm job %s was cancelled", job);
}

/* Links are refused here, because Slurm would write a log through one, and a shard would take one
 * in its --out for the user's own. */
static bool prepare_shard(const JobArray *array, long shard, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *directory = shard_directory(&scratch, array, shard);
    if (!refuse_symbolic_link(directory, error) ||
        !refuse_symbolic_link(shard_log(&scratch, array, shard), error))
        return false;
    /* An old report is removed, so that a shard counts only if this submission finishes it. */
    if (directory_is_of_kind(directory, &batch_kind))
        remove_file(path_join(&scratch, directory, REPORT_FILE));
    return true;
}

static bool submit(Arena *arena, JobArray *array, Error *error)
{
    SlurmJob *job = &array->job;
    Words ended = {0};
    job->script = path_join(arena, array->directory, SLURM_SCRIPT);
    if (!path_of_command(arena, "sbatch"))
        return FAIL(error, CAUSE_TOOL_NOT_FOUND,
                    "cannot find sbatch; --slurm needs Slurm's client commands");
    job->may_exist = !slurm_earlier_jobs(arena, job->script, &ended, error);
    if (job->may_exist)
        return false;
    for (long shard = 1; shard <= array->shards; shard++)
        if (!prepare_shard(array, shard, error))
            return false;
    return file_write(job->script, script_of(arena, array), 0777, error) &&
           slurm_submit(arena, job, sbatch_options(arena, array), ended, error);
}

/* Returns true once the array has left the queue, however its shards ended. */
static bool wait_for_array(Arena *arena, JobArray *array, Error *error)
{
    experiment_note(array->plan->experiment, "Waiting for Slurm job %s. Ctrl-C cancels it.",
                    array->job.number);
    double start = array->submitted_at = running_seconds(), last_answer = start;
    for (double next = start;; sleep_seconds(0.1)) {
        if (!check_interrupt(error))
            return cancel(arena, array, error);
        if (running_seconds() < next)
            continue;
        SCOPED_ARENA(scratch);
        QueueState state = slurm_queue_state(&scratch, &array->job);
        double now = running_seconds();
        if (state.is_known && !state.pending && !state.running)
            return true;
        if (state.is_known) {
            show_queue(arena, array, &state);
            last_answer = now;
        }
        if (now - last_answer > longest_outage_seconds)
            return FAIL(
                error, CAUSE_SYSTEM_ERROR,
                "squeue does not answer; when job %s has ended, run `boinc-replay merge %s`",
                array->job.number, shell_quote(arena, array->directory));
        /* It asks ever less often, because all users of the cluster share the controller. */
        next = now + fmin(1 + (now - start) / 20, 30);
    }
}

static bool merge_finished_shards(Arena *arena, const JobArray *array, Batch *batch, Error *error)
{
    Words finished = {0}, failures = {0};
    for (long shard = 1; shard <= array->shards; shard++) {
        const char *log = shard_log(arena, array, shard),
                   *directory = shard_directory(arena, array, shard);
        if (directory_has_mark(directory, &batch_kind) &&
            is_file(path_join(arena, directory, REPORT_FILE)))
            words_add(arena, &finished, directory);
        else
            words_format(arena, &failures, "shard %ld left no report; %s%s%s", shard, log,
                         is_file(log) ? " ends: " : " was never written",
                         file_last_line(arena, log));
    }
    if (!finished.count)
        return FAIL(error, CAUSE_NO_EVIDENCE, "no shard ran: %s",
                    failures.count ? failures.items[0] : "");
    words_extend(arena, &batch->warnings, failures);
    return merge_shards(arena, finished, batch, error);
}

bool run_batch_on_slurm(Arena *arena, const BatchPlan *plan, const SlurmOptions *options,
                        Words shard_words, Batch *batch, Error *error)
{
    OutDirectory *directory = &plan->experiment->directory;
    WorkUnits units = {0};
    Words warnings = {0}; /* These are dropped, because each shard repeats them. */
    if (!find_work_units(arena, plan->options->paths, &units, &warnings, error) ||
        !out_directory_open(arena, plan->replay->out, "batch", &slurm_kind, directory, error))
        return false;
    JobArray array = {plan, options, shard_words, directory->path, .shards = options->shards};
    if (!array.shards)
        array.shards = units.count < DEFAULT_SHARDS ? (long)units.count : DEFAULT_SHARDS;
    if (submit(arena, &array, error) && wait_for_array(arena, &array, error))
        return merge_finished_shards(arena, &array, batch, error);
    if (error->cause == CAUSE_INTERRUPTED)
        experiment_stop(plan->experiment, true);
    else if (!array.job.may_exist && directory->topmost_made)
        experiment_discard(plan->experiment, SLURM_SCRIPT);
    return false;
}
