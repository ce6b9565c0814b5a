/* The probe hands its entries to boinc-replay through this shared memory. Whatever the app has put
 * there is therefore stored even if it crashes or is killed, and it needs no library to do so. */
#pragma once

#include "probe/entry.h"

#include <pthread.h>
#include <stdatomic.h>

/* This holds a path under /proc by which the probe opens the memory. */
#define RECORD_RING_VARIABLE "BOINC_REPLAY_RECORDING"

enum { RING_BYTES = 16 << 20, RING_PIECE_BYTES = 1 << 20, RING_OBJECTS = 1 << 24 };

/* Each message begins with this, and `length` bytes follow it. Messages are padded to a multiple of
 * 8 bytes, and may wrap around the end of the ring at any byte. */
typedef struct {
    uint32_t kind, length;
} RingMessage;

enum {
    /* This holds the next RING_PIECE_BYTES of the coming entry's data, or the rest of it. */
    MESSAGE_DATA = 1,
    /* This holds a RingEntry, its list as 64-bit numbers, and its text without a NUL. */
    MESSAGE_ENTRY = 2,
    /* The data since the last entry belongs to none, since its sender died. */
    MESSAGE_DISCARD = 3
};

typedef struct {
    EntryFields fields;
    uint32_t list_count, text_length;
} RingEntry;

typedef struct {
    uint64_t size; /* This is the size of this structure, which both sides must agree on. */

    /* Only boinc-replay sets these. The window begins with the launch `first_launch`, which it may
     * lower while the app runs. With a value of 0 or 1, everything is recorded. Once `is_closed` is
     * set, nothing more is wanted, and a sender must not wait for room. */
    _Atomic uint64_t first_launch;
    _Atomic uint32_t is_closed;
    /* A sender holds this robust, process-shared lock for all the messages of one entry. It also
     * guards the three counts, which go on across the processes of a run. */
    pthread_mutex_t lock;
    EntryNumber entries;
    uint64_t launches;
    ObjectId objects;
    uint32_t is_under_way; /* A sender has begun the window, or has recorded from the start. */
    /* Each sender holds a shared flock on this memory for as long as it lives. This is set if one
     * could not, so that the others cannot tell whether it has gone. */
    uint32_t has_unseen_sender;
    uint8_t unreleased[RING_OBJECTS / 8]; /* This has a bit for each object's number. */

    /* These count bytes from the start of the run. `written` moves only by whole messages. Each
     * side sleeps briefly when it cannot go on, so that sending costs no system call. */
    _Alignas(64) _Atomic uint64_t written;
    _Alignas(64) _Atomic uint64_t consumed;
    _Alignas(64) unsigned char bytes[RING_BYTES];
} RecordRing;
