/* Reads what a Dockerfile would fetch, so that no engine fetches it unasked. */
#pragma once

#include "base/error.h"

enum { LARGEST_DOCKERFILE_BYTES = 1 << 20 };

typedef struct {
    const char *text;
    Words images;            /* The build needs these, and makes none of them itself. */
    const char *download;    /* This is the first address that an ADD fetches, or NULL. */
    bool runs_commands;      /* It has a RUN step. */
    LIST(size_t) stage_tops; /* Each is the offset of the line after a FROM. */
} Dockerfile;

/* Each of `arguments` is the NAME=VALUE of a --build-arg. */
bool dockerfile_parse(Arena *arena, const char *text, Words arguments, Dockerfile *dockerfile,
                      Error *error);
bool dockerfile_read(Arena *arena, const char *path, Words arguments, Dockerfile *dockerfile,
                     Error *error);
/* Gives the text with this label on every stage, and without the line that names a builder to
 * fetch. */
const char *dockerfile_labelled(Arena *arena, const Dockerfile *dockerfile, const char *label);
