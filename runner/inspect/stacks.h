/* Takes stacks by whichever method the kernel and any other tracer leave open. */
#pragma once

#include "inspect/process.h"
#include "inspect/symbols.h"

typedef struct {
    pid_t tid;
    const char *name;
    char state;
    double cpu_share;        /* This is a share of one core. */
    bool busy;               /* It is running or waiting for a core, rather than asleep. */
    const char *system_call; /* It is NULL if the thread is in none. */
    const char *method;      /* It says how the stack was taken, or is NULL if that failed. */
    Frames frames;
    pid_t awaited;    /* It waits for this thread, or it is 0 if no such wait is known. */
    bool awaits_lock; /* That thread holds a lock. Otherwise it is awaited to end. */
    int crash_signal; /* Its signal mask suggests that it is handling this signal, or it is 0. */
} ThreadSnapshot;

typedef LIST(ThreadSnapshot) ThreadSnapshots;

/* Fills in `method` and `frames`. Only if `may_disturb` is a thread ever stopped, since that can
 * interrupt a system call. Methods that were forbidden are explained in `notes`. */
void take_stacks(Arena *arena, pid_t pid, ThreadSnapshots *threads, bool may_disturb, Words *notes);
bool thread_has_function(const ThreadSnapshot *thread, const char *patterns);
