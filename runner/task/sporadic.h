/* The client's state file does not say that an app is sporadic, so other evidence is sought. */
#pragma once

#include "task/task.h"

/* Call this once the task has its profile, its arguments and its wrapper's job. */
bool task_is_said_to_be_sporadic(const Task *task);
