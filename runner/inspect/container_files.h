/* Keeps a container's programs and libraries open, so that their symbols can be read after it has
 * been removed. */
#pragma once

#include "base/index.h"

#include <sys/types.h>

typedef struct {
    pid_t process; /* It runs in the container. This is 0 if there is no container. */
    Index opened;
} ContainerFiles;

/* Gives a path of that file which serves until the arena is released, or "" if it cannot be opened.
 * Without a container it gives `path`, which must last as long as the arena. */
const char *container_file(Arena *arena, ContainerFiles *files, const char *path);
