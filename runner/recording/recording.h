/* Reads a recording. It may come from anyone, so all that these functions give has been checked: an
 * entry names only objects of the right type that exist, and earlier entries. A call that breaks
 * these rules, as an app's invalid call may, is given as an ENTRY_UNSUPPORTED that says so and
 * keeps its `status`, or if nothing is lost with it, as a wait for nothing. A range that lies
 * outside its buffer is left, since an app may have asked for one. */
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "probe/entry.h"

#define RECORDING_FOLDER "recording"

typedef struct Recording Recording;

/* This says where an entry's data is stored. Only `size` is for the caller. */
typedef struct {
    uint64_t size;
    Bytes stored;
} DataRef;

typedef struct {
    EntryFields fields;
    EntryNumber number;
    uint64_t launch;  /* This counts the app's launches up to and including this entry. */
    int32_t status;   /* This is the error that the call gave the app, or 0. */
    const char *text; /* It is never NULL. */
    const uint64_t *list;
    size_t list_count;
    DataRef data;
} Entry;

static inline bool is_command(EntryType type)
{
    return type >= ENTRY_WRITE && type <= ENTRY_BARRIER;
}

/* What differs between the APIs is a row of a table, which this indexes. */
typedef enum { RECORDED_OPENCL, RECORDED_CUDA, RECORDED_API_COUNT } RecordedApi;
/* These are the texts of ENTRY_PROCESS. */
extern const char *const recorded_api_names[RECORDED_API_COUNT];

typedef struct {
    const char *path; /* This is the recording's folder. */
    const char *api, *platform, *platform_version, *device, *vendor, *driver_version;
    /* If the app used both, this is the API that did the work, and each entry of the other is given
     * as a wait for nothing. If both did work, the recording is incomplete. */
    RecordedApi api_row;
    unsigned capability; /* This is the CUDA device's compute capability, such as 90, or 0. */
    EntryNumber entries;
    uint64_t first_launch, last_launch; /* Both are 0 if it has no launch. */
    uint64_t read_backs, checksums, stored_bytes;
    ObjectId last_object; /* No object has a higher number. It is at most 2^24. */
    Words unsupported;    /* If this names anything, the recording is incomplete. */
    bool is_window;       /* It leaves out the start of the run, or ended at its size limit. */
    bool reached_limit;   /* It ended at its size limit. */
    bool is_cut_short;    /* It was never closed, or its end is damaged. */
    /* These are the words for the recorded run's verdict and cause, or NULL if they are unknown. */
    const char *verdict, *cause;
} RecordingFacts;

/* `path` is a recording, or a run directory or saved work unit that holds one. The recording lives
 * as long as the arena. It is read once from end to end here, in memory that does not grow with the
 * number of launches. */
bool recording_open(Arena *arena, const char *path, Recording **recording, Error *error);
/* Gives the folder of the recording that `path` is or holds, or NULL. */
const char *recording_folder(Arena *arena, const char *path);
bool is_recording(const char *path);
const RecordingFacts *recording_facts(const Recording *recording);

/* Several cursors can be open at once. */
typedef struct Cursor Cursor;
Cursor *recording_cursor(Arena *arena, const Recording *recording);
/* Gives NULL at the end. The entry is valid until the next call. */
const Entry *cursor_next(Cursor *cursor);
/* Fails if the cursor ended early, because the file could not be read as it was at the opening. */
bool cursor_check(const Cursor *cursor, Error *error);
/* Copies a reference, so that it outlives its entry. */
DataRef data_ref_copy(Arena *arena, DataRef data);
/* Unpacks all `data.size` bytes into `target`, and checks them against their checksums. */
bool recording_data(const Recording *recording, DataRef data, void *target, Error *error);
