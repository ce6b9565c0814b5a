/* Reads what a client's slot directory can tell about its task. */
#pragma once

#include "task/task.h"
#include "xml/tree.h"

/* Builds the task of the slot that holds this init_data.xml, as far as the slot shows it. A slot
 * does not record the command line, and inputs that were copied into it cannot be told from files
 * that the app wrote. */
bool task_from_init_data(Arena *arena, const XmlNode *init_data, Task *task, Error *error);
/* Gives the task the GPU that the client had assigned to it. */
void task_use_slot_device(Arena *arena, const XmlNode *init_data, Task *task);
/* Reads the fraction done of an <active_task>, which may be NULL. */
void checkpoint_read_fraction(const XmlNode *active, Checkpoint *checkpoint);
/* Makes `slot` the task's checkpoint, unless it is gone or now belongs to another task. */
void checkpoint_use(Arena *arena, Task *task, const char *slot);

bool slot_is_of_task(const Task *task, const char *slot);
