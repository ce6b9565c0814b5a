#pragma once

#include "privacy/scrub.h"
#include "task/task.h"

#define CHECKPOINT_FOLDER "checkpoint"

/* Copies the slot and the partly written outputs into the work unit in `folder`, at a moment when
 * none of them is changing. Files that had to be left out are noted in `scrubber`. */
bool capture_checkpoint(Scrubber *scrubber, const Task *task, const char *folder, Error *error);
