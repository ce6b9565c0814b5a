/* Plays a recording as a plain task, whose program is the player. */
#pragma once

#include "replay/replay.h"

typedef struct {
    const char *recording;              /* This is a folder that `recording_open` takes. */
    const char *given;                  /* The user named it so, perhaps as an archive. */
    uint64_t first_launch, last_launch; /* Both are 0 to play all of it. */
    bool is_exact, writes_checksums;
    void (*before_first_play)(uint64_t first_launch); /* It may be NULL. */
} PlayRequest;

Report play_recording(Arena *arena, const PlayRequest *request, const ReplayOptions *options);
