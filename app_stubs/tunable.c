/* This app has a known best setting, for the tests of `tune`. Each step spends some time on the
 * host and then some on a pretended card, which serves one copy at a time. It only sleeps, so that
 * a busy machine changes its times little. `options` lists what its arguments can ask for. */
#include "boinc_from_c.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <time.h>
#include <unistd.h>

static struct {
    const char *name, *value;
} options[] = {
    {"--steps", "4"},
    {"--host", "0"},       /* A step spends so many seconds on the host, */
    {"--card", "0.05"},    /* and so many on the card. */
    {"--queue", ""},       /* The copies that name this file share one card. */
    {"--speed", "1"},      /* Both times are divided by this, */
    {"--late-speed", "1"}, /* in the second half by this too, */
    {"--nthreads", "1"},   /* and the host's by the square of this. */
    {"--thrash", "1"},     /* A turn is this much longer if two others are ahead of it. */
    {"--api", "yes"},
    {"--megabytes", "0"},
    /* This is one of: wrong, wrong-in-company, varying, no-result, hang, crash. */
    {"--fault", ""},
};

enum { OPTION_COUNT = sizeof options / sizeof *options };

static const char **option(const char *name)
{
    for (size_t i = 0; i < OPTION_COUNT; i++)
        if (strcmp(options[i].name, name) == 0)
            return &options[i].value;
    fprintf(stderr, "tunable: there is no option %s\n", name);
    exit(2);
}

static double number(const char *name)
{
    return strtod(*option(name), NULL);
}

static bool has_fault(const char *name)
{
    return strcmp(*option("--fault"), name) == 0;
}

static double now(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

static void sleep_until(double end)
{
    struct timespec time = {(time_t)end, (long)((end - (double)(time_t)end) * 1e9)};
    while (clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &time, NULL))
        continue;
}

/* The file holds the last turn that was booked, which lapses if its copy is stopped. This gives the
 * end of our own turn. */
static double book_card(int queue, double ready_at, double seconds, bool *has_waited)
{
    struct {
        double end;
        long pid;
    } turn;
    flock(queue, LOCK_EX);
    bool is_busy = pread(queue, &turn, sizeof turn, 0) == sizeof turn && turn.end > ready_at &&
                   kill((pid_t)turn.pid, 0) == 0;
    *has_waited |= is_busy;
    if (is_busy && turn.end > ready_at + 1.5 * seconds)
        seconds *= number("--thrash");
    turn.end = (is_busy ? turn.end : ready_at) + seconds;
    turn.pid = getpid();
    if (queue >= 0 && pwrite(queue, &turn, sizeof turn, 0) != sizeof turn)
        exit(3);
    flock(queue, LOCK_UN);
    return turn.end;
}

/* Gives true if another copy was ever in its way. */
static bool work(bool has_api)
{
    const char *path = *option("--queue");
    int queue = *path ? open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666) : -1;
    int steps = (int)number("--steps");
    double at = now(), threads = number("--nthreads");
    bool has_waited = false;
    for (int step = 0; step < steps; step++) {
        double speed = number("--speed") * (2 * step >= steps ? number("--late-speed") : 1);
        sleep_until(at += number("--host") / speed / threads / threads);
        sleep_until(at = book_card(queue, at, number("--card") / speed, &has_waited));
        if (has_api)
            boinc_fraction_done((double)(step + 1) / steps);
        if (has_fault("crash"))
            abort();
        while (has_fault("hang"))
            pause();
    }
    return has_waited;
}

static bool write_result(bool has_api, bool has_waited)
{
    char path[4096] = "out";
    if (has_api)
        boinc_resolve_filename("out", path, sizeof path);
    FILE *file = fopen(path, "w");
    bool is_wrong = has_fault("wrong") || (has_fault("wrong-in-company") && has_waited);
    return file && fprintf(file, "%d\n", has_fault("varying") ? getpid() : 42 + is_wrong) > 0 &&
           fclose(file) == 0;
}

int main(int count, char **words)
{
    for (int i = 1; i + 1 < count; i += 2)
        *option(words[i]) = words[i + 1];
    bool has_api = strcmp(*option("--api"), "yes") == 0;
    if (has_api && boinc_init())
        return 1;
    size_t bytes = (size_t)number("--megabytes") << 20;
    volatile char *memory = malloc(bytes + 1);
    for (size_t i = 0; memory && i < bytes; i += 4096)
        memory[i] = 1;
    bool has_waited = work(has_api);
    free((char *)memory);
    int status = !has_fault("no-result") && !write_result(has_api, has_waited);
    return has_api ? boinc_finish(status) : status;
}
