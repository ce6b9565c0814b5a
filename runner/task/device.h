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

/* A task that a server made a CPU task needs nothing. */
GpuNeeds task_gpu_needs(Arena *arena, const Task *task);
