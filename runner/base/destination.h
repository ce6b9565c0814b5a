/* Checks and resolves the paths that the user tells us to write to. */
#pragma once

#include "base/error.h"

/* Returns the client's data directory that `path` is or lies in, at any depth, or NULL. */
const char *client_directory_around(Arena *arena, const char *path);

/* Stores the absolute path with the user's own links resolved, as base/write.h needs it, and
 * refuses a path in a client's directory. The path need not exist. `what` names it in the error,
 * for example "--out". */
bool destination_folder(Arena *arena, const char *what, const char *given, const char **resolved,
                        Error *error);
/* Does the same for a file. If the file itself is a link, that link is not followed. */
bool destination_file(Arena *arena, const char *what, const char *given, const char **resolved,
                      Error *error);
