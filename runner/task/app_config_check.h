/* Finds the parts of an app_config.xml that have no effect. The client passes over most of them
 * without a word. */
#pragma once

#include "task/task.h"
#include "xml/tree.h"

/* `apps` is the first of the elements that describe the project's apps, and `versions` are its app
 * versions. `config` may be NULL. Each text says what the file should hold instead. */
Words app_config_mistakes(Arena *arena, const XmlNode *config, const XmlNode *apps, Tasks versions);
/* Gives NULL if the client would read this text of an app_config.xml. */
const char *why_client_refuses(Arena *arena, const char *text);
/* We read files that the client does not, such as one with a byte-order mark. This gives a warning
 * for such a file, or for one under a wrong name, and otherwise NULL. */
const char *app_config_unread_by_client(Arena *arena, const char *project_directory);
