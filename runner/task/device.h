/* Gives a task its GPUs, so that the type and both device numbers agree. */
#pragma once

#include "task/request.h"

/* If no server described the program, its name decides the GPU type. Failing that, the type follows
 * from the GPU APIs that the program uses and the GPUs that their drivers offer here. */
bool task_assign_devices(Arena *arena, Task *task, const TaskRequest *request, Error *error);
/* If the task needs a GPU that this host lacks, this returns a sentence that says so and what to
 * do. Otherwise it returns NULL. */
const char *task_missing_gpu_advice(Arena *arena, const Task *task, Words variables);
