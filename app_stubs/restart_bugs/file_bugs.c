/* These cases have a bug in what they write or read back. None shows without a restart. */
#include "job.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/random.h>
#include <unistd.h>

static void restore_step_only(Job *job)
{
    uint64_t initial = job->state.value;
    restore_state(job);
    job->state.value = initial;
}

static void restore_one_step_early(Job *job)
{
    restore_state(job);
    job->state.step -= job->state.step > 0;
}

static void restore_from_wrong_name(Job *job)
{
    restore_from(job, "state.dat");
}

static void overwrite_in_place(Job *job)
{
    write_file("state", O_TRUNC, &job->state, sizeof job->state);
}

static void unlink_then_rename(Job *job)
{
    write_file("state.tmp", O_TRUNC, &job->state, sizeof job->state);
    unlink("state");
    require(!rename("state.tmp", "state"), "state");
}

static void save_two_files(Job *job)
{
    replace_file("position", &job->state.step, sizeof job->state.step);
    replace_file("value", &job->state.value, sizeof job->state.value);
}

static void restore_two_files(Job *job)
{
    if (read_file("position", &job->state.step, sizeof job->state.step))
        read_file("value", &job->state.value, sizeof job->state.value);
}

static void save_field_by_field(Job *job)
{
    int file = open_file("state", O_WRONLY);
    write_bytes(file, &job->state.step, sizeof job->state.step);
    write_bytes(file, &job->state.value, sizeof job->state.value);
    close(file);
}

static void restore_unchecked(Job *job)
{
    read_file("state", &job->state, sizeof job->state);
}

static void save_through_new_file(Job *job)
{
    int file = open("state.tmp", O_WRONLY | O_CREAT | O_EXCL, 0644);
    if (file < 0) {
        perror("state.tmp");
        abort();
    }
    write_bytes(file, &job->state, sizeof job->state);
    close(file);
    require(!rename("state.tmp", "state"), "state");
}

static void empty_output(Job *job)
{
    close(open_file(job->output, O_WRONLY | O_TRUNC));
}

static FILE *buffered;
static char pending[1 << 16];
static size_t pending_bytes;

static void open_buffered(Job *job)
{
    buffered = fopen(job->output, "a");
    require(buffered, job->output);
}

static void hand_lines_to_stdio(Job *job)
{
    job->state.output_bytes += fwrite(pending, 1, pending_bytes, buffered);
    pending_bytes = 0;
}

static void collect_line(Job *job)
{
    if (pending_bytes + 64 > sizeof pending)
        hand_lines_to_stdio(job);
    pending_bytes += format_line(job, pending + pending_bytes);
}

/* A quit does no harm, because exit() flushes the stream. */
static void save_without_flushing(Job *job)
{
    hand_lines_to_stdio(job);
    job->state = sealed(job->state);
    save_state(job);
}

static void close_buffered(Job *job)
{
    hand_lines_to_stdio(job);
    require(!fclose(buffered), job->output);
}

static void remove_lock_file(void)
{
    unlink("running.lock");
}

static void create_lock_file(Job *job)
{
    (void)job;
    close(open_file("running.lock", O_WRONLY | O_EXCL));
    atexit(remove_lock_file);
}

static void add_noise(Job *job)
{
    uint64_t noise = 0;
    require(getrandom(&noise, sizeof noise, 0) == sizeof noise, "getrandom");
    job->state.value ^= noise;
}

const Case file_bugs[] = {
    {.name = "state-not-restored", .restore = restore_step_only},
    {.name = "step-done-twice", .restore = restore_one_step_early},
    {.name = "checkpoint-never-read", .restore = restore_from_wrong_name},
    {.name = "overwritten-in-place", .save = overwrite_in_place},
    {.name = "unlinked-before-rename", .save = unlink_then_rename},
    {.name = "files-out-of-step", .restore = restore_two_files, .save = save_two_files},
    {.name = "half-written-accepted", .restore = restore_unchecked, .save = save_field_by_field},
    {.name = "leftover-temporary", .save = save_through_new_file},
    {.name = "output-repeated", .after_step = append_line},
    {.name = "output-emptied", .start = empty_output, .after_step = append_line},
    {.name = "output-not-flushed",
     .start = open_buffered,
     .after_step = collect_line,
     .save = save_without_flushing,
     .before_result = close_buffered},
    {.name = "stale-lock-file", .start = create_lock_file},
    {.name = "differs-each-run", .before_result = add_noise},
    {0},
};
