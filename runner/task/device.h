/* Gives a task its GPUs, so that the type and both device numbers agree. */
#pragma once

#include "task/request.h"

/* If no server described the program, its name decides the GPU type. Failing that, the type follows
 * from the GPU APIs that the program uses and the GPUs that their drivers offer here. */
bool task_assign_devices(Arena *arena, Task *task, const TaskRequest *request, Error *error);

typedef struct {
    Words apis;     /* These are as from `add_gpu_apis`. */
    bool is_packed; /* One of its programs is, and so may use other APIs too. */
} GpuNeeds;

/* Gives false for a task that a server made a CPU task. */
bool task_may_use_gpu(const Task *task);
GpuNeeds task_gpu_needs(Arena *arena, const Task *task);
/* Gives a copy of a GPU task that has this device in the place of its first. */
Task task_on_device(Arena *arena, const Task *task, long device);
