/* Makes a task of an input file that no client describes, with the help of an app profile. */
#pragma once

#include "task/catalog.h"
#include "task/profile.h"
#include "task/request.h"

/* `request->wu` may be NULL for an app that takes no input. The options that this function has
 * applied are removed from `request`, so that they are not applied twice. */
bool task_from_bare_input(Arena *arena, const Profiles *profiles, const Catalog *catalog,
                          TaskRequest *request, Task *task, Error *error);
