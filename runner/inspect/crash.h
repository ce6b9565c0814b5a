/* Works out where a program crashed, from the backtrace in a log or from a thread that is still in
 * its signal handler. */
#pragma once

#include "inspect/stacks.h"

/* Each text is NULL if it is not known. */
typedef struct {
    int signal_number;  /* It is 0 if it is not known. */
    Frame frame;        /* It is the innermost one outside the C library. Its module may be NULL. */
    const char *driver; /* This GPU driver called that frame's module. */
    bool is_overflow;   /* The stack is very deep, and repeats itself. */
} Crash;

/* `directory` is where the program ran. If it is not NULL, the modules that the backtrace names are
 * opened for their function names and source lines. */
Crash crash_in_log(Arena *arena, const char *path, off_t offset, const char *program,
                   const char *directory);
/* `frames` begins with the one that the signal interrupted. */
Crash crash_in_frames(Frames frames);
/* Gives the frames below a thread's signal handler, or none if it is in no handler. */
Frames interrupted_frames(const ThreadSnapshot *thread);

/* Linux blocks a signal while its handler runs. This gives the one signal of a crash that the
 * thread blocks and its process catches, or 0. */
int handled_crash_signal(pid_t pid, pid_t thread);
bool is_crash_signal(int signal_number);
