/* Confines a validator that came with a work unit. Landlock limits the files that it can reach, and
 * seccomp limits the rest. */
#pragma once

#include "base/error.h"

#define SYSTEM_SEARCH_PATH "/usr/local/bin:/usr/bin:/bin"

typedef struct {
    Words readable; /* It may read these files as well as the system's. */
    /* This is its working directory, and the only place that it may write to. */
    const char *folder;
} Confinement;

/* Returns true for a file that comes with the system's programs. `path` must be free of links. */
bool is_system_file(const char *path);
/* Confines the calling process and all that it starts. This cannot be undone. */
bool confine(const Confinement *confinement, Error *error);

/* This is in call_filter.c. It allows only the system calls that reach nothing outside the process
 * and its files. `may_signal` says that Landlock already keeps its signals among its own
 * processes. */
bool filter_system_calls(bool may_signal, Error *error);
