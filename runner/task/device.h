/* Gives a task its GPUs, so that the type and both device numbers agree. */
#pragma once

#include "task/request.h"

/* For a program that no app version describes: marks it as a GPU app if its name says so. */
void task_guess_gpu(Arena *arena, Task *task);
bool task_assign_devices(Arena *arena, Task *task, const TaskRequest *request, Error *error);
