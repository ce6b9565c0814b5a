#include "batch/slurm_queue.h"

#include "base/child.h"
#include "base/path.h"
#include "slot/environment.h"

#include <string.h>
#include <unistd.h>

/* This is long because a controller that restarts is away for a while. */
static const double command_timeout_seconds = 120;

/* The first two filter the jobs that a command sees. The others would make sbatch wait for the job,
 * and take errors out of the shards' logs. The user's other SBATCH variables apply. */
#define HIDDEN_VARIABLES "SQUEUE_*|SCANCEL_*|SBATCH_WAIT=*|SBATCH_ERROR=*"

#define ENDED_STATES                                                                               \
    "COMPLETED|FAILED|CANCELLED|TIMEOUT|NODE_FAIL|BOOT_FAIL|DEADLINE|OUT_OF_MEMORY|PREEMPTED|"     \
    "REVOKED"

static const char *run_command(Arena *arena, Words argv, int *status)
{
    const char *program = path_of_command(arena, argv.items[0]);
    *status = -1;
    if (!program)
        return text_format(arena, "cannot find %s", argv.items[0]);
    argv.items[0] = program;
    ChildCommand command = {argv, .seconds = command_timeout_seconds, .ignores_interrupts = true};
    FOR_EACH (variable, environment_with(arena, (Words){0}))
        if (!matches_any(HIDDEN_VARIABLES, *variable))
            words_add(arena, &command.environment, *variable);
    return text_trim(arena, command_output(arena, &command, status));
}

typedef struct {
    const char *number, *state, *detail;
} QueueRow;

typedef struct {
    bool is_known;
    LIST(QueueRow) rows;
} QueueRows;

/* Gives a row for each shard. `detail` is one field of squeue's --format. */
static QueueRows list_queue(Arena *arena, Words selection, const char *detail)
{
    Words argv = text_split(arena, "squeue --noheader --array --all --states=all", " ");
    words_format(arena, &argv, "--format=job %%F %%T %s", detail);
    words_extend(arena, &argv, selection);
    int status;
    const char *answer = run_command(arena, argv, &status);
    QueueRows queue = {.is_known = !status || strstr(answer, "Invalid job id")};
    FOR_EACH (line, text_split(arena, answer, "\n")) {
        Words fields = text_split(arena, *line, " ");
        if (!starts_with(*line, "job ") || fields.count < 3)
            continue;
        const char *state = strstr(*line, fields.items[2]);
        *LIST_ADD(arena, &queue.rows) = (QueueRow){fields.items[1], fields.items[2],
                                                   text_trim(arena, state + strcspn(state, " "))};
    }
    return queue;
}

static QueueRows jobs_with_script(Arena *arena, const char *script)
{
    QueueRows all =
        list_queue(arena, WORDS(arena, text_format(arena, "--user=%u", getuid())), "%o");
    QueueRows found = {.is_known = all.is_known};
    FOR_EACH (row, all.rows)
        if (text_equal(row->detail, script))
            *LIST_ADD(arena, &found.rows) = *row;
    return found;
}

bool slurm_earlier_jobs(Arena *arena, const char *script, Words *ended, Error *error)
{
    FOR_EACH (row, jobs_with_script(arena, script).rows) {
        if (!matches_any(ENDED_STATES "|COMPLETING", row->state))
            return FAIL(error, CAUSE_CANNOT_START,
                        "Slurm job %s is still using %s; wait for it, or run `scancel %s`",
                        row->number, path_directory(arena, script), row->number);
        words_add_once(arena, ended, row->number);
    }
    return true;
}

/* Warnings may come before the line "JOB" or "JOB;CLUSTER". */
static void read_job_number(Arena *arena, Words lines, SlurmJob *job)
{
    FOR_EACH (line, lines) {
        Words parts = text_split(arena, *line, ";");
        long number;
        if (!parts.count || !parse_integer(parts.items[0], &number))
            continue;
        job->number = parts.items[0];
        job->cluster_option =
            parts.count > 1 ? text_format(arena, "--clusters=%s", parts.items[1]) : NULL;
    }
}

/* What sbatch prints, and its status, depend on the user's options. It may also have lost the
 * controller's answer. So the queue is asked, and only a plain refusal proves that there is no job.
 */
static bool find_job_or_explain(Arena *arena, SlurmJob *job, Words ended, const char *answer,
                                int status, Error *error)
{
    FOR_EACH (row, jobs_with_script(arena, job->script).rows)
        if (!words_contain(ended, row->number))
            job->number = row->number;
    if (job->number)
        return true;
    job->may_exist =
        status <= 0 || !matches_any("*error*|*option*", answer) || strstr(answer, "timed out");
    if (job->may_exist)
        return FAIL(error, CAUSE_CANNOT_START,
                    "sbatch gave no job number%s%s; %s is kept, in case a job uses it",
                    *answer ? ": " : "", answer, path_directory(arena, job->script));
    return FAIL(error, CAUSE_CANNOT_START, "sbatch did not take the job: %s%s", answer,
                strstr(answer, "Invalid job array")
                    ? "; --shards must be less than the cluster's MaxArraySize, which `scontrol "
                      "show config` gives"
                    : "");
}

bool slurm_submit(Arena *arena, SlurmJob *job, Words options, Words ended, Error *error)
{
    Words argv = WORDS(arena, "sbatch", "--parsable");
    FOR_EACH (option, options)
        if (!matches_any("--wait|-W", *option)) /* We wait ourselves, and can be interrupted. */
            words_add(arena, &argv, *option);
    words_add(arena, &argv, job->script);
    int status;
    Words lines = text_split(arena, run_command(arena, argv, &status), "\n");
    job->may_exist = true;
    read_job_number(arena, lines, job);
    return job->number ||
           find_job_or_explain(arena, job, ended, words_join(arena, lines, "; "), status, error);
}

static Words with_cluster(Arena *arena, const SlurmJob *job, Words words)
{
    if (job->cluster_option)
        words_add(arena, &words, job->cluster_option);
    return words;
}

QueueState slurm_queue_state(Arena *arena, const SlurmJob *job)
{
    Words selection = WORDS(arena, text_format(arena, "--jobs=%s", job->number));
    QueueRows queue = list_queue(arena, with_cluster(arena, job, selection), "%r");
    QueueState state = {.is_known = queue.is_known};
    FOR_EACH (row, queue.rows) {
        bool is_pending = text_equal(row->state, "PENDING");
        state.pending += is_pending;
        state.running += !is_pending && !matches_any(ENDED_STATES, row->state);
        state.completing += text_equal(row->state, "COMPLETING");
        if (is_pending && !matches_any("None|", row->detail))
            words_add_once(arena, &state.reasons, row->detail);
    }
    return state;
}

/* scancel succeeds even if it has cancelled nothing, so the queue is asked afterwards. */
const char *slurm_cancel(Arena *arena, const SlurmJob *job)
{
    Words argv = with_cluster(arena, job, WORDS(arena, "scancel"));
    words_add(arena, &argv, job->number);
    int status;
    const char *answer = run_command(arena, argv, &status);
    if (status)
        return *answer ? answer : "scancel failed";
    QueueState state = slurm_queue_state(arena, job);
    return state.pending || state.running > state.completing ? "it is still in the queue" : NULL;
}
