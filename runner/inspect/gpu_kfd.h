/* Reads what KFD, the kernel's driver for AMD's ROCm, shows of a process. ROCm's work goes through
 * queues of its own, and never shows in DRM's counters. */
#pragma once

#include "base/process_tree.h"

typedef struct {
    bool has_queue;
    bool is_computing; /* Its code was on the card at this instant. Not every chip can tell. */
    double memory_bytes;
} KfdUse;

typedef struct {
    const char *pci;
    double busy; /* This is for the whole card. It runs from 0 to 1, or is NAN. */
    KfdUse use;
} KfdCard;
typedef LIST(KfdCard) KfdCards;

/* Gives each of ROCm's cards, and what these processes together do there. KFD knows processes by
 * the host's pids, so in a container it shows nothing of them. */
KfdCards kfd_cards(Arena *arena, Pids processes);
