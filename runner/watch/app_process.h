/* The app's process, which under a tool is somewhere down the tree and is not our child. */
#pragma once

#include "watch/observation.h"

typedef struct {
    pid_t pid; /* 0 before it is found */
    uint64_t started;
    int pidfd; /* -1 where the kernel has none */
} AppProcess;

#define NO_APP_PROCESS ((AppProcess){.pidfd = -1})

bool runs_program(pid_t pid, const char *program);
/* The topmost process below `ancestor` that runs `program`, or 0. `orphans` says whether one that
 * has been left to `ancestor` counts: after the app has ended, that is a child it left behind. */
pid_t find_app(pid_t ancestor, const char *program, bool orphans);

AppProcess app_process_open(pid_t pid);
void app_process_close(AppProcess *app);
bool app_process_is_running(const AppProcess *app);
void app_process_signal(const AppProcess *app, int signal_number);
/* Known if it is a zombie just now, or from Linux 6.15 on once it has been reaped. */
Exit app_process_exit(const AppProcess *app);
