/* Sums up the time during which the GPU had any work. Kernels and copies may overlap, and such time
 * counts once. */
#include "probe/recorder.h"

#include <string.h>

enum { KEPT_INTERVALS = 1024 };

typedef struct {
    uint64_t start, end;
} Interval;

/* These are the latest busy intervals. They are sorted and do not overlap. Work from before
 * `forgotten_until` is ignored, since it may have been counted already. */
static Interval intervals[KEPT_INTERVALS];
static size_t count;
static uint64_t forgotten_until;

static void forget_older_half(void)
{
    forgotten_until = intervals[KEPT_INTERVALS / 2 - 1].end;
    count = KEPT_INTERVALS / 2;
    memmove(intervals, intervals + count, count * sizeof *intervals);
}

void record_busy_time(uint64_t start, uint64_t end)
{
    Interval added = {start, end};
    if (count == KEPT_INTERVALS)
        forget_older_half();
    if (added.start < forgotten_until)
        added.start = forgotten_until;
    if (added.end <= added.start)
        return;
    size_t after = count;
    while (after && intervals[after - 1].start > added.end)
        after--;
    size_t first = after;
    uint64_t counted = 0;
    for (; first && intervals[first - 1].end >= added.start; first--) {
        const Interval *overlap = &intervals[first - 1];
        counted += overlap->end - overlap->start;
        added.start = overlap->start < added.start ? overlap->start : added.start;
        added.end = overlap->end > added.end ? overlap->end : added.end;
    }
    memmove(intervals + first + 1, intervals + after, (count - after) * sizeof *intervals);
    intervals[first] = added;
    count = first + 1 + count - after;
    shared->busy_ns += added.end - added.start - counted;
}

void record_kernel_time(CounterId kernel, uint64_t start, uint64_t end, uint32_t queue)
{
    shared->counters[kernel].timed++;
    shared->counters[kernel].device_ns += end - start;
    shared->completions++;
    record_busy_time(start, end);
    record_span(kernel, start, end, queue, CALL_LAUNCH, true);
}

void record_copy_time(uint64_t start, uint64_t end, uint32_t queue)
{
    record_busy_time(start, end);
    record_span(counter_named(COUNTER_CALL, "copy"), start, end, queue, CALL_COPY, true);
}
