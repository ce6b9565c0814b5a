/* Writes a recording as a stream. Equal data is stored once, and everything is compressed. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "probe/entry.h"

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
