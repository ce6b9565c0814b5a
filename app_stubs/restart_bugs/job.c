/* These are the parts that the cases share. They use no buffers and no heap, since the API may
 * call exit() from a signal handler in the midst of any of them. */
#include "job.h"

#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

void require(bool is_fine, const char *what)
{
    if (is_fine)
        return;
    perror(what);
    exit(boinc_finish(1));
}

uint64_t mixed(uint64_t number)
{
    number = (number ^ number >> 31) * 6364136223846793005U + 1;
    return number ^ number >> 29;
}

void sleep_one_step(void)
{
    struct timespec left = {.tv_nsec = 1000000000 / STEPS_PER_SECOND};
    while (nanosleep(&left, &left))
        continue;
}

void block_timer_signal(bool is_blocked)
{
    sigset_t timer;
    sigemptyset(&timer);
    sigaddset(&timer, SIGALRM);
    pthread_sigmask(is_blocked ? SIG_BLOCK : SIG_UNBLOCK, &timer, NULL);
}

pthread_t start_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    block_timer_signal(true);
    require(!pthread_create(&thread, NULL, run, argument), "pthread_create");
    block_timer_signal(false);
    return thread;
}

void obey_all(Job *job, const BoincStatus *status)
{
    (void)job;
    for (BoincStatus latest = *status;; boinc_get_status(&latest)) {
        if (latest.quit_request || latest.abort_request || latest.no_heartbeat)
            exit(0);
        if (!latest.suspended)
            return;
        sleep_one_step();
    }
}

int open_file(const char *path, int flags)
{
    int file = open(path, flags | O_CREAT, 0644);
    require(file >= 0, path);
    return file;
}

void write_bytes(int file, const void *bytes, size_t size)
{
    require(write(file, bytes, size) == (ssize_t)size, "write");
}

void write_file(const char *path, int flags, const void *bytes, size_t size)
{
    int file = open_file(path, O_WRONLY | flags);
    write_bytes(file, bytes, size);
    close(file);
}

void replace_file(const char *path, const void *bytes, size_t size)
{
    char temporary[PATH_BYTES];
    snprintf(temporary, sizeof temporary, "%s.tmp", path);
    write_file(temporary, O_TRUNC, bytes, size);
    require(!rename(temporary, path), path);
}

bool read_file(const char *path, void *bytes, size_t size)
{
    int file = open(path, O_RDONLY);
    if (file < 0)
        return false;
    bool is_whole = read(file, bytes, size) == (ssize_t)size;
    close(file);
    return is_whole;
}

State sealed(State state)
{
    state.checksum = mixed(mixed(mixed(state.step) ^ state.value) ^ state.output_bytes);
    return state;
}

bool is_intact(State state)
{
    return sealed(state).checksum == state.checksum;
}

void restore_from(Job *job, const char *path)
{
    State saved;
    if (read_file(path, &saved, sizeof saved) && is_intact(saved) && saved.step > job->state.step)
        job->state = saved;
}

void restore_state(Job *job)
{
    restore_from(job, "state");
}

void save_state(Job *job)
{
    replace_file("state", &job->state, sizeof job->state);
}

size_t format_line(const Job *job, char line[64])
{
    return (size_t)snprintf(line, 64, "step %" PRIu64 " gives %016" PRIx64 "\n", job->state.step,
                            job->state.value);
}

void append_line(Job *job)
{
    char line[64];
    size_t length = format_line(job, line);
    write_file(job->output, O_APPEND, line, length);
    job->state.output_bytes += length;
}

void cut_output_back(Job *job)
{
    int file = open_file(job->output, O_WRONLY);
    require(!ftruncate(file, (off_t)job->state.output_bytes), job->output);
    close(file);
}

void append_result(Job *job)
{
    char text[64];
    int length = snprintf(text, sizeof text, "steps %" PRIu64 "\nresult %016" PRIx64 "\n",
                          job->state.step, job->state.value);
    /* A job without lines for its steps owns none of what an earlier start may have written. */
    write_file(job->output, job->state.output_bytes ? O_APPEND : O_TRUNC, text, (size_t)length);
}
