/* This is the probe's end of the ring that carries a recording. It knows nothing of any GPU API. */
#pragma once

#include "probe/entry.h"

#include <stdbool.h>
#include <stddef.h>

/* Gives a piece of an entry's data, which is valid until the next call, or NULL if it cannot. */
typedef const void *PieceReader(const void *source, uint64_t offset, size_t size);

typedef struct {
    EntryFields fields;
    bool is_new_object; /* Sending then sets `fields.object` to the next free number. */
    const char *text;
    const uint64_t *list;
    size_t list_count;
    /* If `read` is set, `data` is only passed to it. */
    const void *data;
    uint64_t data_size;
    PieceReader *read;
} Outgoing;

enum { LONGEST_SENT_LIST = 4096 };

/* Returns false if no recording is wanted. */
bool sender_attach(void);
/* This is also true if no recording is wanted. */
bool sender_is_closed(void);
/* Returns the entry's number, or 0 if its data cannot be read or the recording is closed. */
EntryNumber send_entry(Outgoing *entry);

/* Returns true if a process that starts now is recorded from its first call. */
bool records_from_start(void);
bool window_begins_with_next_launch(void);
void count_launch_before_window(void);
/* Sends ENTRY_WINDOW, unless another process of the run has done so. */
void send_window(void);

/* These are readers. Only one thread at a time may use the first. */
const void *read_app_memory(const void *source, uint64_t offset, size_t size);
const void *read_zeros(const void *source, uint64_t offset, size_t size);
