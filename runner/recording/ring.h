/* This is our side of probe/record_ring.h. The app can write anywhere in that memory, so whatever
 * is taken from it is copied first and then checked. */
#pragma once

#include "probe/record_ring.h"
#include "recording/writer.h"

/* Gives NULL on failure. `path` is as for `memory_file_create`. */
RecordRing *ring_create(uint64_t first_launch, const char *path, int *descriptor, Error *error);
void ring_unmap(RecordRing *ring);

typedef struct RingReader RingReader;

typedef enum {
    RING_EMPTY,
    RING_HAD_MESSAGES,
    /* After any of these, nothing more can be stored. */
    RING_AT_LIMIT,
    RING_AT_BOUND, /* This is a limit that no option sets. */
    RING_OVERWRITTEN,
    RING_WRITE_FAILED
} RingResult;

RingReader *ring_reader_new(Arena *arena, RecordRing *ring, RecordingWriter *writer);
/* Stores the messages that are in the ring now. Only RING_AT_BOUND and RING_WRITE_FAILED set the
 * error. */
RingResult ring_drain(RingReader *reader, Error *error);
