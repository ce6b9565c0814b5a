/* Offers to profile a launch through a recording, once a search has found that a profiler fails on
 * the app from that launch on. */
#pragma once

#include "bisect/finding.h"

/* `command` has the NUMBER_PLACEHOLDER. This gives lines for the answer's notes, or none if the
 * boundary does not tell which launch it is. */
Words launch_offer(Arena *arena, const SplitCommand *command, Boundary boundary);
