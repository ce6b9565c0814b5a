/* Reads from strace's log which paths a program asked for in vain. */
#pragma once

#include "base/text.h"

/* With the status option, no line is split by another process's. */
#define REFUSAL_TRACER                                                                             \
    "strace -f -qq -x -y -e trace=%file,fchdir -e status=successful,failed -e signal=none"
#define REFUSAL_LOG "tool/strace.log"

typedef struct {
    const char *path; /* It is absolute. */
    int error_number;
    bool is_write;
} RefusedPath;

typedef LIST(RefusedPath) RefusedPaths;

/* Gives each refusal once, in the log's order, if `matters` holds for it. */
RefusedPaths read_refusals(Arena *arena, const char *log, bool (*matters)(const RefusedPath *));
