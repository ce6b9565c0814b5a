/* Tells which directories are ours. Only a mark file that we wrote proves it, because a user's
 * folder may hold files with the same names as ours. */
#pragma once

#include "base/error.h"

#define MARK_FILE ".boinc-replay"

typedef struct {
    const char *name; /* This is written in the mark. */
    bool resumable;
    /* The first release wrote no mark. If set, this recognises its directories by their content. */
    bool (*is_of_first_release)(const char *path);
} DirectoryKind;

/* Marks an empty directory as ours, or reopens a resumable one that is ours already. If several
 * processes try at once, only one succeeds. Any other directory is refused and left untouched.
 * `*lock` keeps other processes out until it is closed. */
bool directory_claim(const char *path, const DirectoryKind *kind, int *lock, Error *error);
/* A process that holds the directory's lock must not call this, because closing the mark file
 * releases the process's POSIX lock on it. */
bool directory_has_mark(const char *path, const DirectoryKind *kind);
/* Returns true for a mark of any kind. */
bool directory_is_marked(const char *path);
