/* Tells a thread that computes on little data from one that spins, by its registers. A loop that
 * only waits changes a counter at most, or spends its time in the C library or a driver. */
#pragma once

#include "inspect/process.h"

/* It samples the running threads without stopping them, so it gives false where Linux forbids
 * that. */
bool registers_keep_changing(pid_t pid);
