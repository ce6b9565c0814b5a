/* Tells a process that computes from one that spins, by whether its data keeps changing. A loop
 * that only waits for something changes a counter or two, and so touches very few pages. */
#pragma once

#include "inspect/process.h"

typedef struct {
    pid_t pid;
    uint64_t address;
    uint32_t hashes[3]; /* They are from the last look, and from the last two rounds of change. */
} WatchedPage;

typedef struct {
    LIST(WatchedPage) pages;
    unsigned looks, rounds;
} MemoryActivity;

/* The first call chooses a sample of the processes' own pages. A round of change is over when many
 * of them hold something new, however slowly that happens. It gives true after two rounds. */
bool memory_keeps_changing(Arena *arena, MemoryActivity *activity, Pids processes);
