/* Reads what the probes wrote. No index or text in that memory is trusted, because the app can
 * overwrite it. */
#pragma once

#include "base/text.h"
#include "gpu/failed_calls.h"
#include "inspect/diagnosis.h"
#include "probe/shared_memory.h"

#include <sys/types.h>

typedef struct {
    const char *name;
    uint64_t count, timed;
    uint64_t passed_over;  /* The sampling left these out, so `seconds` is then an estimate. */
    uint64_t without_time; /* These ended, but the driver gave no time. */
    /* The true time is within `margin` of this nineteen times in twenty. A launch that was not seen
     * to end is in neither. */
    double seconds, margin;
} NamedCount;

typedef LIST(NamedCount) NamedCounts;

typedef struct {
    double seconds;
    bool is_lower_bound; /* A part of the cost could not be measured. */
} TracingCost;

typedef struct {
    Words probes;      /* These probes loaded and traced: "cuda", "opencl" or both. */
    const char *api;   /* It is NULL if the app did no more with either than to look for devices. */
    const char *cupti; /* This is the path of the library that the CUDA probe used, or NULL. */
    Words problems;
    uint64_t launches, launches_on_processor, graph_launches;
    uint64_t timed_launches, launches_passed_over, launches_without_time;
    NamedCounts kernels; /* The one that took longest comes first. */
    FailedCallsList failures;
    uint64_t flood; /* This is what `flood_size` gives. */
    TracingCost cost;
    Words devices;
    double kernel_seconds, busy_seconds; /* They are NAN if no launch has a time. */
    uint64_t copied_bytes[COPY_DIRECTIONS];
    /* These are summed over all threads, and cover only calls that have returned. */
    double waited_seconds, cpu_while_waiting;
    bool waits_block;
    /* This thread launched the most kernels. It is all zero if no thread made a call. */
    const ThreadTimes *busiest;
} GpuTrace;

GpuTrace trace_read(Arena *arena, const ProbeMemory *shared);
/* Returns the name demangled. */
const char *counter_name(Arena *arena, const ProbeMemory *shared, CounterId id);

bool times_are_estimated(const GpuTrace *trace);
/* Cuts a count down to a size that can be added up and printed. */
uint64_t trusted_count(uint64_t count);
/* Counts the kernels and graphs that either API accepted. */
uint64_t launches_made(const ProbeMemory *shared);
/* Copies an array of the shared memory as text. It gives NULL if that is empty. */
#define SHARED_TEXT(arena, array)                                                                  \
    (*(array) ? text_format(arena, "%.*s", (int)sizeof(array), array) : NULL)

/* This is in cost.c. */
TracingCost tracing_cost(const ProbeMemory *shared, const ThreadTimes *thread);

/* Names the call and the kernel that are under way. It prefers the call of the thread `tid`. */
/* `container` is the first process of the container that the probes are in, or 0. */
GpuState trace_in_flight(Arena *arena, const ProbeMemory *shared, pid_t tid, pid_t container);
/* Asks the probes to write down all that they know, and waits briefly for them. It is for an app
 * that is about to be ended. */
void trace_flush(ProbeMemory *shared);
