/* Recognises tasks that run in a container or a virtual machine, which cannot be replayed
 * safely. */
#pragma once

#include "task/task.h"

/* Fails for such a task, with the reason. */
bool task_check_not_contained(const Task *task, Error *error);
