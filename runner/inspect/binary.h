/* Facts about a program, learnt without running it. */
#pragma once

#include "base/error.h"

typedef enum { BINARY_OTHER, BINARY_ELF, BINARY_PE, BINARY_SCRIPT } BinaryFormat;

typedef struct {
    BinaryFormat format;
    bool is_library;
    bool runs_here;          /* ELF only: built for this processor */
    const char *interpreter; /* the loader, or a script's interpreter; NULL if it needs none */
    Words needed;            /* shared libraries */
} BinaryFacts;

BinaryFacts binary_facts(Arena *arena, const char *path);
bool is_program(const char *path);
/* The "x.y.z" that a statically linked BOINC API leaves in a program, or NULL. */
const char *binary_api_version(Arena *arena, const char *path);
/* Fails if exec would. Some tools hide that failure, and one exits 0 after it. */
bool binary_check_runnable(const char *path, const char *shown_name, Error *error);
