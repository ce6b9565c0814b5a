/* What the probes wrote, read with care: the app can scribble on the same memory. */
#pragma once

#include "base/text.h"
#include "inspect/diagnosis.h"
#include "probe/ledger.h"

#include <sys/types.h>

typedef struct {
    const char *name;
    uint64_t count, timed;
    double seconds; /* of those that were timed */
} Counted;

typedef LIST(Counted) Counts;

typedef struct {
    Words probes;    /* those that loaded and traced: "cuda", "opencl" */
    const char *api; /* the one that launched most, or NULL */
    Words problems;
    uint64_t launches, timed_launches, launches_on_processor;
    Counts kernels; /* longest first */
    Counts errors;  /* most frequent first */
    Words devices;
    double kernel_seconds, busy_seconds;
    uint64_t copied_bytes[COPY_DIRECTIONS];
    double waited_seconds, cpu_while_waiting; /* of all threads, in calls that have returned */
    bool presented, waits_block;
    const Lane *working; /* the thread that launched most; all zero if there is none */
} GpuTrace;

GpuTrace trace_read(Arena *arena, const Ledger *ledger);
/* Demangled. */
const char *tally_name(Arena *arena, const Ledger *ledger, TallyId id);

/* Prefers the call of `thread`. */
GpuState trace_in_flight(Arena *arena, const Ledger *ledger, pid_t thread);
/* Has the probes write down all they know, for an app that is about to be ended. */
void trace_flush(Ledger *ledger);
