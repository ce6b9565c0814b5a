/* Writes a recording as a stream. Equal data is stored once, and everything is compressed. */
#pragma once

#include "recording/recording.h"

typedef struct RecordingWriter RecordingWriter;

typedef struct {
    EntryFields fields;
    const char *text; /* It may be NULL. */
    const uint64_t *list;
    size_t list_count;
    Bytes data;
} NewEntry;

/* Makes the folder, which must not exist. The writer's files are closed with the arena. */
bool writer_open(Arena *arena, const char *folder, RecordingWriter **writer, Error *error);
/* The first entry that is added has the number 1. */
bool writer_add(RecordingWriter *writer, const NewEntry *entry, Error *error);
/* Adds ENTRY_END with these flags, and writes what is left. */
bool writer_close(RecordingWriter *writer, uint64_t end_flags, Error *error);

/* Data that is too large to hold can be given in parts of any size. It goes in front of the `data`
 * of the next entry that is added, unless it is dropped first. */
bool writer_add_data(RecordingWriter *writer, Bytes part, Error *error);
void writer_drop_data(RecordingWriter *writer);
/* Ends those parts, and gives the reference that the next entry will have if it adds no data. */
bool writer_end_data(RecordingWriter *writer, DataRef *data, Error *error);
/* Writes the entries so far, which a reader then finds even if the recording is never closed. */
bool writer_flush(RecordingWriter *writer, Error *error);
/* Waits until what was flushed is on the disk. Only this may be called from another thread. */
void writer_sync(const RecordingWriter *writer);
/* From now on, an addition fails if the folder might grow past that size. The writer is then full.
 * There is always room for `writer_close`. */
void writer_set_limit(RecordingWriter *writer, uint64_t most_bytes);
bool writer_is_full(const RecordingWriter *writer);
