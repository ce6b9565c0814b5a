/* Decides whether the failure in a bug report came back. */
#pragma once

#include "replay/reproduction.h"

/* Adds the answer to `report` and to its report.json. Does nothing if `reproduction` is NULL. The
 * hosts' drivers are compared only if `asks_drivers`, since that takes time. */
void compare_with_bug_report(Arena *arena, const Reproduction *reproduction,
                             const ReplayOptions *options, bool asks_drivers, Report *report);
