/* What a slot that a client made can tell about its task. */
#pragma once

#include "task/task.h"
#include "xml/tree.h"

/* The task of the slot that holds this init_data.xml, as far as the slot shows it. The command
 * line is not in a slot, and files that were copied into it cannot be told from the app's own. */
bool task_from_init_data(Arena *arena, const XmlNode *init_data, Task *task, Error *error);
/* Takes the GPU that the client had given the task. */
void task_use_slot_device(Arena *arena, const XmlNode *init_data, Task *task);
/* Makes `slot` the task's checkpoint, unless it is gone or now belongs to another task. */
void checkpoint_use(Arena *arena, Task *task, const char *slot);

bool slot_is_of_task(const Task *task, const char *slot);
