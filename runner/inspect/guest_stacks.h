/* Under valgrind the real stacks are the emulator's. Its helper, vgdb, knows the app's. */
#pragma once

#include "inspect/stacks.h"

/* Replaces the stacks of the threads that `helper` describes. False if it described none. */
bool take_guest_stacks(Arena *arena, const char *helper, pid_t pid, ThreadSnapshots *threads);
