/* These cases give the right result wherever they are stopped, and lose no checkpoint. */
#include "job.h"

#include <fcntl.h>
#include <unistd.h>

static const char *const alternatives[] = {"state.0", "state.1"};
static unsigned older; /* The next checkpoint goes to this one of two places. */
static int held_file;

static void restore_newer_file(Job *job)
{
    restore_from(job, alternatives[0]);
    uint64_t first = job->state.step;
    restore_from(job, alternatives[1]);
    older = first && job->state.step == first;
}

static void overwrite_older_file(Job *job)
{
    write_file(alternatives[older], O_TRUNC, &job->state, sizeof job->state);
    older = !older;
}

/* A record takes two writes, so a kill can leave half of one. */
static void write_in_two_parts(int file, const State *state)
{
    write_bytes(file, state, sizeof *state / 2);
    write_bytes(file, (const char *)state + sizeof *state / 2, sizeof *state / 2);
}

static void replay_journal(Job *job)
{
    held_file = open_file("journal", O_RDWR | O_APPEND);
    off_t length = 0;
    for (State record;
         read(held_file, &record, sizeof record) == sizeof record && is_intact(record);
         length += (off_t)sizeof record)
        job->state = record;
    require(!ftruncate(held_file, length), "journal");
}

static void append_to_journal(Job *job)
{
    write_in_two_parts(held_file, &job->state);
}

static void restore_newer_half(Job *job)
{
    held_file = open_file("state", O_RDWR);
    State half;
    for (unsigned i = 0; i < 2 && read(held_file, &half, sizeof half) == sizeof half; i++)
        if (is_intact(half) && half.step > job->state.step) {
            job->state = half;
            older = !i;
        }
}

static void overwrite_older_half(Job *job)
{
    require(lseek(held_file, (off_t)(older * sizeof job->state), SEEK_SET) >= 0, "state");
    write_in_two_parts(held_file, &job->state);
    older = !older;
}

enum { WORKERS = 3 };
static pthread_barrier_t barrier;
static uint64_t shares[WORKERS];

/* The API suspends only the main thread. The workers stop too, since it hands out each step. */
static void *work_on_share(void *share)
{
    for (uint64_t *number = share;;) {
        pthread_barrier_wait(&barrier);
        sleep_one_step();
        *number = mixed(*number);
        pthread_barrier_wait(&barrier);
    }
    return NULL;
}

static void start_workers(Job *job)
{
    (void)job;
    pthread_barrier_init(&barrier, NULL, WORKERS + 1);
    for (int i = 0; i < WORKERS; i++)
        start_thread(work_on_share, &shares[i]);
}

static void share_out(Job *job)
{
    for (unsigned i = 0; i < WORKERS; i++)
        shares[i] = job->state.value + i;
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < WORKERS; i++)
        job->state.value ^= shares[i];
}

const Case sound_cases[] = {
    {.name = "rename"},
    {.name = "alternating-files", .restore = restore_newer_file, .save = overwrite_older_file},
    {.name = "journal", .restore = replay_journal, .save = append_to_journal},
    {.name = "two-halves", .restore = restore_newer_half, .save = overwrite_older_half},
    {.name = "output-cut-back", .start = cut_output_back, .after_step = append_line},
    {.name = "threads", .start = start_workers, .work = share_out},
    {.name = "polling", .obey = obey_all},
    {0},
};
