/* The probes' way into the ledger. This code runs inside the app: it prints nothing, and has no
 * thread-local data, which would overflow the small stack of the BOINC API's timer thread. */
#pragma once

#include "base/arena.h"
#include "probe/ledger.h"

#define EXPORTED __attribute__((visibility("default")))

/* recorder.c */
extern Ledger *ledger;
/* False if there is no ledger. The probe must then stay out of the way. */
bool recorder_attach(ProbeKind kind);
uint64_t now_ns(void);
void record_span(TallyId name, uint64_t start, uint64_t end, uint32_t track, Part part,
                 bool on_device);

/* tallies.c */
TallyId tally_named(TallyKind kind, const char *name);
void record_error(const char *where, const char *what);

/* lanes.c. Each takes NULL for a lane, which is what a thread gets when they have run out. */
typedef struct {
    TallyId name;
    Part part;
    bool wraps_others; /* so the calls within it give the detail */
} Call;

bool lanes_begin(void);
Lane *own_lane(void);
void call_begin(Lane *lane, Call call);
void call_end(Lane *lane, Call call);
/* The CUDA probe is loaded in the middle of a driver's first call, which has now ended. */
void first_call_ended(const char *name);
/* NULL outside any call. */
OpenCall *current_call(Lane *lane);
void record_launch(Lane *lane, ProbeKind probe, TallyId kernel);

/* device_time.c. Calls must not overlap. */
void record_kernel_time(TallyId kernel, uint64_t start, uint64_t end, uint32_t queue);
void record_copy_time(uint64_t start, uint64_t end, uint32_t queue);

/* collector.c: a thread that calls `collect` twenty times a second. `last` is set when the app
 * exits or is about to be ended. */
void collector_start(void (*function)(bool last));
