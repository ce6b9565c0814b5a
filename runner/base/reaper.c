#include "base/reaper.h"

#include "base/clock.h"
#include "base/signals.h"

#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* When a command exits, its output may still be passing through a child of it, such as `tee`. Such
 * children get this long before they are killed. */
static const double grace_seconds = 0.3;
static const double kill_seconds = 10;

typedef struct {
    pid_t pid;
    bool has_ended;
    int status;
} Command;

static bool reap(void *context)
{
    Command *command = context;
    int status;
    pid_t pid;
    while ((pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0)
        if (pid == command->pid)
            *command = (Command){.has_ended = true, .status = status};
    return pid == 0;
}

static void wait_for_end(Command *command)
{
    sigset_t awaited;
    sigemptyset(&awaited);
    sigaddset(&awaited, SIGCHLD);
    sigaddset(&awaited, SIGTERM);
    while (reap(command) && !command->has_ended)
        if (sigwaitinfo(&awaited, NULL) == SIGTERM)
            return;
    for (double end = monotonic_seconds() + grace_seconds;
         reap(command) && monotonic_seconds() < end;)
        sleep_seconds(0.002);
}

void fork_below_reaper(void)
{
    fork_below_reaper_noting(&(int){0});
}

void fork_below_reaper_noting(int *wait_status)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, NULL);
    prctl(PR_SET_NAME, "replay-reaper");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    Command command = {.pid = fork()};
    if (command.pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        setpgid(0, 0);
        return;
    }
    if (command.pid < 0)
        _exit(126);
    wait_for_end(&command);
    *wait_status = command.has_ended ? command.status : SIGKILL;
    kill_own_descendants((Pids){0}, reap, &command, kill_seconds);
    if (command.has_ended && WIFEXITED(command.status))
        _exit(WEXITSTATUS(command.status));
    signal_process(getpid(), 0, SIGKILL);
    _exit(126);
}
