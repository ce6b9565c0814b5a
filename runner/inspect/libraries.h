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
