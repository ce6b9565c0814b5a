/* Writes some launches of a recording as a recording of their own. */
#pragma once

#include "player/outcome.h"
#include "player/player.h"

/* This is how to play the recording with no tool, and for how long at most. */
typedef struct {
    const Recording *recording;
    PlayerDriver driver;
    double stall_seconds, total_seconds;
    const char *folder; /* It is a temporary one. */
} SidePlay;

/* Plays the recording up to the launches that `findings` names, to learn what the buffers hold
 * before and after them. The new recording in `target` begins with the first and expects the
 * second. This fills in what `findings` says of that first play. */
bool window_write(Arena *arena, const SidePlay *play, const char *target, PlayFindings *findings,
                  Error *error);
