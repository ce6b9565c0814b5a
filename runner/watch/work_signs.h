/* Looks for signs of work in an app that has not reported any progress yet.
 *
 * Many healthy apps are silent at first: genefer reports every 10 s, SETI@home times its routines
 * for a minute, and a wrapper may never know how far its child is. Being busy is no such sign,
 * since a loop that is stuck is just as busy, on a processor or on a GPU. */
#pragma once

#include "inspect/memory_activity.h"
#include "watch/progress.h"

typedef struct {
    double counts_from; /* Times are on the observation's `active` clock. */
    MemoryActivity memory;
    double memory_seen_at;
    bool is_busy;
    bool only_wrote;   /* What was found is no more than a file that changed. */
    const char *found; /* It completes "the app reported no progress, but ...", or is NULL. */
} WorkSigns;

/* Only what happens after this call counts. */
WorkSigns work_signs_begin(const Progress *progress);
void work_signs_look(Arena *arena, WorkSigns *signs, const Progress *progress);
