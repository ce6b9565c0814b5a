/* Joins one project's <file>, <app_version>, <workunit> and <result> elements into tasks. They
 * are siblings that refer to each other by name, in state files, replies and task.xml alike. */
#pragma once

#include "task/task.h"
#include "xml/tree.h"

typedef struct {
    Task common;               /* the client and the project */
    const XmlNode *first;      /* the elements run from here to the next <project> */
    const XmlNode *app_info;   /* replaces the app versions; may be NULL */
    const XmlNode *app_config; /* may be NULL */
    const char *files_directory;
    bool names_have_any_case;         /* as on Windows */
    bool unstated_size_limit_is_none; /* to the client, an unstated max_nbytes is zero bytes */
} Section;

/* A version is a task with no work unit. A damaged record costs only the tasks that use it, which
 * carry it as their `problem`. */
void section_read(Arena *arena, const Section *section, Tasks *versions, Tasks *tasks);
