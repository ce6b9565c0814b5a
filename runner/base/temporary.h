/* Folders that last only as long as this process, even if it is killed. */
#pragma once

#include "base/error.h"

/* Makes a hidden folder in `parent`, which must be free of links, or in $TMPDIR if that is NULL.
 * One that lies in another temporary folder is cheap; any other costs a process. */
bool make_temporary_directory(Arena *arena, const char *parent, const char **path, Error *error);
/* Does nothing if `*path` is NULL. */
void remove_temporary_directory(const char **path);
#define AUTO_REMOVE CLEANUP(remove_temporary_directory)
