/* Streams the probes' spans into a file in Chrome's trace format. */
#pragma once

#include "base/error.h"
#include "probe/ledger.h"

#include <stdio.h>

#define TIMELINE_FILE "timeline.json"

typedef struct {
    Arena *arena;
    const char *path;
    FILE *file; /* NULL if there is no timeline */
    uint64_t origin, written, left_out;
    const char **names; /* as JSON, by tally */
} Timeline;

bool timeline_open(Arena *arena, const char *path, Timeline *timeline, Error *error);
/* Call ten times a second. `last` passes over spans that a killed process never completed. */
void timeline_drain(Timeline *timeline, ProbeMemory *shared, bool last);
void timeline_close(Timeline *timeline, ProbeMemory *shared, Words *warnings);
