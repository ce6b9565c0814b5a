#pragma once

#include "base/arena.h"

/* Returns the saved work unit that `path` lies in, or NULL. A run directory does not count. */
const char *saved_work_unit_around(Arena *arena, const char *path);
