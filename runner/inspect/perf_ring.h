/* Takes samples on the software CPU clock, which needs no hardware counter and no privilege. */
#pragma once

#include "base/text.h"

#include <linux/perf_event.h>
#include <sys/types.h>

typedef struct {
    int descriptor;
    struct perf_event_mmap_page *page;
    size_t mapped_bytes;
} PerfRing;

/* Fills in the clock and leaves out kernel samples. Sets errno on failure. */
bool perf_ring_open(PerfRing *ring, struct perf_event_attr *attributes, pid_t thread, int cpu,
                    size_t pages);
void perf_ring_close(PerfRing *ring);
/* Gives a copy of the oldest unread record, or NULL. */
const struct perf_event_header *perf_ring_next(Arena *arena, PerfRing *ring);
/* Says why `perf_ring_open` failed with this errno, and which kernel setting would allow it. */
const char *perf_refusal(Arena *arena, int number);
