/* Gives a task its GPUs, so that the type and both device numbers agree. */
#pragma once

#include "task/request.h"

/* For a program that no server described, the type follows from its name, or else from the GPU APIs
 * that it uses and the GPUs that their drivers offer here. */
bool task_assign_devices(Arena *arena, Task *task, const TaskRequest *request, Error *error);
/* If the task needs a GPU that this host lacks, says so and what to do about it. Else NULL. */
const char *task_missing_gpu_advice(Arena *arena, const Task *task, Words variables);
