/* Gathers all that can be said of a program without running it. */
#pragma once

#include "inspect/libraries.h"

typedef struct {
    const char *path;
    BinaryFacts facts;
    /* Each is NULL if there is no sign of it. If `facts.packer` is set, that means unknown, and the
     * lists may be incomplete. */
    const char *compiler, *api_version, *obstacle;
    Words gpu_apis, missing;
} Description;

Description describe_program(Arena *arena, const LibrarySearch *search);
/* Gives words such as "ELF for x86-64, built with GCC, BOINC API 7.20.5, CUDA". */
const char *description_text(Arena *arena, const Description *description);
