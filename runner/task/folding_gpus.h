/* Notes which GPU a Folding@home client gave a unit. task/folding_hardware.h checks that later. */
#pragma once

#include "base/json.h"
#include "task/task.h"

/* `id` is like "gpu:65:00:00". `logged` is the log's description of that GPU, and `group` the
 * settings of the unit's group. Both may be NULL. */
void unit_assign_gpu(Arena *arena, Task *task, const char *id, const json_t *logged,
                     const json_t *group);
/* Takes the words for a GPU from those that the client started the core with, if there are any. */
void unit_take_logged_gpu(Arena *arena, Task *task, Words arguments);
