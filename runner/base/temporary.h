/* Makes folders that are removed when this process ends, even if it is killed. */
#pragma once

#include "base/error.h"

/* Makes a hidden folder in `parent`, which must be free of links. If `parent` is NULL it is
 * $TMPDIR, or /tmp if that is unset or lies in a client's directory. Each folder costs one process
 * that waits to remove it, unless it lies in another temporary folder. */
bool make_temporary_directory(Arena *arena, const char *parent, const char **path, Error *error);
/* Does nothing if `*path` is NULL. */
void remove_temporary_directory(const char **path);
#define AUTO_REMOVE CLEANUP(remove_temporary_directory)
