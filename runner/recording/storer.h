/* The storer is a process that writes a run's recording while the app makes it. As a process of its
 * own it never delays the watching of the app, and it can still empty the ring if we are killed. */
#pragma once

#include "base/child.h"
#include "recording/ring.h"

#define DEFAULT_RECORD_LIMIT ((uint64_t)4 * 1000 * 1000 * 1000)

/* With all of these 0, a recording has the whole run, within the default limit. */
typedef struct {
    uint64_t first_launch, most_bytes;
    bool from_checkpoint;
} RecordWindow;

typedef struct {
    RecordRing *ring; /* This is NULL unless it has been started. */
    int descriptor;
    Child child;
    const char *folder;
    RecordWindow window;
    bool saw_checkpoint, is_short_of_disk;
} Storer;

/* This is what a run's report says of its recording. */
typedef struct {
    const char *path; /* This is NULL if nothing was recorded. */
    /* This says why nothing was recorded, or why the recording ends before the run. It may be NULL.
     */
    const char *reason;
    uint64_t first_launch, last_launch, read_backs, stored_bytes;
    Words unsupported;
    bool is_window, reached_limit, is_cut_short;
} RecordOutcome;

/* Makes the folder, and adds the variable by which the probe finds the ring. `ring_path` is as for
 * `memory_file_create`. */
bool storer_start(Arena *arena, const char *folder, RecordWindow window, const char *ring_path,
                  Words *variables, Storer *storer, Error *error);
/* Call this about once a second. It frees an app that waits for a storer that has died. */
void storer_look(Storer *storer);
void storer_note_checkpoint(Storer *storer);
/* Call this once the app is gone. A recording with nothing in it is removed. `api` is the one that
 * the app was seen to use, or NULL. */
RecordOutcome storer_finish(Arena *arena, Storer *storer, const char *api);
/* Like the other functions that give nothing, it does nothing for a zeroed Storer. */
void storer_close(Storer *storer);
