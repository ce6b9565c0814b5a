/* A platform holds the rules of the operating system that a task's program was built for. */
#pragma once

#include "base/text.h"

typedef struct {
    Words (*split_arguments)(Arena *arena, const char *line);
    /* Gives the path of the file that the program would open by this name. */
    const char *(*find_file)(Arena *arena, const char *directory, const char *name);
    bool has_symbolic_links, has_signals;
} Platform;

extern const Platform linux_platform, windows_platform;

const Platform *platform_of_program(const char *path);
