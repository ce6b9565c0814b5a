/* A snapshot is one CUDA launch with all that is needed to make it again by itself. Unlike an
 * OpenCL kernel, a CUDA kernel can follow pointers to any buffer, so it has them all. */
#pragma once

#include "snapshot/memory.h"

typedef LIST(BufferState) BufferStates;

BufferStates buffer_states(Arena *arena, const RecordingState *state);
/* Leaves out those whose memory the app has freed. They come in the order of their handles. */
Textures usable_textures(Arena *arena, const RecordingState *state);

typedef struct {
    const RecordingFacts *facts;
    EntryFields call;
    EntryNumber entry;
    uint64_t launch;
    KernelState kernel;
    const char *kernel_title; /* This is the name as its author wrote it. */
    ValueHints hints;         /* These say what the kernel's PTX shows it to do. */
    BufferStates buffers;     /* They are sorted by their numbers. */
    Settings context_settings;
    Textures textures;
    const DeviceMemory *before; /* This is not copied, so it must stay as it is. */
    bool has_expected;
    Patches expected; /* These are the pages that the launch should change. */
} Snapshot;

/* `state` and `before` have both come as far as the entry before the launch `entry`. The snapshot
 * stays as it is when the state goes on, but needs the state's arena for its modules. It keeps the
 * recording's numbers for its buffers. */
Snapshot snapshot_take(Arena *arena, const Recording *recording, const RecordingState *state,
                       const Entry *entry, const DeviceMemory *before);
/* Gives NULL if it has no such buffer. */
const BufferState *snapshot_buffer(const Snapshot *snapshot, ObjectId buffer);

typedef struct {
    uint64_t address, size;
    ObjectId buffer;
} Placement;

typedef struct {
    PlayStop stop; /* Its `entry` is the snapshot's, or 0 if it stopped before the launch. */
    /* Each round has the pages that it changed. One that equals the first shares its memory. */
    LIST(Patches) rounds;
    double launch_seconds;         /* The last of those launches took this long. */
    const char *output;            /* This is what the player's process printed, up to 1 MB. */
    const char *platform, *device; /* Each is NULL if the player did not get that far. */
    bool is_recorded_device;       /* The device and its driver are as in the recording. */
    LIST(Placement) placements;    /* This is where the player had each buffer. */
    ObjectIds doubtful_buffers;
    Words remarks;
} SnapshotRun;

/* Makes the launch up to `rounds` times in one new player, each time from the same inputs. If
 * `seconds` is not 0, no further round begins after that time, or once rounds that differ take up
 * half a gigabyte. `folder` is a temporary one.
 *
 * The player waits for each launch, masks no byte, and fills with the background of `before`. */
SnapshotRun snapshot_run(Arena *arena, const Snapshot *snapshot, const PlayerDriver *driver,
                         const PlayerOptions *options, unsigned rounds, double seconds,
                         const char *folder);

typedef struct {
    ObjectId buffer;
    /* Its elements are counted from the buffer's start, and it covers all of the buffer. */
    ValueDifference difference;
    uint64_t first_offset, differing_bits;
    /* A byte differs in a page that the expected outcome leaves as it was. */
    bool is_in_unchanged_page;
} PatchDifference;

typedef LIST(PatchDifference) PatchDifferences;

/* Compares two outcomes of the launch. Buffers that agree are left out. */
PatchDifferences snapshot_differences(Arena *arena, const Snapshot *snapshot, Patches expected,
                                      Patches actual);
/* Gives words such as "the buffer of argument 0", "variable counter" or "the buffer at 0x7f00". */
const char *snapshot_buffer_title(Arena *arena, const Snapshot *snapshot, ObjectId buffer);
