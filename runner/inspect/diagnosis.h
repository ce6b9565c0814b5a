/* Reads a snapshot of a run that makes no progress: who is stuck, how, and in whose code. */
#pragma once

#include "inspect/snapshot.h"

typedef enum { STUCK_BLOCKED, STUCK_SPIN, STUCK_GPU } StuckKind;

/* What is known of the GPU at that moment. */
typedef struct {
    double utilisation;        /* NAN if no card tells */
    const char *call, *kernel; /* in flight, if a probe tells; else NULL */
    bool is_awaited;           /* a probe sees a call wait behind that kernel */
} GpuState;

typedef struct {
    Snapshot snapshot;
    StuckKind kind;
    const ProcessSnapshot *process; /* NULL, like the next two, if nothing was left to look at */
    const ThreadSnapshot *thread;
    const Frame *blamed; /* the first frame outside the C library; NULL without a stack */
    size_t busy_threads;
    GpuState gpu;
    const char *loaded_by; /* the tool's variable that names the blamed module, or NULL */
} Diagnosis;

/* `injected` is what the tool added to the app's environment. */
Diagnosis diagnose(Arena *arena, const SnapshotRequest *request, Words injected);
void diagnosis_add_gpu(Diagnosis *diagnosis, GpuState gpu);
const char *stuck_kind_word(StuckKind kind);
/* Such as "One thread spins at 100 % in libx.so (wait_loop), which the tool loaded". */
const char *diagnosis_sentence(Arena *arena, const Diagnosis *diagnosis);
