/* Finds out whether a BOINC client is using the task's GPU, which would spoil a benchmark. */
#pragma once

#include "task/task.h"

/* Looks at the slots of the usual data directories, and of `data_directory` unless it is NULL. */
bool live_client_shares_gpu(const Task *task, const char *data_directory);
/* Does the same for a task of any kind. */
bool live_client_has_tasks(const char *data_directory);
