/* Judges a run whose app is the player. These do nothing for any other run. */
#pragma once

#include "judge/assessment.h"

/* Call the first after all other checks, and the second once the verdict is decided. */
void check_play(Assessment *assessment);
void reword_for_play(Assessment *assessment);
