#pragma once

#include "base/text.h"

/* Returns the text of the file of this name at the top of a tar or zip archive, or one folder down.
 * Returns NULL if there is none, or if the archive is damaged. If `names` is given, the whole
 * archive is read, and the names of all entries below that folder are added to the list. */
const char *archive_peek(Arena *arena, const char *path, const char *name, Words *names);
