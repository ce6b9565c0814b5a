/* Keeps a search from examining the same harmless difference in each launch of a kernel. */
#pragma once

#include "explain/free_play.h"
#include "recording/walk.h"

typedef struct {
    unsigned examined;
    bool is_undecided;
    bool has_noisy_atomics; /* Its last digits were seen to vary with the order of atomics. */
    double most_differing, most_relative;
} KernelHistory;

/* Gives the history of the walk's kernel. All other commands share one. */
KernelHistory *history_of(Arena *arena, Index *histories, const Walk *walk);
/* Counts the examination if it gives true. */
bool is_worth_examining(KernelHistory *history, const ValueDifference *difference);

/* A later launch may overwrite what the first ones of a kernel left. So each kernel's last launch
 * before the first read that differs is always worth examining. */
typedef struct {
    EntryNumber read; /* This is 0 if none differs. */
    Index entries;
} LastLaunches;

LastLaunches last_launches_before_read(Inquiry *inquiry, const FreePlay *play);
bool is_last_before_read(const LastLaunches *last, const Walk *walk);

/* Gives a conclusion that names the walk's launch, and says nothing yet. */
Conclusion conclusion_at(Arena *arena, const Walk *walk, FaultKind kind);
