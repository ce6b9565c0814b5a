/* The guardian is a process between us and the run. It is a subreaper, so every descendant stays
 * below it. If we are killed, it ends the app first and the tool last. */
#pragma once

#include "process/app_process.h"
#include "process/launch.h"
#include "protocol/protocol.h"

#include <sys/resource.h>

/* We wait this long for a process that SIGKILL cannot end at once, such as one that is stuck in a
 * GPU driver. */
enum { KILL_SECONDS = 10 };

typedef struct {
    pid_t pid;
    int socket;
} Guardian;

typedef struct {
    enum {
        GUARDIAN_LAUNCHED,
        GUARDIAN_LAUNCH_FAILED, /* `status` is then an errno. */
        GUARDIAN_REAPED,
        GUARDIAN_ALL_GONE, /* `usage` is filled in. */
        GUARDIAN_LOST
    } kind;
    pid_t pid;
    int status;
    struct rusage usage;
} GuardianEvent;

/* The guardian launches nothing until `guardian_launch`, so that its pid can first go into
 * init_data.xml. `program.path` and `connection` are NULL for processes that are no app. */
bool guardian_start(Guardian *guardian, const Launch *launch, Program program,
                    Connection *connection, Error *error);
void guardian_launch(const Guardian *guardian);
void guardian_set_app(const Guardian *guardian, pid_t app);
/* GUARDIAN_ALL_GONE follows, unless a process survives SIGKILL for KILL_SECONDS. */
void guardian_kill_all(const Guardian *guardian);
/* Gives false if no event is waiting. */
bool guardian_next_event(const Guardian *guardian, GuardianEvent *event);
/* Waits until the guardian has ended whatever still runs, and has exited. */
void guardian_close(Guardian *guardian);

/* Kills all processes below us except `spared`. It is needed when someone has killed a guardian,
 * because its descendants have then become ours. */
void kill_orphans(Pids spared);
