/* Starts the player afresh in the same process, which gives it other addresses for its own use. */
#pragma once

#include "player/program/play.h"

bool may_restart(void);
/* Nothing may have been played yet. This returns only if it cannot be done. */
void restart(Play *play);
