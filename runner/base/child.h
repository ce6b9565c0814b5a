/* Runs work that may hang or crash, such as querying a tool or a GPU driver, in a child process. */
#pragma once

#include "base/text.h"

#include <sys/types.h>

typedef struct {
    pid_t pid;  /* This is 0 if there is no child. */
    int socket; /* This is the child's standard input and output, or -1. */
} Child;

#define NO_CHILD ((Child){.socket = -1})

/* Runs `work` in a fork that holds none of our open files and is killed when we die. */
Child child_start(void (*work)(const void *context), const void *context);
/* A child that starts an app calls this, so that the app does not inherit the socket. It gives the
 * socket's new descriptor. */
int child_take_socket(void);
/* Does nothing if there is no child. */
void child_signal(const Child *child, int signal_number);
/* Returns what the child writes until it exits or the time is up, and then kills it. */
Buffer child_finish(Arena *arena, Child *child, double seconds);

typedef struct {
    Words argv, environment; /* `argv[0]` must be a path. */
    double seconds;
    bool ignores_interrupts; /* Set this for a command that must not be left half done. */
    /* If set, this runs in the new process just before the exec. If it fails, the status is 126. */
    bool (*prepare)(const void *context);
    const void *context;
} ChildCommand;

/* Returns what a command writes to stdout and stderr. `status` may be NULL, and is set to -1 unless
 * the command exited in time. No process that the command starts outlives this call, even if we
 * are killed. */
const char *command_output(Arena *arena, const ChildCommand *command, int *status);
