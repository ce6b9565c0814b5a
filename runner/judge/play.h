/* Judges a run whose app is the player. These are fields of its protocol's row. */
#pragma once

#include "judge/assessment.h"

void check_play(Assessment *assessment);
void reword_for_play(Assessment *assessment);
