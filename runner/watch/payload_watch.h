/* Follows the payload of an app that only manages a container. Each function does nothing for any
 * other app. */
#pragma once

#include "watch/progress.h"

/* Call this at each look, before the status is read. */
void payload_look(Progress *progress);
/* Gives the process that does the work with its descendants, or 0 if there is none now. */
pid_t working_process(const Progress *progress);
Pids working_family(Arena *arena, const Progress *progress);
/* `phase` is the one that the app itself is in. */
Phase payload_phase(const Progress *progress, Phase phase);
/* Gives the payload's own status in the place of what the app has reported. */
AppStatus payload_status(const struct PayloadFacts *facts, AppStatus reported);
/* Ends a payload that runs under a tool, and waits for the tool's report while `pause` gives true.
 */
void payload_stop(Progress *progress, bool (*pause)(void *context), void *context);
/* Puts the payload's use of the host in the place of the app's and the engine's. */
void payload_conclude(Progress *progress);
