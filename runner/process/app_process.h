/* Finds and follows the app's process. Under a tool it is somewhere down the process tree and is
 * not our child, so we cannot simply wait for it. */
#pragma once

#include "inspect/process.h"

typedef struct {
    bool known;
    int status; /* It is encoded as by wait(). */
} Exit;

typedef struct {
    pid_t pid; /* It is 0 until the app is found. */
    uint64_t started;
    int pidfd; /* It is -1 where the kernel has no pidfds. */
} AppProcess;

#define NO_APP_PROCESS ((AppProcess){.pidfd = -1})

/* The app's file, with its runtime's way of telling that a process runs it. */
typedef struct {
    const char *path;
    bool (*is_run_by)(pid_t pid, const char *path);
} Program;

/* This is the test for a Linux program or script. */
bool runs_program(pid_t pid, const char *program);
/* `permissions` is a shell pattern for that column of /proc/PID/maps, such as "r-xp". */
bool maps_file(pid_t pid, const char *path, const char *permissions);
/* Gives the topmost process below `ancestor` that runs `program`, or 0. With `orphans`, a direct
 * child of `ancestor` counts too. Once the app has ended, such a process is only a child that it
 * left behind, and must not be taken for a new launch. */
pid_t find_app(pid_t ancestor, Program program, bool orphans);

/* These facts tell the app's processes from the tool's. */
typedef struct {
    pid_t ancestor; /* It is a subreaper, so nothing escapes from below it. */
    pid_t launched; /* It is the tool, or else the app, and it leads a process group. */
    bool has_tool;
    Program program;
    AppProcess first; /* This is the app's first launch. It has no pidfd. */
    pid_t first_parent;
} RunTree;

void run_tree_note_launch(RunTree *run, const AppProcess *app);
/* Gives the app, its descendants and its orphans. An orphan that is older than the app must be the
 * tool's. */
Pids app_family(Arena *arena, const RunTree *run, const AppProcess *app);

AppProcess app_process_open(pid_t pid);
void app_process_close(AppProcess *app);
bool app_process_is_running(const AppProcess *app);
void app_process_signal(const AppProcess *app, int signal_number);
/* The status can be read while the process is a zombie. From Linux 6.15 on, it can also be read
 * after its parent has reaped it. */
Exit app_process_exit(const AppProcess *app);
