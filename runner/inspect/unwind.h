/* Walks a thread's stack with libdw, from whatever is known of its registers. */
#pragma once

#include "inspect/symbols.h"

enum { DWARF_REGISTERS = 32 };

typedef struct {
    uint64_t values[DWARF_REGISTERS]; /* The index is the DWARF number. */
    uint32_t known;                   /* It has one bit for each value. */
    uint64_t program_counter;
    uint64_t thread_block; /* This is the address of a Windows thread's own block, or 0. */
    /* For a thread that has run on since, this is a copy of the stack from its pointer up. */
    uint64_t stack_start;
    const unsigned char *stack;
    size_t stack_bytes;
} Registers;

typedef struct Unwinder Unwinder;

/* Gives NULL if the process cannot be read. */
Unwinder *unwinder_open(Arena *arena, pid_t pid);
void unwinder_close(Unwinder **unwinder);
Frames unwind(Unwinder *unwinder, pid_t thread, const Registers *registers);
