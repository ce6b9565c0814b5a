/* Finds the thread that a blocked thread waits for. */
#pragma once

#include "inspect/stacks.h"

/* Call this after the stacks were taken. It fills in `awaited` and `awaits_lock`. */
void find_awaited_threads(pid_t pid, ThreadSnapshots *threads);
/* Gives the thread that `thread` waits for, or NULL. */
const ThreadSnapshot *awaited_thread(ThreadSnapshots threads, const ThreadSnapshot *thread);
/* Gives true if following the waits from `thread` leads back to it. */
bool is_deadlocked(ThreadSnapshots threads, const ThreadSnapshot *thread);
