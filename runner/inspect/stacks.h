/* Takes stacks by whichever method the kernel and any other tracer leave open. */
#pragma once

#include "inspect/process.h"
#include "inspect/symbols.h"

typedef struct {
    pid_t tid;
    const char *name;
    char state;
    double cpu_share;        /* of one core */
    bool busy;               /* running or waiting for a core, rather than asleep */
    const char *system_call; /* NULL if it is in none */
    const char *method;      /* how the stack was taken; NULL if it could not be */
    Frames frames;
} ThreadSnapshot;

typedef LIST(ThreadSnapshot) ThreadSnapshots;

/* Fills in `method` and `frames`. Only if `may_disturb` is a thread ever stopped, since that can
 * interrupt a system call. Methods that were forbidden are explained in `notes`. */
void take_stacks(Arena *arena, pid_t pid, ThreadSnapshots *threads, bool may_disturb, Words *notes);
