/* Brings private copies of the user's files into a run. The originals are only read. */
#pragma once

#include "privacy/scrub.h"
#include "slot/slot.h"

mode_t staged_mode(const TaskFile *file);
/* We verify the copies and not the originals, so a file that a live client changes meanwhile is
 * noticed. `shared_inputs` is a folder for slot/shared_inputs.h, or NULL. */
bool copy_project_files(Arena *arena, Task *task, const char *project_directory,
                        const char *shared_inputs, Error *error);
/* Takes secrets out of the copy of one of the task's files, and updates its size and checksum. */
bool scrub_project_file(Scrubber *scrubber, const Treatment *treatment, Task *task,
                        const char *project_directory, const char *name, Error *error);

/* These two copy files for a run. Both take keys and passwords out of them, and leave warnings in
 * the task. The first takes them out of the task's description too. */
bool stage_project_files(Arena *arena, Task *task, const char *project_directory,
                         const char *shared_inputs, Error *error);
/* Copies the app's own state from the task's checkpoint, and the outputs that it has begun. */
bool stage_checkpoint(Arena *arena, const Slot *slot, Error *error);
