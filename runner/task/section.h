/* Joins one project's <file>, <app_version>, <workunit> and <result> elements into tasks. They
 * are siblings that refer to each other by name, in state files, replies and task.xml alike. */
#pragma once

#include "task/task.h"
#include "xml/tree.h"

typedef struct {
    Task common;               /* This holds the client and the project. */
    const XmlNode *first;      /* The elements run from here to the next <project>. */
    const XmlNode *app_info;   /* If set, this replaces the app versions. */
    const XmlNode *app_config; /* This may be NULL. */
    const char *files_directory;
    bool is_project_directory; /* That folder is what the app would see, and holds nothing else. */
    bool names_have_any_case;  /* This is set for a directory from Windows. */
    /* If this is not set, a missing max_nbytes means zero bytes, as it does to the client. */
    bool unstated_size_limit_is_none;
} Section;

/* A version is a task with no work unit. A damaged record affects only the tasks that use it, which
 * get the error as their `problem`. */
void section_read(Arena *arena, const Section *section, Tasks *versions, Tasks *tasks);
