/* Checks whether a file may be read, going by its permissions and by where its links lead. */
#pragma once

#include "base/error.h"

/* Fails only if permission is lacking. The error then names the group that has it, if one does. */
bool check_access(const char *path, Error *error);
/* Fails if symbolic links lead `path` out of `folder`. Without this check, a folder from someone
 * else could make us copy one of the user's own files into a result. A path that does not exist
 * passes. */
bool check_stays_inside(const char *path, const char *folder, Error *error);
/* Makes the same check for `path` and for everything below it. */
bool check_tree_stays_inside(const char *path, const char *folder, Error *error);
