#include "batch/slurm.h"

#include "base/child.h"
#include "base/clock.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/write.h"
#include "batch/merge.h"
#include "slot/environment.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_SHARDS = 16 };

/* These are long because a controller that restarts is away for a while, and its jobs run on. */
static const double command_timeout_seconds = 120, longest_outage_seconds = 600;

typedef struct {
    const BatchPlan *plan;
    const SlurmOptions *options;
    Words shard_words;
    const char *directory;
    long shards;
    const char *job;
    const char *cluster_option; /* This is NULL unless sbatch named a cluster. */
    double submitted_at;
    bool was_announced;
} JobArray;

static const char *shard_directory(Arena *arena, const JobArray *array, long shard)
{
    return text_format(arena, "%s/shard-%ld", array->directory, shard);
}

static const char *shard_log(Arena *arena, const JobArray *array, long shard)
{
    return text_format(arena, "%s/slurm-%ld.log", array->directory, shard);
}

static const char *script_of(Arena *arena, const JobArray *array)
{
    Words tool = array->plan->replay->tool;
    return text_format(arena,
                       SLURM_SCRIPT_START
                       "%s || exit 125\n"
                       "exec %s batch %s --shard \"$SLURM_ARRAY_TASK_ID/%ld\" --out "
                       "%s\"$SLURM_ARRAY_TASK_ID\"%s%s\n",
                       shell_quote(arena, path_real(arena, ".")),
                       shell_quote(arena, path_real(arena, "/proc/self/exe")),
                       shell_command(arena, array->shard_words), array->shards,
                       shell_quote(arena, path_join(arena, array->directory, "shard-")),
                       tool.count ? " -- " : "", shell_command(arena, tool));
}

static const char *slurm_command(Arena *arena, Words argv, int *status)
{
    const char *program = path_of_command(arena, argv.items[0]);
    *status = -1;
    if (!program)
        return text_format(arena, "cannot find %s", argv.items[0]);
    argv.items[0] = program;
    ChildCommand command = {argv, environment_with(arena, (Words){0}), command_timeout_seconds,
                            .ignores_interrupts = true};
    return text_trim(arena, command_output(arena, &command, status));
}

static Words sbatch_command(Arena *arena, const JobArray *array, const char *script)
{
    const SlurmOptions *options = array->options;
    long jobs = array->plan->options->jobs;
    Words argv = text_split(arena, "sbatch --parsable --job-name=boinc-replay", " ");
    words_format(arena, &argv, "--output=%s/slurm-%%a.log",
                 text_replace(arena, array->directory, "%", "%%"));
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
    words_add(arena, &argv, script);
    return argv;
}

/* Warnings may come before the line "JOB" or "JOB;CLUSTER". */
static bool submit(Arena *arena, JobArray *array, Error *error)
{
    const char *script = path_join(arena, array->directory, SLURM_SCRIPT);
    if (!path_of_command(arena, "sbatch"))
        return FAIL(error, CAUSE_TOOL_NOT_FOUND,
                    "cannot find sbatch; --slurm needs Slurm's client commands");
    if (!file_write(script, script_of(arena, array), 0777, error))
        return false;
    int status;
    const char *answer = slurm_command(arena, sbatch_command(arena, array, script), &status);
    Words lines = text_split(arena, answer, "\n");
    FOR_EACH (line, lines) {
        Words parts = text_split(arena, *line, ";");
        long number;
        if (status || !parts.count || !parse_integer(parts.items[0], &number))
            continue;
        if (parts.count > 1)
            array->cluster_option = text_format(arena, "--clusters=%s", parts.items[1]);
        array->job = parts.items[0];
        return true;
    }
    return FAIL(error, CAUSE_CANNOT_START, "sbatch did not take the job: %s",
                words_join(arena, lines, "; "));
}

static void show_queue(JobArray *array, size_t pending, size_t running)
{
    SCOPED_ARENA(scratch);
    const Experiment *experiment = array->plan->experiment;
    if (!array->was_announced)
        experiment_note(experiment, "Waiting for Slurm job %s. Ctrl-C cancels it.", array->job);
    array->was_announced = true;
    const char *waited = duration_text(&scratch, running_seconds() - array->submitted_at);
    experiment_status(experiment, text_format(&scratch, "%s: %zu shards running, %zu pending",
                                              waited, running, pending));
}

typedef enum { QUEUE_NO_ANSWER, QUEUE_HOLDS_JOB, QUEUE_IS_CLEAR } QueueAnswer;

static QueueAnswer check_queue(JobArray *array)
{
    SCOPED_ARENA(scratch);
    Words argv =
        text_split(&scratch, "squeue --noheader --array --all --format=state:%T --states=all", " ");
    if (array->cluster_option)
        words_add(&scratch, &argv, array->cluster_option);
    words_format(&scratch, &argv, "--jobs=%s", array->job);
    int status;
    const char *answer = slurm_command(&scratch, argv, &status);
    if (status)
        return strstr(answer, "Invalid job id") ? QUEUE_IS_CLEAR : QUEUE_NO_ANSWER;
    size_t pending = 0, running = 0;
    FOR_EACH (line, text_split(&scratch, answer, "\n")) {
        bool is_over = matches_any("*:COMPLETED|*:FAILED|*:CANCELLED|*:TIMEOUT|*:NODE_FAIL|*:BOOT_"
                                   "FAIL|*:DEADLINE|*:OUT_OF_MEMORY|*:PREEMPTED|*:REVOKED",
                                   *line);
        pending += text_equal(*line, "state:PENDING");
        running += starts_with(*line, "state:") && !is_over && !text_equal(*line, "state:PENDING");
    }
    show_queue(array, pending, running);
    return pending + running ? QUEUE_HOLDS_JOB : QUEUE_IS_CLEAR;
}

static bool cancel(Arena *arena, const JobArray *array, Error *error)
{
    const char *job = array->job;
    Words argv = WORDS(arena, "scancel");
    if (array->cluster_option)
        words_add(arena, &argv, array->cluster_option);
    words_add(arena, &argv, job);
    int status;
    const char *answer = slurm_command(arena, argv, &status);
    return status ? FAIL(error, CAUSE_INTERRUPTED,
                         "interrupted, and Slurm job %s could not be cancelled: %s", job, answer)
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

/* Returns true once the array has left the queue, however its shards ended. */
static bool submit_and_wait(Arena *arena, JobArray *array, Error *error)
{
    for (long shard = 1; shard <= array->shards; shard++)
        if (!prepare_shard(array, shard, error))
            return false;
    if (!submit(arena, array, error))
        return false;
    double start = array->submitted_at = running_seconds(), last_answer = start;
    for (double next = start;; sleep_seconds(0.1)) {
        if (!check_interrupt(error))
            return cancel(arena, array, error);
        if (running_seconds() < next)
            continue;
        QueueAnswer answer = check_queue(array);
        double now = running_seconds();
        if (answer == QUEUE_IS_CLEAR)
            return true;
        last_answer = answer == QUEUE_NO_ANSWER ? last_answer : now;
        if (now - last_answer > longest_outage_seconds)
            return FAIL(
                error, CAUSE_SYSTEM_ERROR,
                "squeue does not answer; when job %s has ended, run `boinc-replay merge %s`",
                array->job, shell_quote(arena, array->directory));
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
    if (submit_and_wait(arena, &array, error))
        return merge_finished_shards(arena, &array, batch, error);
    /* After a system error the array may still be running, so its directory must stay. */
    if (error->cause == CAUSE_INTERRUPTED)
        experiment_stop(plan->experiment, true);
    else if (error->cause != CAUSE_SYSTEM_ERROR && directory->topmost_made)
        experiment_discard(plan->experiment, SLURM_SCRIPT);
    return false;
}
