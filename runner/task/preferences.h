/* Reads the volunteer's preferences, both for each project and for the host as a whole. */
#pragma once

#include "task/task.h"
#include "xml/tree.h"

/* Both read from a data directory. If a file is absent, the defaults stay. */
bool account_read(Arena *arena, const char *data_directory, Project *project, Error *error);
bool client_settings_read(Arena *arena, const char *data_directory, const char *venue,
                          Client *client, Error *error);

/* Returns the content of <global_preferences>. `base` replaces the client's defaults, and
 * `override` replaces both. Either may be NULL. */
const char *global_preferences_text(Arena *arena, const Client *client, const XmlNode *base,
                                    const XmlNode *override);
double global_preference(const Client *client, const char *name);
/* Adds the files that project preferences name, such as a screensaver image. */
void add_preference_files(Arena *arena, Task *task, const char *files_directory);
