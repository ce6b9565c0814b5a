/* Where the dynamic loader would find a program's libraries, worked out without running either. */
#pragma once

#include "inspect/binary.h"

typedef struct {
    const char *program;
    const char *directory;    /* the working directory that it would have */
    const char *library_path; /* LD_LIBRARY_PATH; may be NULL */
} LibrarySearch;

/* An absolute path, or NULL. */
const char *find_library(Arena *arena, const LibrarySearch *search, const char *name);
/* Such as "libfoo.so.1", or "libc.so.6 with GLIBC_2.38". What its libraries lack counts too. */
Words missing_libraries(Arena *arena, const LibrarySearch *search);
/* The paths in the loader's cache whose names match, in its order. */
Words cached_libraries(Arena *arena, const char *patterns);
/* The directories of `library_path`, absolute. */
Words library_directories(Arena *arena, const LibrarySearch *search);
