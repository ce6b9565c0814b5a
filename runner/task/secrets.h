/* Takes keys and passwords out of a task's description, so that nothing later can write them. */
#pragma once

#include "privacy/scrub.h"
#include "task/client_values.h"
#include "task/task.h"

/* Returns the private values of the task's client, of its slot, and of the clients on this host. */
Privacy task_privacy(Arena *arena, const Task *task);
/* Adds a warning to the task for each text that it changes. */
void task_drop_secrets(Arena *arena, const Privacy *privacy, Task *task);
/* These are its two halves. The tasks of a project share the first, which can be done once for
 * all. */
void drop_secrets_of_project(Arena *arena, const Privacy *privacy, Task *task);
void drop_secrets_of_work(Arena *arena, const Privacy *privacy, Task *task);
/* Returns a task's or a file's name as those functions would leave it. */
const char *name_without_secrets(Arena *arena, const Privacy *privacy, const char *name);
