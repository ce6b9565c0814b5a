/* These are three ways to get a thread's registers. Each sets errno when it fails. */
#pragma once

#include "inspect/unwind.h"

/* The thread must be stopped, with us as its tracer. */
bool registers_by_ptrace(pid_t thread, Registers *registers);
/* Gets only the stack pointer and the program counter, and only of a thread that is not running. It
 * works under another tracer too. */
bool registers_by_proc(pid_t pid, pid_t thread, Registers *registers);
/* Takes one sample of a running thread, with a copy of its stack. It works under another tracer
 * too. */
bool registers_by_sample(Arena *arena, pid_t thread, Registers *registers);
