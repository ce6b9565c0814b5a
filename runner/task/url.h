#pragma once

#include "base/text.h"

/* Returns the client's name for a project's directory, which it derives from the master URL. */
const char *project_directory_name(Arena *arena, const char *master_url);
/* Removes the user, the password and the query from each URL in `text`, since they may hold
 * tokens. */
const char *without_url_secrets(Arena *arena, const char *text);
