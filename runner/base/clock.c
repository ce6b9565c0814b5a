#include "base/clock.h"

#include "base/text.h"

#include <sys/mman.h>
#include <time.h>

static volatile double own_stopped_seconds, *stopped_seconds = &own_stopped_seconds;

double monotonic_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

double running_seconds(void)
{
    for (;;) { /* A stop may come between the two readings. */
        double stopped = *stopped_seconds, now = monotonic_seconds();
        if (stopped == *stopped_seconds)
            return now - stopped;
    }
}

void clock_share_stops(void)
{
    void *shared =
        mmap(NULL, sizeof(double), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared != MAP_FAILED)
        stopped_seconds = shared;
}

void clock_add_stop(double seconds)
{
    *stopped_seconds += seconds;
}

void sleep_seconds(double seconds)
{
    struct timespec span = {.tv_sec = (time_t)seconds};
    span.tv_nsec = (long)((seconds - (double)span.tv_sec) * 1e9);
    nanosleep(&span, NULL);
}

const char *duration_text(Arena *arena, double seconds)
{
    long whole = seconds < 1e12 ? (long)(seconds + 0.5) : 0;
    if (seconds < 9.95)
        return text_format(arena, "%.1f s", seconds);
    if (whole < 120)
        return text_format(arena, "%ld s", whole);
    if (whole < 3600)
        return text_format(arena, "%ld min %02ld s", whole / 60, whole % 60);
    return text_format(arena, "%ld h %02ld min", whole / 3600, whole / 60 % 60);
}

const char *fine_duration_text(Arena *arena, double seconds)
{
    if (seconds < 0.001)
        return text_format(arena, "%.3f ms", 1000 * seconds);
    if (seconds < 1)
        return text_format(arena, "%.1f ms", 1000 * seconds);
    return seconds < 120 ? text_format(arena, "%.2f s", seconds) : duration_text(arena, seconds);
}
