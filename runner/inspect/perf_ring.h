/* Takes samples on the software CPU clock, which needs no hardware counter and no privilege. */
#pragma once

#include "base/text.h"

#include <linux/perf_event.h>
#include <sys/types.h>

typedef struct {
    int descriptor, cpu;
    struct perf_event_mmap_page *page;
    size_t mapped_bytes;
} PerfRing;

/* Fills in the clock and leaves out kernel samples. Sets errno on failure. */
bool perf_ring_open(PerfRing *ring, struct perf_event_attr *attributes, pid_t thread, int cpu,
                    size_t pages);
/* Sends the samples of one more thread to the ring of the same processor. Gives a descriptor that
 * the caller must close, or -1. */
int perf_ring_add(const PerfRing *ring, struct perf_event_attr *attributes, pid_t thread);
void perf_ring_close(PerfRing *ring);
/* Gives a copy of the oldest unread record, or NULL. */
const struct perf_event_header *perf_ring_next(Arena *arena, PerfRing *ring);
/* Says why `perf_ring_open` failed with this errno, and which kernel setting would allow it. */
const char *perf_refusal(Arena *arena, int number);
