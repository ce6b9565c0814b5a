/* Three sources of a thread's registers. Each sets errno when it fails. */
#pragma once

#include "inspect/unwind.h"

/* The thread must be stopped, with us as its tracer. */
bool registers_by_ptrace(pid_t thread, Registers *registers);
/* Stack pointer and program counter of a thread that is not running, traced or not. */
bool registers_by_proc(pid_t pid, pid_t thread, Registers *registers);
/* One sample of a running thread, traced or not, with a copy of its stack. */
bool registers_by_sample(Arena *arena, pid_t thread, Registers *registers);
