/* Reads what /proc says about the inside of a process: its counters, memory and system calls. */
#pragma once

#include "base/process_tree.h"

/* Gives the number after "key:" in a file such as `status` or `io`, or 0. */
long process_number(pid_t pid, pid_t thread, const char *file, const char *key);
/* Splits `cmdline` or `environ` at its NUL bytes. */
Words process_words(Arena *arena, pid_t pid, const char *name);
bool process_read_memory(pid_t pid, uint64_t address, void *bytes, size_t length);

typedef struct {
    long number; /* It is -1 if the thread is stopped outside any system call. */
    uint64_t arguments[6], stack_pointer, program_counter;
    const char *name;    /* It is NULL for a call in which threads seldom wait. */
    bool waits_for_ever; /* Only another process or thread can end the wait. */
} SystemCall;

/* Gives false while the thread is on a processor, or if we may not look. */
bool thread_system_call(pid_t pid, pid_t thread, SystemCall *call);
