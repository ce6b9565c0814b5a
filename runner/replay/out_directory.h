/* A command works in the directory that --out names, or else in a new one. */
#pragma once

#include "base/ownership.h"

typedef struct {
    const char *path;         /* It is absolute, and free of links. */
    const char *topmost_made; /* This is the highest directory that we created for it, or NULL. */
    int lock;
} OutDirectory;

/* If `out` is NULL, a new directory with `label` in its name is made under ./replays. */
bool out_directory_open(Arena *arena, const char *out, const char *label, const DirectoryKind *kind,
                        OutDirectory *directory, Error *error);
/* Removes the mark, and the directories that were made for it if they are empty. */
void out_directory_give_up(OutDirectory *directory);
void out_directory_close(OutDirectory *directory);
#define NO_OUT_DIRECTORY ((OutDirectory){.lock = -1})
#define SCOPED_OUT_DIRECTORY(name) CLEANUP(out_directory_close) OutDirectory name = NO_OUT_DIRECTORY
