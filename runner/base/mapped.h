/* Maps a file into memory, so that a program of any size can be searched. */
#pragma once

#include "base/arena.h"

#include <stdbool.h>

typedef struct {
    const char *bytes; /* This is NULL if the file is empty or cannot be read. */
    size_t size;
} MappedFile;

MappedFile file_map(const char *path);
void file_unmap(MappedFile *file);
#define AUTO_UNMAP CLEANUP(file_unmap)

/* `texts` holds the alternatives, separated by '|'. */
bool mapped_holds_any(MappedFile file, const char *texts);
