/* Tells a process that computes from one that spins, by whether its data keeps changing. A loop
 * that only waits for something changes a counter or two, and so touches very few pages. */
#pragma once

#include "inspect/process.h"

typedef struct {
    pid_t pid;
    uint64_t address;
    uint32_t hashes[2]; /* These are from the last look and the one before it. */
} WatchedPage;

typedef struct {
    LIST(WatchedPage) pages;
    unsigned looks;
} MemoryActivity;

/* The first call chooses a sample of the processes' own pages. From the third on, it gives true if
 * many of them hold something that they held at neither of the last two calls. */
bool memory_keeps_changing(Arena *arena, MemoryActivity *activity, Pids processes);
