/* Compares two runs that were both stopped before the task's end. */
#pragma once

#include "stress/undisturbed.h"

#define NOTHING_COMPARED "But nothing of its work could be compared in the window."

/* It gives only the comparisons that can decide something, and a sentence on what they prove. */
Comparisons compare_window(Arena *arena, const Undisturbed *undisturbed, const Report *report,
                           const char **sentence);
bool has_growing_output(Arena *arena, const Undisturbed *undisturbed);
