/* Finds out the facts of this host. */
#pragma once

#include "driver/choice.h"
#include "report/host.h"

/* Leaves out the GPUs and their drivers, and so is fast enough for every run. */
HostFacts this_host(Arena *arena);
/* Asks the drivers, which may take a second. They get `variables` (NAME=VALUE), which can load
 * code, so those must be ones that an app has been allowed to run with. `choice` may be NULL. */
void host_add_drivers(Arena *arena, Words variables, const OpenclChoice *choice, HostFacts *host);
/* Fills in what was not noted at the run with what holds now. */
void host_complete(Arena *arena, HostFacts *host);
