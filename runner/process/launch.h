/* This is the one place where the app, or the tool around it, is executed. */
#pragma once

#include "slot/environment.h"

#include <sys/types.h>

typedef struct {
    Words argv, environment; /* argv[0] is the path to execute, relative to `directory`. */
    const char *directory;
    const char *stdout_path, *stderr_path; /* Output is appended. NULL discards it. */
    bool takes_terminal;                   /* All three streams are then our standard input. */
    bool is_tool;
    bool fixed_addresses; /* The kernel does not randomise addresses in it or below it. */
    bool ignores_hangups; /* It starts with SIGHUP and SIGPIPE ignored. */
    /* With `names_client`, CLIENT_PID_WORD in `argv` becomes `client`, or if that is 0, the pid of
     * the process that launches it. */
    bool names_client;
    long client;
    const struct FileTracer *file_tracer; /* It may be NULL. */
    Priority priority;
    const struct Sandbox *sandbox; /* It runs in this service's sandbox, unless this is NULL. */
} Launch;

/* Gives the pid of a child in a process group of its own, or -1 with errno set. */
pid_t launch_start(const Launch *launch);
