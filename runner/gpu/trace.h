/* Reads what the probes wrote. No index or text in that memory is trusted, because the app can
 * overwrite it. */
#pragma once

#include "base/text.h"
#include "inspect/diagnosis.h"
#include "probe/shared_memory.h"

#include <sys/types.h>

typedef struct {
    const char *name;
    uint64_t count, timed;
    double seconds; /* This covers only the launches that were timed. */
} NamedCount;

typedef LIST(NamedCount) NamedCounts;

typedef struct {
    Words probes;    /* These probes loaded and traced: "cuda", "opencl" or both. */
    const char *api; /* This probe saw the most launches. It is NULL if none traced. */
    Words problems;
    uint64_t launches, timed_launches, launches_on_processor;
    NamedCounts kernels; /* The one that took longest comes first. */
    NamedCounts errors;  /* The most frequent comes first. */
    Words devices;
    double kernel_seconds, busy_seconds;
    uint64_t copied_bytes[COPY_DIRECTIONS];
    /* These are summed over all threads, and cover only calls that have returned. */
    double waited_seconds, cpu_while_waiting;
    bool cpu_shown_as_gpu, waits_block;
    /* This thread launched the most kernels. It is all zero if no thread made a call. */
    const ThreadTimes *busiest;
} GpuTrace;

GpuTrace trace_read(Arena *arena, const ProbeMemory *shared);
/* Returns the name demangled. */
const char *counter_name(Arena *arena, const ProbeMemory *shared, CounterId id);

/* Names the call and the kernel that are under way. It prefers the call of the thread `tid`. */
GpuState trace_in_flight(Arena *arena, const ProbeMemory *shared, pid_t tid);
/* Asks the probes to write down all that they know, and waits briefly for them. It is for an app
 * that is about to be ended. */
void trace_flush(ProbeMemory *shared);
