/* Where one buffer ends and the next begins, a pointer may be meant for either. A player that moves
 * them apart takes it for the second, and so can make a correct kernel leave its buffers. */
#pragma once

#include "snapshot/snapshot.h"

typedef struct {
    const Snapshot *snapshot;
    const PlayerDriver *driver;
    const PlayerOptions *options;
    const char *folder;
} MovedLaunch;

/* If `run` went wrong, and such a pointer may be why, both buffers become doubtful in it. */
void doubt_end_pointers(Arena *arena, const MovedLaunch *launch, SnapshotRun *run);
