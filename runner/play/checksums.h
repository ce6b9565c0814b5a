/* Takes the checksums of a CUDA recording's buffers after each launch, for `play --checksums`. */
#pragma once

#include "play/window.h"

/* It plays twice, and writes the file only if both plays read back the recorded values.
 * `unsteady_buffers` counts those that differed between the two at some time. */
bool write_launch_checksums(const SidePlay *play, const char *path, size_t *unsteady_buffers,
                            Error *error);
/* Says whether it compared some kernel's work, and found no more than two good runs may differ by.
 */
bool gave_recorded_values(const PlayOutcome *outcome);
