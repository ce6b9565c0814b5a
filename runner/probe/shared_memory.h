/* The probes write their measurements into this memory, which they share with boinc-replay. It
 * outlives the app, so a crash loses nothing that was written here. Its layout may change freely,
 * since both sides come from one build.
 *
 * Times are nanoseconds on the monotonic clock. Nothing here takes a lock, since the BOINC API
 * calls exit() from a signal handler and a process may be killed at any point. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define PROBE_MEMORY_VARIABLE "BOINC_REPLAY_LEDGER"
#define LOADER_VARIABLE "BOINC_REPLAY_OPENCL_LOADER"
#define COLLECTOR_THREAD "replay-probe"

/* A bool may hold only 0 or 1, but the app can overwrite a flag with any byte. */
typedef uint8_t SharedFlag;

typedef enum { PROBE_CUDA, PROBE_OPENCL, PROBE_COUNT } ProbeKind;

/* This says what a thread's time is spent on. CALL_HOST is the time outside any call. A call of
 * that kind made inside another call counts as part of the outer one. */
typedef enum {
    CALL_HOST,
    CALL_CONTEXT,
    CALL_COMPILE,
    CALL_ALLOCATE,
    CALL_COPY,
    CALL_LAUNCH,
    CALL_WAIT,
    CALL_PROBE,
    CALL_KINDS
} CallKind;

typedef enum { COPY_TO_DEVICE, COPY_TO_HOST, COPY_ON_DEVICE, COPY_DIRECTIONS } CopyDirection;

enum {
    MOST_TIMED_THREADS = 256,
    MOST_OPEN_CALLS = 4,
    MOST_COUNTERS = 8192,
    COUNTER_TEXT_BYTES = 2 << 20,
    SPAN_RING_SIZE = 1 << 18
};

/* This is an index into `counters`, where 0 means none. The counter whose index equals a
 * CounterKind takes all the names of that kind for which there is no room left. */
typedef uint32_t CounterId;
typedef enum {
    COUNTER_CALL = 1,
    COUNTER_KERNEL,
    COUNTER_ERROR,
    COUNTER_DEVICE,
    COUNTER_KINDS
} CounterKind;

/* This holds the figures for one name: a function, a kernel, an error text or a device. */
typedef struct {
    _Atomic uint32_t kind; /* This stays 0 until the name has been stored. */
    uint32_t text_offset;
    _Atomic uint64_t count, timed, device_ns;
} Counter;

typedef struct {
    CounterId call, kernel;
    uint32_t kind;
    uint64_t began, cpu_before;
} OpenCall;

/* This holds where one thread's time went. When the thread has ended, a new thread may take the
 * entry over and add to it. */
typedef struct {
    _Atomic int32_t tid;
    uint32_t depth;
    OpenCall calls[MOST_OPEN_CALLS];
    uint64_t first_call_at, counted_until, launches;
    uint64_t ns[CALL_KINDS], cpu_ns[CALL_KINDS];
    /* This much of the time in CALL_COPY was spent waiting for earlier kernels. */
    _Atomic uint64_t copy_wait_ns;
    char cache_line_gap[64]; /* This keeps two threads from writing to one cache line. */
} ThreadTimes;

/* This is one event of the timeline: a call on a thread, or work in one of the GPU's queues. */
typedef struct {
    uint64_t start, end;
    _Atomic CounterId name; /* This is 0 while the entry is free or being filled. */
    uint32_t track, kind;
    SharedFlag on_device;
} Span;

typedef struct {
    uint64_t size;
    SharedFlag block_on_wait, wants_spans;
    char cupti_paths[8192];      /* Each line is a path, with the newest version first. */
    char cpu_as_gpu_vendor[256]; /* This is "" unless --cpu-as-gpu was given. */
    uint32_t cpu_as_gpu_count;
} ProbeSettings;

typedef struct {
    _Atomic SharedFlag is_loaded;
    char problem[512]; /* This says why the probe traces nothing, or is "". */
    _Atomic uint64_t launches;
} ProbeState;

typedef struct {
    ProbeSettings settings;
    ProbeState probes[PROBE_COUNT];
    _Atomic SharedFlag cpu_shown_as_gpu, waits_block, too_many_threads;
    _Atomic uint32_t flush_asked, flush_served;
    _Atomic CounterId running_kernel;
    _Atomic uint64_t cpu_launches; /* These ran on an OpenCL device that is not a GPU. */
    _Atomic uint64_t completions;  /* This rises whenever kernels are seen to have ended. */
    _Atomic uint64_t busy_ns, copied_bytes[COPY_DIRECTIONS];
    ThreadTimes threads[MOST_TIMED_THREADS];

    _Atomic uint32_t text_used, counters_of_kind[COUNTER_KINDS];
    _Atomic uint64_t hashes[MOST_COUNTERS];
    Counter counters[MOST_COUNTERS];
    char text[COUNTER_TEXT_BYTES];

    _Atomic uint64_t spans_written, spans_read, spans_dropped;
    Span spans[SPAN_RING_SIZE];
} ProbeMemory;
