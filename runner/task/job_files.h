/* Completes a task that is only a wrapper, with the job and the files that the job names. */
#pragma once

#include "task/task.h"

/* `folders` are searched in order. A file that is not found is left for the wrapper to miss, since
 * it may come out of a zip file or from an earlier child. */
bool task_add_job_files(Arena *arena, Task *task, Words folders, Error *error);
