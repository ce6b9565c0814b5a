/* Reads a snapshot of a run that makes no progress, to tell which thread is stuck, how, and in
 * whose code. */
#pragma once

#include "inspect/crash.h"
#include "inspect/snapshot.h"

typedef enum { STUCK_BLOCKED, STUCK_SPIN, STUCK_GPU } StuckKind;

/* This is what is known of the GPU at that moment. */
typedef struct {
    double utilisation;        /* It is NAN if no card tells. */
    const char *call, *kernel; /* A probe says that these are in flight, or they are NULL. */
    bool is_awaited;           /* A probe sees a call that waits for that kernel. */
} GpuState;

typedef struct {
    RunSnapshot snapshot;
    StuckKind kind;
    const ProcessSnapshot *process; /* This and the next two are NULL if no process was left. */
    const ThreadSnapshot *thread;
    const Frame *blamed; /* It is the first frame outside the C library, or NULL without a stack. */
    /* `thread` waits for this one, which is then blamed in the same way. Both may be NULL. */
    const ThreadSnapshot *other;
    const Frame *other_blamed;
    Crash crash; /* Its signal is 0 unless `thread` is stuck in the handler of a crash. */
    size_t busy_threads;
    GpuState gpu;
    const char *loaded_by; /* This variable of the tool names the blamed module, or it is NULL. */
} Diagnosis;

/* `injected` is what the tool added to the app's environment. */
Diagnosis diagnose(Arena *arena, const SnapshotRequest *request, Words injected);
void diagnosis_add_gpu(Diagnosis *diagnosis, GpuState gpu);
const char *stuck_kind_word(StuckKind kind);
/* Gives a sentence such as "One thread spins at 100 % in libx.so (wait_loop)". */
const char *diagnosis_sentence(Arena *arena, const Diagnosis *diagnosis);
