/* Deals with processes that are still there when the app and the tool have gone. One of them may be
 * writing a result, so they get a moment to finish, and what they were doing is noted before they
 * are killed. */
#pragma once

#include "watch/ending.h"

bool only_orphans_left(const Watch *watch);
/* Call this at each look while `only_orphans_left` is true. */
bool orphan_wait_is_over(Watch *watch);
/* Call this just before they are killed. */
void record_orphans(Watch *watch);
/* Call this once they have all gone, whether they exited or were killed. */
void record_late_writes(Watch *watch);
