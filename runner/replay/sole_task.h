/* Chooses the task when the user gave no --wu. */
#pragma once

#include "task/catalog.h"
#include "task/profile.h"
#include "task/request.h"

/* Gives true if the request names no --wu, and does not describe a whole task by itself. */
bool needs_sole_task(const TaskRequest *request);
/* Gives the only task of the data directory, or the only one that fits --app. If there are several,
 * the error lists them. */
const Task *load_sole_task(Arena *arena, const Profiles *profiles, const TaskRequest *request,
                           Catalog *catalog, Error *error);
/* Gives that task's name, if --wu would choose the task by it, and otherwise NULL. A command that
 * we print or repeat needs the name, as the client may have another task by then. */
const char *sole_task_name(Arena *arena, const TaskRequest *request);
