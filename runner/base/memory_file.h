/* Makes memory that we share with a library inside the app, which opens it by a path. */
#pragma once

#include "base/text.h"

/* Maps `size` zeroed bytes, or gives NULL and sets errno. They are in a file that has no name,
 * unless `path` names a new one. A container needs that, since it cannot see our descriptors. */
void *memory_file_create(const char *label, const char *path, size_t size, int *descriptor);
/* Gives the path by which another process opens that memory. */
const char *memory_file_path(Arena *arena, const char *path, int descriptor);
