/* Finds the files that a program's source includes, where the driver's compiler will find them. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MOST_INCLUDES = 256, LONGEST_PROBLEM = 700 };

typedef struct {
    char *name; /* This is a relative path without "..". */
    char *path; /* It is NULL for a header that the app gave as a program. */
    char *text;
    size_t size;
} Include;

typedef struct {
    Include files[MOST_INCLUDES];
    size_t count, bytes;
    char problem[LONGEST_PROBLEM]; /* This names the first #include that cannot be followed. */
} Includes;

/* Call this for each header of a compilation before `find_includes`. */
void add_given_header(Includes *includes, const char *name, const char *text);
void find_includes(Includes *includes, const char *source, const char *options);
void includes_free(Includes *includes);
