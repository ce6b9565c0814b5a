/* Remembers when each of the app's files was last written, and in what manner. */
#pragma once

#include "base/index.h"

/* Changes that are further apart than this many seconds are separate writes. */
#define WRITE_GAP 0.05

enum { KEPT_WRITES = 4, MOST_WRITTEN_FILES = 4096 };

typedef struct {
    double time;
    /* This is the number of the first status that the app had not yet sent. No earlier status can
     * tell of a checkpoint that was still being written at this moment. */
    unsigned next_status;
} WriteMoment;

typedef struct {
    WriteMoment began, ended;
    double bytes_before, bytes; /* Each is NAN if it is not known. */
    unsigned closes;
    bool is_open;
    bool starts_afresh; /* The file was created, emptied or renamed, and not only added to. */
} FileWrite;

typedef struct {
    const char *name;
    bool is_output, was_in_checkpoint;
    FileWrite writes[KEPT_WRITES]; /* The latest comes first. */
    size_t count;
} WrittenFile;

typedef struct {
    Arena arena;
    Index index;
    LIST(WrittenFile *) files;
    double last_checkpoint_ended;
    unsigned last_report; /* This status told of the last checkpoint. */
} SlotWrites;

typedef enum { WRITE_CREATED, WRITE_CHANGED, WRITE_CLOSED, WRITE_ARRIVED, WRITE_REMOVED } WriteKind;

WrittenFile *written_file(SlotWrites *writes, const char *name);
/* `bytes` is the file's size after the change, or NAN. */
void writes_note(SlotWrites *writes, WrittenFile *file, WriteKind kind, WriteMoment now,
                 double bytes);
void writes_note_rename(WrittenFile *from, WrittenFile *to, WriteMoment now, double bytes);
void writes_forget(SlotWrites *writes);
/* Gives true if the write made the file anew, as opposed to adding to a log or an output. */
bool write_replaces(const FileWrite *write);
