/* Notes what an app has saved at each checkpoint, so that runs which are stopped early can be
 * compared. */
#pragma once

#include "process/file_tracer.h"
#include "watch/disturbed.h"

typedef struct {
    int64_t size;
    uint64_t digest;
} OutputSeen;

typedef struct {
    TracedFiles files;
    int64_t began_ns; /* Files that are older than this are not the app's work. */
    OutputSeen *outputs;
    size_t reports_seen;
    bool has_seen_checkpoint;
} StateDigests;

StateDigests state_digests_begin(Arena *arena, const TracedFiles *files);
/* Fills in the digest of the log's last report, if that is new and tells of a checkpoint. */
void state_digests_look(StateDigests *digests, DisturbanceLog *log);
