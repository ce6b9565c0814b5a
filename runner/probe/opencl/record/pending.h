/* Works out which commands the app can know to have ended. At that moment the data of a read is
 * taken, and the source of a write is compared with what it held at the call. Call these functions
 * only with the session's lock. */
#pragma once

#include "probe/opencl/record/objects.h"

typedef struct {
    Object **events; /* The list holds each of them. */
    size_t count;
} WaitList;

void wait_list_free(WaitList *list);

/* This is a command that uses host memory, or whose end says that other commands have ended. */
typedef struct {
    EntryNumber number, barrier;
    Object *queue;
    WaitList waits;
    bool follows_all; /* It ends after all earlier commands of its queue. */
    bool has_ended;
    /* If it was sent in several parts, this is the first, and it follows them all. */
    EntryNumber first_part;

    /* A read or map gives its data here. If `is_safe`, the app cannot have freed that memory. */
    const void *target;
    size_t target_size;
    bool is_safe;
    bool is_unread; /* It is a map for writing or of a new buffer, which has no read-back. */
    /* A write takes its data from here, and puts it into this buffer at this offset. */
    Snapshot source;
    ObjectId buffer;
    uint64_t offset;
} Pending;

/* This takes over the wait list and the snapshot. */
void add_pending_command(Pending command);
bool has_pending_commands(void);

/* Call `settle_ended` after marking. */
void mark_command_ended(Object *queue, EntryNumber command, EntryNumber barrier);
void mark_queue_ended(Object *queue, EntryNumber last);
void mark_event_ended(Object *event);
void settle_ended(void);

/* Reports the writes whose source has changed so far, and goes on watching the others. */
void compare_pending_writes(void);
/* The app may have learned of the end of writes up to `last` in a way that we do not follow. */
void stop_watching_writes(EntryNumber last);
void never_watch_writes(void);
/* After a failure, nothing can be said about the commands that were under way. */
void abandon_pending(void);

/* Gives true if a read or map has yet to fill some of this memory. */
bool is_awaited(const void *address, size_t size);
/* Call this before a command that lets the driver change this memory, or take it away. */
void driver_takes_memory(const void *address, size_t size);
void forget_pending(void);
