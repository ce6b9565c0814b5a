/* The table of known tools has one file for each kind of tool. */
#pragma once

#include "tool/known.h"

#define FATAL_SIGNAL_AFTER(text)                                                                   \
    "*" text " SIGSEGV*|*" text " SIGABRT*|*" text " SIGBUS*|*" text " SIGILL*|*" text             \
    " SIGFPE*|*" text " SIGSYS*|*" text " SIGTRAP*"

typedef struct {
    const KnownTool *items;
    size_t count;
} KnownTools;

extern const KnownTools gpu_profilers, debuggers, cpu_profilers;
