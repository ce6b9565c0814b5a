/* These are the checksums of a CUDA recording's buffers after each launch, as a good host had them.
 * With them, a host that has no second GPU can find the first launch that goes wrong. */
#pragma once

#include "recording/state.h"

#define LAUNCH_CHECKSUMS_FILE "checksums"

enum { MOST_CHECKSUM_CHANGES = 10 * 1000 * 1000 };

/* From this launch on, the buffer has this checksum at the end of each launch. */
typedef struct {
    uint64_t launch;
    ObjectId buffer;
    bool is_steady; /* Otherwise two good plays may differ here, and the checksum is 0. */
    uint64_t checksum;
} ChecksumChange;

typedef LIST(ChecksumChange) ChecksumChanges;

/* They are what `player_answer` gives with the default options, right after a launch's entry. */
typedef struct LaunchChecksums {
    uint64_t recording; /* This is from `recording_identity`. */
    const char *device, *driver_version;
    ChecksumChanges changes; /* They are sorted by buffer and launch. */
} LaunchChecksums;

/* It covers all that decides the buffers' values, and stays the same when a recording is copied. */
bool recording_identity(const Recording *recording, uint64_t *identity, Error *error);

bool is_launch_checksums(const char *path);
/* Fails if the file is damaged, or belongs to another recording. */
bool launch_checksums_read(Arena *arena, const char *path, const Recording *recording,
                           LaunchChecksums *checksums, Error *error);
/* `path` is only for the error. */
bool launch_checksums_parse(Arena *arena, const char *path, const char *text,
                            LaunchChecksums *checksums, Error *error);
bool launch_checksums_write(const LaunchChecksums *checksums, const char *path, Error *error);

/* Gives false if the buffer is not steady after that launch, or is not known then. */
bool checksum_after_launch(const LaunchChecksums *checksums, uint64_t launch, ObjectId buffer,
                           uint64_t *checksum);
int compare_checksum_changes(const void *a, const void *b);
