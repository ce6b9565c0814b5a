/* The app's process, which under a tool is somewhere down the tree and is not our child. */
#pragma once

#include "inspect/process.h"

typedef struct {
    bool known;
    int status; /* as from wait() */
} Exit;

typedef struct {
    pid_t pid; /* 0 before it is found */
    uint64_t started;
    int pidfd; /* -1 where the kernel has none */
} AppProcess;

#define NO_APP_PROCESS ((AppProcess){.pidfd = -1})

/* The app's file, with its runtime's way of telling that a process runs it. */
typedef struct {
    const char *path;
    bool (*is_run_by)(pid_t pid, const char *path);
} Program;

/* This is that way for a Linux program or script. */
bool runs_program(pid_t pid, const char *program);
/* `permissions` is a shell pattern for that column of /proc/PID/maps, such as "r-xp". */
bool maps_file(pid_t pid, const char *path, const char *permissions);
/* The topmost process below `ancestor` that runs `program`, or 0. `orphans` says whether one that
 * has been left to `ancestor` counts: after the app has ended, that is a child it left behind. */
pid_t find_app(pid_t ancestor, Program program, bool orphans);

/* What tells the app's processes from the tool's. */
typedef struct {
    pid_t ancestor; /* a subreaper, so nothing escapes from below it */
    pid_t launched; /* the tool, or the app on a bare run; it leads a process group */
    bool has_tool;
    Program program;
    AppProcess first; /* the app's first launch, without a pidfd */
    pid_t first_parent;
} RunTree;

void run_tree_note_launch(RunTree *run, const AppProcess *app);
/* The app, its descendants and its orphans. An orphan that is older than the app is the tool's. */
Pids app_family(Arena *arena, const RunTree *run, const AppProcess *app);

AppProcess app_process_open(pid_t pid);
void app_process_close(AppProcess *app);
bool app_process_is_running(const AppProcess *app);
void app_process_signal(const AppProcess *app, int signal_number);
/* Known if it is a zombie just now, or from Linux 6.15 on once it has been reaped. */
Exit app_process_exit(const AppProcess *app);
