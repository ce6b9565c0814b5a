/* Both probes record their measurements through these functions. This code runs inside the app, so
 * it prints nothing. It also has no thread-local data, which would overflow the small stack of the
 * BOINC API's timer thread. */
#pragma once

#include "base/arena.h"
#include "probe/shared_memory.h"

#define EXPORTED __attribute__((visibility("default")))

/* recorder.c */
extern ProbeMemory *shared;
/* Returns false if the shared memory cannot be mapped. The probe must then leave the app alone. */
bool recorder_attach(ProbeKind kind);
uint64_t now_ns(void);
void record_span(CounterId name, uint64_t start, uint64_t end, uint32_t track, CallKind kind,
                 bool on_device);

/* counters.c */
CounterId counter_named(CounterKind kind, const char *name);
void record_error(const char *where, const char *what);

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
void record_launch(ThreadTimes *thread, ProbeKind probe, CounterId kernel);

/* device_time.c. Only one thread at a time may call these. */
void record_kernel_time(CounterId kernel, uint64_t start, uint64_t end, uint32_t queue);
void record_copy_time(uint64_t start, uint64_t end, uint32_t queue);

/* collector.c starts a thread that calls `function` twenty times a second. `last` is set when the
 * app exits or is about to be ended. */
void collector_start(void (*function)(bool last));
