/* Follows streams, and which of their commands are known to come before which. */
#pragma once

#include "probe/cuda_driver/record/contexts.h"

/* This is a command, and stands also for all the earlier ones of its stream. It has the stream's
 * number, since it may outlive the stream. */
typedef struct {
    uint64_t stream;
    EntryNumber command;
} Point;

/* A vector clock has at most one point for each stream. It lives on the heap. */
typedef LIST(Point) Clock;

typedef struct Stream {
    struct Stream *next;
    uint64_t number;
    Context *context;
    CUstream handle;  /* This is NULL once the app has destroyed it. */
    uintptr_t thread; /* This is set for a per-thread default stream. */
    bool is_blocking; /* Its commands and those of the legacy stream wait for each other. */
    ObjectId id;
    /* These are the latest commands that have been sent, that the driver is known to have, and that
     * the app knows to have ended. */
    EntryNumber sent, accepted, ended;
    Clock follows; /* Its latest command comes after these. */
    uint64_t turn; /* This is 0 unless a thread is between a command's entry and its return. */
} Stream;

extern Stream *streams;
extern unsigned open_captures;

/* Each gives NULL if there is no such stream now, or its context is broken. */
Stream *stream_of(CUstream handle);
Stream *stream_numbered(uint64_t number);
/* Sends the stream if that has not been done. It must be called only in the window. */
ObjectId queue_id(Stream *stream);
bool is_being_captured(CUstream handle);
/* Gives true if the two are different, and the legacy stream's rule orders their commands. */
bool wait_for_each_other(const Stream *first, const Stream *second);
/* Releases the streams that the app has destroyed, once their commands are known to have ended. */
void retire_streams(void);
void drop_streams_of(const Context *context);

/* clocks.c. The first two need no lock. */
bool clock_covers(const Clock *clock, Point point);
void clock_free(Clock *clock);
bool has_ended(Point point);
/* These leave out what has ended. */
void clock_add(Clock *clock, Point point);
void clock_merge(Clock *clock, const Clock *other);
/* Adds a command of the stream, and all that the stream follows. */
void clock_add_stream(Clock *clock, const Stream *stream, EntryNumber command);
