/* Sends signals through pidfds. A pid may be reused by another process at any moment, but a pidfd
 * stays with its process, so each function opens one first and then checks the process's start
 * time. Where the kernel has no pidfds, the pid is checked and used straight away. */
#pragma once

#include "base/process_tree.h"

#include <pthread.h>

/* `started` is as in ProcessStatus. It may be 0 for a child of ours that we have not reaped,
 * because such a child keeps its pid. */
void signal_process(pid_t pid, uint64_t started, int signal_number);
void signal_thread(pid_t pid, uint64_t started, pid_t thread, int signal_number);
/* Signals the process group that this process leads. */
void signal_group(pid_t leader, uint64_t started, int signal_number);

/* A subreaper calls this to kill all its descendants that are not in `spared`, until none is left
 * or the time is up. `reap` must reap what has ended without blocking, and return whether any child
 * is left. */
void kill_own_descendants(Pids spared, bool (*reap)(void *context), void *context, double seconds);

/* Starts a thread that takes no signal, since those are for the main thread. Gives 0 or an errno.
 */
int thread_start_without_signals(pthread_t *thread, void *(*work)(void *), void *argument);
