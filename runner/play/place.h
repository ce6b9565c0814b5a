/* Finds the launch in which a play crashed, hung or failed. */
#pragma once

#include "play/window.h"
#include "player/channel.h"

/* A driver runs launches long after it has taken them, so the player knows only a range. If
 * `may_play_again`, that is narrowed by a play that waits for each launch in it. */
void find_place(Arena *arena, const SidePlay *play, const PlayProgress *progress, bool is_stuck,
                bool may_play_again, PlayFindings *findings);
