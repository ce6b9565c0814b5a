/* A BOINC client that is at work on the same GPU spoils a benchmark. */
#pragma once

#include "task/task.h"

/* Goes by the slots of `data_directory`, or of the usual ones if that is NULL. */
bool live_client_shares_gpu(const Task *task, const char *data_directory);
