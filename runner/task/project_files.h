/* An app can open anything in its project directory, and not only its task's files. A replay has a
 * private directory, so those other files are copied into it too. */
#pragma once

#include "task/task.h"

/* Each warning that names unlisted files begins with these words. */
#define LEFT_OUT_OF_PROJECT "some files in the project directory"

/* No record of the client describes this file or folder. A volunteer or an app has put it there. */
typedef struct {
    const char *name;
    const char *owner; /* It is named after this work unit and holds its state, or this is "". */
} UnlistedEntry;

typedef struct ProjectContents {
    const char *path;
    TaskFiles project_files; /* The server has sent these for all tasks. */
    LIST(UnlistedEntry) unlisted;
} ProjectContents;

/* Gives true for what only the client reads, such as app_config.xml or a half-done download. */
bool is_for_client_alone(const char *name);
/* Adds a file, or every file in a folder, as `name` in the project directory. */
bool task_add_project_path(Arena *arena, Task *task, const char *path, const char *name,
                           Error *error);
/* Adds the project files, and the unlisted files as far as the limit allows. */
void task_add_project_files_for_run(Arena *arena, Task *task);
/* A saved task is meant to be shared, and an unlisted file may be the volunteer's own. So this adds
 * or keeps only those that the task names. `warnings` gains the names of the others. */
void task_add_project_files_for_capture(Arena *arena, Task *task, Words *warnings);
