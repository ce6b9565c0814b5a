/* The time during which the GPU had any work: the union of kernels and copies that may overlap. */
#include "probe/recorder.h"

#include <string.h>

enum { REMEMBERED = 1024 };

typedef struct {
    uint64_t start, end;
} Interval;

/* The latest busy stretches, in order and apart. What came before `horizon` is forgotten. */
static Interval stretches[REMEMBERED];
static size_t count;
static uint64_t horizon;

static void forget_older_half(void)
{
    horizon = stretches[REMEMBERED / 2 - 1].end;
    count = REMEMBERED / 2;
    memmove(stretches, stretches + count, count * sizeof *stretches);
}

static void add_busy_time(Interval added)
{
    if (count == REMEMBERED)
        forget_older_half();
    if (added.start < horizon)
        added.start = horizon;
    if (added.end <= added.start)
        return;
    size_t after = count;
    while (after && stretches[after - 1].start > added.end)
        after--;
    size_t first = after;
    uint64_t counted = 0;
    for (; first && stretches[first - 1].end >= added.start; first--) {
        const Interval *touched = &stretches[first - 1];
        counted += touched->end - touched->start;
        added.start = touched->start < added.start ? touched->start : added.start;
        added.end = touched->end > added.end ? touched->end : added.end;
    }
    memmove(stretches + first + 1, stretches + after, (count - after) * sizeof *stretches);
    stretches[first] = added;
    count = first + 1 + count - after;
    ledger->busy_ns += added.end - added.start - counted;
}

void record_kernel_time(TallyId kernel, uint64_t start, uint64_t end, uint32_t queue)
{
    ledger->tallies[kernel].timed++;
    ledger->tallies[kernel].device_ns += end - start;
    ledger->completions++;
    add_busy_time((Interval){start, end});
    record_span(kernel, start, end, queue, PART_LAUNCH, true);
}

void record_copy_time(uint64_t start, uint64_t end, uint32_t queue)
{
    add_busy_time((Interval){start, end});
    record_span(tally_named(TALLY_CALL, "copy"), start, end, queue, PART_COPY, true);
}
