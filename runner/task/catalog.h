/* A catalog holds every task that a data directory, a state file or a scheduler reply describes. */
#pragma once

#include "task/task.h"

/* This warning is about one project's app_config.xml. */
typedef struct {
    const char *project, *text; /* The first is the name of its directory. */
    /* Otherwise it concerns only how the file was saved, which changes nothing in the tasks. */
    bool is_about_entry;
} ConfigNote;

typedef struct {
    const char *origin;    /* This is the file that was read, or "". */
    const char *directory; /* This is the data directory. */
    Tasks tasks;
    Tasks versions; /* Each installed app version is held as a task with no work unit. */
    struct ClientValues *client_values;
    Words warnings;
    LIST(ConfigNote) config_notes;
    bool is_from_windows;
} Catalog;

/* `path` is a data directory or one of the client's files. */
bool catalog_load(Arena *arena, const char *path, Catalog *catalog, Error *error);
/* Returns the task with this name, or whose work unit has it. A unique prefix is enough. */
const Task *catalog_find(const Catalog *catalog, const char *name, Error *error);
