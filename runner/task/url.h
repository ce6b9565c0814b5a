#pragma once

#include "base/text.h"

/* The client's name for a project's directory, which it derives from the master URL. */
const char *project_directory_name(Arena *arena, const char *master_url);
/* `text` with the user, password and query of each URL in it removed: tokens live there. */
const char *without_url_secrets(Arena *arena, const char *text);
