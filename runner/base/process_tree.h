/* Reads processes, their states and their children from /proc. */
#pragma once

#include "base/text.h"

#include <stdint.h>
#include <sys/types.h>

typedef LIST(pid_t) Pids;

typedef struct {
    char name[64];
    char state;
    pid_t parent;
    long threads;
    bool is_fork;    /* It has executed no program since it was forked. */
    bool has_reaped; /* It has waited for at least one child. */
    double user_seconds, system_seconds, reaped_seconds, resident_bytes;
    int wait_status;  /* This is set only for a zombie. */
    uint64_t started; /* A pid can be reused, but the pid and this start time name one process. */
} ProcessStatus;

/* `thread` is 0 for the process as a whole. Returns false if it is gone. */
bool process_status(pid_t pid, pid_t thread, ProcessStatus *status);
/* Returns ProcessStatus.started, or if the process is gone, a time that no process has. */
uint64_t process_start_time(pid_t pid);
/* Returns false for a zombie, and for a later process with the same pid. `started` may be 0. */
bool process_is_running(pid_t pid, uint64_t started);

/* These name and read a file of /proc/PID/, or of /proc/PID/task/THREAD/ if `thread` is not 0. */
const char *process_path(Arena *arena, pid_t pid, pid_t thread, const char *name);
const char *process_file(Arena *arena, pid_t pid, pid_t thread, const char *name);

Pids all_processes(Arena *arena);
Pids process_threads(Arena *arena, pid_t pid);
/* Zombies are included. */
Pids process_children(Arena *arena, pid_t parent);
/* Parents come before their children. Zombies are left out. */
Pids process_descendants(Arena *arena, pid_t pid);
/* Gives the process itself, and then its descendants. For a pid of 0 it gives none. */
Pids process_family(Arena *arena, pid_t pid);
bool pids_contain(Pids pids, pid_t pid);
