/* Ctrl-Z is handled at once and not polled like Ctrl-C, because we may be blocked on a pipe whose
 * reader it has just stopped. A handler may not allocate memory, so it leaves the work to the
 * pauser. */
#include "process/suspend.h"

#include "base/clock.h"
#include "process/pauser.h"

#include <errno.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Our forks inherit the handler, but only this process answers for the others. */
static pid_t first_process;

/* Returns when the pauser has stopped the others, or has failed. */
static pid_t start_pauser(int *socket)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return -1;
    pid_t pauser = _Fork();
    if (pauser == 0) {
        setpgid(0, 0);
        dup2(ends[1], STDIN_FILENO);
        execve("/proc/self/exe", (char *const[]){(char *)PAUSER_NAME, NULL}, environ);
        _exit(127);
    }
    close(ends[1]);
    *socket = ends[0];
    recv(*socket, &(char){0}, 1, 0);
    return pauser;
}

/* The signal itself is used, so that the shell reports an ordinary stop, and so that the kernel
 * ignores it if no shell is left to continue us. */
static void stop_until_continued(void)
{
    struct sigaction handler;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, SIGTSTP);
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &handler);
    raise(SIGTSTP);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
    sigprocmask(SIG_BLOCK, &only, NULL);
    sigaction(SIGTSTP, &handler, NULL);
}

static void on_stop_request(int signal_number)
{
    (void)signal_number;
    if (getpid() != first_process)
        return;
    int saved_errno = errno, socket = -1;
    double began_at = monotonic_seconds();
    pid_t pauser = start_pauser(&socket);
    stop_until_continued();
    /* The workers must find the clock set right when they go on. */
    clock_add_stop(monotonic_seconds() - began_at);
    if (socket >= 0)
        close(socket);
    if (pauser > 0)
        waitpid(pauser, NULL, 0);
    errno = saved_errno;
}

void suspend_children_with_us(void)
{
    struct sigaction action = {.sa_handler = on_stop_request, .sa_flags = SA_RESTART}, inherited;
    if (sigaction(SIGTSTP, NULL, &inherited) != 0 || inherited.sa_handler == SIG_IGN)
        return;
    first_process = getpid();
    clock_share_stops();
    sigfillset(&action.sa_mask); /* The pauser inherits this, so only SIGKILL ends it early. */
    sigaction(SIGTSTP, &action, NULL);
}
