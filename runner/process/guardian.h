/* A process between us and the run. It is the app's parent and a subreaper, so every descendant
 * stays below it, and if we are killed it ends the run in the proper order. */
#pragma once

#include "process/app_process.h"
#include "process/launch.h"
#include "protocol/protocol.h"

#include <sys/resource.h>

/* For a process that SIGKILL cannot end at once, such as one stuck in a GPU driver. */
enum { KILL_SECONDS = 10 };

typedef struct {
    pid_t pid;
    int socket;
} Guardian;

typedef struct {
    enum {
        GUARDIAN_LAUNCHED,
        GUARDIAN_LAUNCH_FAILED, /* `status` is an errno */
        GUARDIAN_REAPED,
        GUARDIAN_ALL_GONE, /* with `usage` */
        GUARDIAN_LOST
    } kind;
    pid_t pid;
    int status;
    struct rusage usage;
} GuardianEvent;

/* It launches nothing until `guardian_launch`, so that its pid can go into init_data.xml. */
bool guardian_start(Guardian *guardian, const Launch *launch, Program program,
                    Connection *connection, Error *error);
void guardian_launch(const Guardian *guardian);
void guardian_set_app(const Guardian *guardian, pid_t app);
/* NEWS_ALL_GONE follows, unless a process withstands SIGKILL for KILL_SECONDS. */
void guardian_kill_all(const Guardian *guardian);
/* False if there is none just now. */
bool guardian_next_event(const Guardian *guardian, GuardianEvent *event);
/* Waits for it to end whatever still runs, and to exit. */
void guardian_close(Guardian *guardian);

/* For when a guardian was killed, and its descendants have become ours. */
void kill_orphans(Pids spared);
