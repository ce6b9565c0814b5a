/* Walks a thread's stack with libdw, from whatever is known of its registers. */
#pragma once

#include "inspect/symbols.h"

enum { DWARF_REGISTERS = 32 };

typedef struct {
    uint64_t values[DWARF_REGISTERS]; /* by DWARF number */
    uint32_t known;                   /* a bit for each value */
    uint64_t program_counter;
    uint64_t thread_block; /* Windows' own, under Wine; 0 if it is not known */
    /* A copy of the stack from its pointer up, for a thread that has run on since. */
    uint64_t stack_start;
    const unsigned char *stack;
    size_t stack_bytes;
} Registers;

typedef struct Unwinder Unwinder;

/* NULL if the process cannot be read. */
Unwinder *unwinder_open(Arena *arena, pid_t pid);
void unwinder_close(Unwinder **unwinder);
Frames unwind(Unwinder *unwinder, pid_t thread, const Registers *registers);
