/* Works out where the dynamic loader would find a program's libraries, without running either. */
#pragma once

#include "inspect/binary.h"

typedef struct {
    const char *program;
    const char *directory;    /* The program would have this working directory. */
    const char *library_path; /* This is its LD_LIBRARY_PATH, or NULL. */
} LibrarySearch;

/* Gives an absolute path, or NULL. */
const char *find_library(Arena *arena, const LibrarySearch *search, const char *name);
/* Gives names such as "libfoo.so.1" or "libc.so.6 with GLIBC_2.38". What the program's libraries
 * lack counts too. */
Words missing_libraries(Arena *arena, const LibrarySearch *search);
/* Gives the paths in the loader's cache whose names match, in the cache's order. */
Words cached_libraries(Arena *arena, const char *patterns);
/* Gives the directories of `library_path` as absolute paths. */
Words library_directories(Arena *arena, const LibrarySearch *search);
/* Gives the paths of all the program's libraries, those that it needs only indirectly first. */
Words linked_libraries(Arena *arena, const LibrarySearch *search);

typedef struct {
    const char *name, *usual_path;
} HiddenLibrary;

/* A plugin is a library that the program loads while it runs, as it does a driver. */
typedef struct {
    const char *path;               /* It is NULL if no file suits the program. */
    const char *other_architecture; /* If so, a file of that name may be for this processor. */
    Words missing;                  /* These are as from `missing_libraries`. */
    /* The plugin needs these, and gets the program's copies in place of its usual ones. */
    LIST(HiddenLibrary) hidden;
} Plugin;

Plugin find_plugin(Arena *arena, const LibrarySearch *search, const char *name);
/* Gives the directories that the program puts first in the search for a plugin's libraries. */
Words plugin_directories(Arena *arena, const LibrarySearch *search);
