/* The memory that the probes share with boinc-replay. It outlives the app, so a crash loses
 * nothing that was written here. It is not a file format: both sides come from one build.
 *
 * Times are nanoseconds on the monotonic clock. Nothing here takes a lock, since the BOINC API
 * calls exit() from a signal handler and a process may be killed at any point. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define LEDGER_VARIABLE "BOINC_REPLAY_LEDGER"
#define LOADER_VARIABLE "BOINC_REPLAY_OPENCL_LOADER"
#define COLLECTOR_THREAD "replay-probe"

/* Not a bool: the app may leave any byte there. */
typedef uint8_t LedgerFlag;

typedef enum { PROBE_CUDA, PROBE_OPENCL, PROBE_COUNT } ProbeKind;

/* What a thread is doing. A call of PART_HOST leaves its time to whatever called it. */
typedef enum {
    PART_HOST,
    PART_CONTEXT,
    PART_COMPILE,
    PART_ALLOCATE,
    PART_COPY,
    PART_LAUNCH,
    PART_WAIT,
    PART_PROBE,
    PART_COUNT
} Part;

typedef enum { COPY_TO_DEVICE, COPY_TO_HOST, COPY_ON_DEVICE, COPY_DIRECTIONS } CopyDirection;

enum {
    LEDGER_LANES = 256,
    LANE_DEPTH = 4,
    LEDGER_TALLIES = 8192,
    LEDGER_TEXT_BYTES = 2 << 20,
    LEDGER_SPANS = 1 << 18
};

/* A tally's number. 0 is none, and the next few take what no longer fits, one for each kind. */
typedef uint32_t TallyId;
typedef enum { TALLY_CALL = 1, TALLY_KERNEL, TALLY_ERROR, TALLY_DEVICE, TALLY_KINDS } TallyKind;

/* A name, and what is counted under it. */
typedef struct {
    _Atomic uint32_t kind; /* 0 until the name is in place */
    uint32_t text_offset;
    _Atomic uint64_t count, timed, device_ns;
} Tally;

typedef struct {
    TallyId call, kernel;
    uint32_t part;
    uint64_t began, cpu_before;
} OpenCall;

/* One thread's timeline. A thread that starts after another has ended carries on in its lane. */
typedef struct {
    _Atomic int32_t thread;
    uint32_t depth;
    OpenCall calls[LANE_DEPTH];
    uint64_t first, since, launches;
    uint64_t ns[PART_COUNT], cpu_ns[PART_COUNT];
    _Atomic uint64_t copy_wait_ns; /* of PART_COPY, spent behind earlier kernels */
    char apart[64];                /* so that no two threads write to one cache line */
} Lane;

/* For the timeline: a call on a thread, or work in one of the GPU's queues. */
typedef struct {
    uint64_t start, end;
    _Atomic TallyId name; /* 0 while the place is free or being filled */
    uint32_t track, part;
    LedgerFlag on_device;
} Span;

typedef struct {
    uint64_t size;
    LedgerFlag block_on_wait, wants_spans;
    char cupti_paths[8192];     /* one to a line, best first */
    char presented_vendor[256]; /* "" unless the processor is to pass for a GPU */
    uint32_t presented_copies;
} LedgerSettings;

typedef struct {
    _Atomic LedgerFlag announced;
    char problem[512]; /* why it traces nothing, or "" */
    _Atomic uint64_t launches;
} ProbeState;

typedef struct {
    LedgerSettings settings;
    ProbeState probes[PROBE_COUNT];
    _Atomic LedgerFlag presented, waits_block, lanes_ran_out;
    _Atomic uint32_t flush_asked, flush_served;
    _Atomic TallyId running_kernel;
    _Atomic uint64_t cpu_launches; /* on an OpenCL device that is no GPU */
    _Atomic uint64_t completions;  /* rises whenever kernels are seen to have ended */
    _Atomic uint64_t busy_ns, copied_bytes[COPY_DIRECTIONS];
    Lane lanes[LEDGER_LANES];

    _Atomic uint32_t text_used, tallies_of_kind[TALLY_KINDS];
    _Atomic uint64_t hashes[LEDGER_TALLIES];
    Tally tallies[LEDGER_TALLIES];
    char text[LEDGER_TEXT_BYTES];

    _Atomic uint64_t spans_written, spans_read, spans_dropped;
    Span spans[LEDGER_SPANS];
} Ledger;
