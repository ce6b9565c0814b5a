/* The probes write their measurements into this memory, which they share with boinc-replay. It
 * outlives the app, so a crash loses nothing that was written here. Its layout may change freely,
 * since both sides come from one build.
 *
 * Times are nanoseconds on the monotonic clock. Nothing here takes a lock, since the BOINC API
 * calls exit() from a signal handler and a process may be killed at any point. */
#pragma once

#include "probe/forcing.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define PROBE_MEMORY_VARIABLE "BOINC_REPLAY_LEDGER"
#define LOADER_VARIABLE "BOINC_REPLAY_OPENCL_LOADER"
#define CUDA_DRIVER_VARIABLE "BOINC_REPLAY_CUDA_DRIVER"
/* With this variable a probe makes waits sleep, also where there is no boinc-replay to report to.
 */
#define GPU_WAIT_VARIABLE "BOINC_REPLAY_GPU_WAIT"
#define COLLECTOR_THREAD "replay-probe"
/* The messages of an OpenCL driver are recorded as failures of this call. */
#define CONTEXT_CALLBACK "context callback"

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
    SPAN_RING_SIZE = 1 << 18,
    MOST_FAILURES = 1024,
    MOST_KERNELS_IN_FLIGHT = 8,
    MOST_BUILDS = 512,
    LONGEST_BUILD_TEXT = 4 << 20,
    BUILD_TEXT_BYTES = 32 << 20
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
    /* A function is counted when it succeeds, but only once it has failed. */
    _Atomic uint64_t count;
    _Atomic SharedFlag has_failed;
    /* A launch is timed, or passed over by the sampling, or the driver gives no time for it. Any
     * other was not seen to end. */
    _Atomic uint64_t timed, passed_over, without_time;
    /* This includes an estimate for the launches that were passed over. */
    _Atomic uint64_t device_ns;
    double variance; /* This is the variance of that estimate. */
} Counter;

/* These are all the calls of one function that failed with one error for one kernel. */
typedef struct {
    _Atomic uint64_t key, count;
    CounterId call, error, kernel; /* The kernel is 0 unless the call named one. */
    CounterId earlier_kernel;      /* This was launched last before a wait or a copy failed. */
    int32_t argument;              /* This is the index of the kernel's argument, or -1. */
    char argument_name[64], note[160];
    uint64_t first_at, last_at;
    /* These count all launches that had succeeded at those two moments. */
    uint64_t launches_at_first, launches_at_last;
    /* This was the count of the kernel, or else of the function, at the last failure. It had been
     * the same for `in_a_row` failures. */
    uint64_t successes;
    _Atomic uint64_t in_a_row;
    SharedFlag is_empty_launch;
    SharedFlag is_repaired; /* The kernel has been made since, or its argument has been set. */
} FailureRecord;

typedef enum { STEP_BUILD, STEP_COMPILE, STEP_LINK, STEP_LOAD, STEP_HEADER, BUILD_STEPS } BuildStep;
typedef enum { BUILD_UNFINISHED, BUILD_SUCCEEDED, BUILD_FAILED, BUILD_OUTCOMES } BuildOutcome;
typedef enum { BUILD_CODE, BUILD_OPTIONS, BUILD_LOG, BUILD_TEXTS } BuildTextKind;

typedef struct {
    uint32_t offset, length;
    SharedFlag is_cut;
} BuildText;

/* This is one step in making an OpenCL program. A header has its name in place of options. */
typedef struct {
    uint32_t number; /* It counts from 1. */
    uint32_t step, outcome;
    int32_t pid;
    uint64_t program, code_hash;
    SharedFlag is_binary;
    SharedFlag was_needed; /* The app asked this program for a kernel, although it had failed. */
    BuildText texts[BUILD_TEXTS];
    CounterId error;
    uint64_t ended_at, launches_at_end;
} BuildRecord;

/* Its places are filled from the first. The last holds COUNTER_KERNEL if there were too many. */
typedef struct {
    CounterId kernels[MOST_KERNELS_IN_FLIGHT];
} KernelSet;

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
    uint64_t first_call_at, counted_until, launches, calls_made;
    uint64_t ns[CALL_KINDS], cpu_ns[CALL_KINDS];
    /* This much of the time in CALL_COPY was spent waiting for earlier kernels. */
    _Atomic uint64_t copy_wait_ns;
    /* These let the CUDA probe count an error once, though several calls return it. */
    int32_t inner_status;
    SharedFlag launch_was_reported, has_unread_error;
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
    SharedFlag block_on_wait;
    SharedFlag wants_spans;      /* Every launch is then timed. */
    char cupti_paths[16384];     /* Each line is a path. */
    char cpu_as_gpu_vendor[256]; /* This is "" unless --cpu-as-gpu was given. */
    uint32_t cpu_as_gpu_count;
    SharedFlag is_untraced;
    Forcing forcing;
} ProbeSettings;

typedef struct {
    _Atomic SharedFlag is_loaded;
    _Atomic SharedFlag is_used; /* The app did more with this API than to look for devices. */
    char problem[512];          /* This says why the probe traces nothing, or is "". */
    _Atomic uint64_t launches, graph_launches;
} ProbeState;

typedef struct {
    _Atomic uint64_t count, ns;
} CallTimes;

/* The probes' own cost is worked out from these. */
typedef struct {
    uint64_t ns_per_call;
    _Atomic uint64_t events;     /* The OpenCL probe added so many to the app's commands. */
    _Atomic uint64_t app_events; /* Our profiling made so many of the app's own dearer. */
    CallTimes launches_with_event, launches_without;
} ProbeCost;

typedef struct {
    ProbeSettings settings;
    ProbeState probes[PROBE_COUNT];
    _Atomic SharedFlag cpu_shown_as_gpu, waits_block, too_many_threads;
    _Atomic uint32_t flush_asked, flush_served;
    char cupti_in_use[4096];
    ProbeCost cost;
    ForcingRecord forced;
    _Atomic CounterId last_kernel;
    KernelSet running;             /* One of these has not ended. Sampling may leave open which. */
    _Atomic uint64_t cpu_launches; /* These ran on an OpenCL device that is not a GPU. */
    _Atomic uint64_t completions;  /* This rises whenever kernels are seen to have ended. */
    _Atomic uint64_t busy_ns, copied_bytes[COPY_DIRECTIONS];
    ThreadTimes threads[MOST_TIMED_THREADS];

    _Atomic uint32_t text_used, counters_of_kind[COUNTER_KINDS];
    _Atomic uint64_t hashes[MOST_COUNTERS];
    Counter counters[MOST_COUNTERS];
    char text[COUNTER_TEXT_BYTES];

    FailureRecord failures[MOST_FAILURES];

    /* When there is no room left, each new build replaces the last entry and its spare texts. */
    _Atomic uint32_t builds_made, builds_kept, build_text_used;
    BuildRecord builds[MOST_BUILDS + 1];
    char build_text[BUILD_TEXT_BYTES + BUILD_TEXTS * LONGEST_BUILD_TEXT];

    _Atomic uint64_t spans_written, spans_read, spans_dropped;
    Span spans[SPAN_RING_SIZE];
} ProbeMemory;
