/* Finds another device or driver for a task to go on with. */
#pragma once

#include "stress/scenario.h"

/* Gives it as a move's target, or gives NULL and sets `why_none`. */
const char *find_move_target(Arena *arena, const StressedTask *task, const char **why_none);
/* Makes the trial run on the target from its start. */
bool move_trial(Arena *arena, const char *target, Trial *trial, Error *error);
