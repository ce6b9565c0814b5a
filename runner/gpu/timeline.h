/* Streams the probes' spans into a file in Chrome's trace format. */
#pragma once

#include "base/json.h"
#include "probe/shared_memory.h"

#define TIMELINE_FILE "timeline.json"

/* Events on one track must not overlap, so a GPU queue gets as many tracks as it needs. */
typedef struct {
    uint32_t queue, id;
    uint64_t free_from;
} QueueTrack;

typedef struct {
    Arena *arena;
    const char *path;
    JsonWriter writer;           /* Its file is NULL if no timeline is being written. */
    uint64_t origin, span_count; /* The count includes the spans that were past the limit. */
    const char **names;          /* This caches each counter's name as a JSON string. */
    LIST(QueueTrack) tracks;
} Timeline;

bool timeline_open(Arena *arena, const char *path, Timeline *timeline, Error *error);
/* Call this ten times a second, so that the ring of spans does not fill up. With `last` it skips
 * the spans that a killed process never completed, instead of waiting for them. */
void timeline_drain(Timeline *timeline, ProbeMemory *shared, bool last);
void timeline_close(Timeline *timeline, ProbeMemory *shared, Words *warnings);
