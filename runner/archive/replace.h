/* Changes some files of an archive, and keeps its format and all else that it holds. */
#pragma once

#include "base/error.h"

/* Replaces the archive at `path`, which must be free of links, in one step. Each of `names` gets
 * the content that it has in `folder`, or is removed if the folder lacks it. */
bool archive_replace_files(const char *path, const char *folder, Words names, Error *error);
