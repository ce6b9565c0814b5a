/* Asks vgdb for the stacks of an app under valgrind, whose real stacks are those of the emulator.
 */
#pragma once

#include "inspect/stacks.h"

/* Replaces the stacks of the threads that `helper` describes. False if it described none. */
bool take_guest_stacks(Arena *arena, const char *helper, pid_t pid, ThreadSnapshots *threads);
