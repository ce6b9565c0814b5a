/* Both probes record their measurements through these functions. This code runs inside the app, so
 * it prints nothing. It also has no thread-local data, which would overflow the small stack of the
 * BOINC API's timer thread. */
#pragma once

#include "base/arena.h"
#include "probe/shared_memory.h"

#define EXPORTED __attribute__((visibility("default")))

/* recorder.c */
extern ProbeMemory *shared;
extern ProbeState *own_state;
/* Returns false if the shared memory cannot be mapped. The probe must then leave the app alone. */
bool recorder_attach(ProbeKind kind);
/* Does the same for a probe that traces nothing. */
bool recorder_map(void);
bool waits_should_sleep(void);
uint64_t now_ns(void);
void record_span(CounterId name, uint64_t start, uint64_t end, uint32_t track, CallKind kind,
                 bool on_device);

/* counters.c */
CounterId counter_named(CounterKind kind, const char *name);
uint64_t hash_of_bytes(uint64_t seed, const void *bytes, size_t length);

/* failures.c */
typedef struct {
    CounterId call;
    const char *error;
    CounterId kernel;
    bool has_argument, follows_kernel;
    uint32_t argument;
} FailedCall;

/* Returns the entry if this is the first failure of its kind, so that the caller can describe it
 * further. Otherwise it returns NULL. */
FailureRecord *record_failure(FailedCall call);
void record_success(CounterId call);
/* `argument` is -1 if it is the kernel itself that has now been made. */
void record_repair(CounterId kernel, int32_t argument);
uint64_t launches_so_far(void);

/* thread_times.c. Each function accepts NULL for `thread`, which is what `this_thread` returns when
 * the app has more threads than can be timed. */
typedef struct {
    CounterId name;
    CallKind kind;
    /* The calls inside this one are recorded, so it gets no span and no CPU time of its own. */
    bool wraps_others;
} Call;

bool thread_times_init(void);
ThreadTimes *this_thread(void);
void call_begin(ThreadTimes *thread, Call call);
void call_end(ThreadTimes *thread, Call call);
/* A probe is loaded in the middle of the app's first call to the driver, so it never sees that call
 * begin. This records the call once it has ended. */
void first_call_ended(const char *name);
/* Returns NULL if the thread is not in a call. */
OpenCall *current_call(ThreadTimes *thread);
void record_launch(ThreadTimes *thread, CounterId kernel);
void measure_cost_of_a_call(void);

/* device_time.c. Only one thread at a time may call these. */
void record_kernel_time(CounterId kernel, uint64_t start, uint64_t end, uint32_t queue);
void record_copy_time(uint64_t start, uint64_t end, uint32_t queue);
void record_busy_time(uint64_t start, uint64_t end);

/* collector.c starts a thread that calls `function` twenty times a second. `last` is set when the
 * app exits or is about to be ended. */
void collector_start(void (*function)(bool last));
/* Collects for the last time. This happens by itself when the app exits. */
void collector_stop(void);

/* Maps the memory whose path is in that variable. Gives NULL unless it has exactly that size. */
void *map_runner_memory(const char *variable, size_t size);
