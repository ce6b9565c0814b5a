/* Chooses the name of each task in a folder of saved work units. */
#pragma once

#include "task/task.h"

typedef struct {
    const char *path;
    bool as_archives;
} UnitFolder;

typedef struct {
    const char *path;
    bool is_saved; /* This same task is there already. */
    bool has_results, has_failure;
} Place;

/* A task keeps the path at which it was once saved, whatever other tasks come and go. Fails if
 * something else has taken that path. `name_is_shared` says that another project has a task of the
 * same name. `has_results` and `has_failure` are worked out only if `asks_for_outcome`, since that
 * means reading a whole archive. */
bool place_of_task(Arena *arena, const UnitFolder *out, const Task *task, bool name_is_shared,
                   bool asks_for_outcome, Place *place, Error *error);
