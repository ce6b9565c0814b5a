/* Copies what an app has left in a slot, for a run that resumes and for a capture alike. */
#pragma once

#include "privacy/scrub.h"
#include "slot/slot.h"

/* Gives the task's files by their names in the slot. */
Index slot_entries(Arena *arena, const Task *task);
/* Copies the app's own files from the task's checkpoint into `folder`, and the outputs that it has
 * begun into `project_directory`. Fails unless all of it can be read. `left_out` gains the names
 * of links and special files. */
bool checkpoint_copy(Arena *arena, const Task *task, const char *folder,
                     const char *project_directory, Words *left_out, Error *error);
void note_left_out(Scrubber *scrubber, Words left_out);
