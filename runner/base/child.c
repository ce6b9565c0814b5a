#include "base/child.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/interrupt.h"
#include "base/reaper.h"
#include "base/signals.h"

#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_OUTPUT_BYTES = 16 << 20 };

/* We keep the first of `ends`, and the child gets the second. */
static Child start_with(const int ends[2], void (*work)(const void *context), const void *context)
{
    pid_t parent = getpid();
    Child child = {fork(), ends[0]};
    if (child.pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        if (getppid() != parent) /* The parent died before the signal was set up. */
            _exit(1);
        setpgid(0, 0);
        dup2(ends[1], STDIN_FILENO);
        dup2(ends[1], STDOUT_FILENO);
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        closefrom(STDERR_FILENO + 1);
        work(context);
        _exit(0);
    }
    close(ends[1]);
    if (child.pid > 0)
        return child;
    close(ends[0]);
    return NO_CHILD;
}

Child child_start(void (*work)(const void *context), const void *context)
{
    int ends[2];
    return socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0
               ? start_with(ends, work, context)
               : NO_CHILD;
}

int child_take_socket(void)
{
    int socket = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 3);
    AUTO_CLOSE int nowhere = open("/dev/null", O_RDWR | O_CLOEXEC);
    dup2(nowhere, STDIN_FILENO);
    dup2(nowhere, STDOUT_FILENO);
    return socket;
}

void child_signal(const Child *child, int signal_number)
{
    signal_process(child->pid, 0, signal_number);
}

static bool has_exited(pid_t pid, double end)
{
    siginfo_t info = {0};
    while (waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) == 0 && !info.si_pid &&
           running_seconds() < end)
        sleep_seconds(0.001);
    return info.si_pid;
}

typedef struct {
    double seconds;
    bool stops_on_interrupt;
    /* A reaper gets SIGTERM, not SIGKILL, so that it can end its own descendants. */
    bool is_reaper;
} WaitOptions;

/* Ends the child and returns its exit status, or -1. A child that is stuck in a driver cannot be
 * killed, so the wait for it has a limit. */
static int reap(Child *child, double end, bool is_reaper)
{
    int status = -1;
    bool in_time = has_exited(child->pid, end);
    if (is_reaper) {
        child_signal(child, SIGTERM);
        child_signal(child, SIGCONT);
    } else {
        signal_group(child->pid, 0, SIGKILL);
        child_signal(child, SIGKILL);
    }
    if (has_exited(child->pid, running_seconds() + 2))
        waitpid(child->pid, &status, 0);
    close_descriptor(&child->socket);
    child->pid = 0;
    return in_time && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

static Buffer finish(Arena *arena, Child *child, WaitOptions wait, int *status)
{
    Buffer output = {0};
    buffer_add(arena, &output, "", 0);
    *status = -1;
    if (!child->pid)
        return output;
    shutdown(child->socket, SHUT_WR);
    double end = running_seconds() + wait.seconds;
    char chunk[16384];
    for (Error ignored; running_seconds() < end;) {
        if (wait.stops_on_interrupt && !check_interrupt(&ignored))
            end = fmin(end, running_seconds() + 0.2);
        if (poll(&(struct pollfd){child->socket, POLLIN, 0}, 1, 50) <= 0)
            continue;
        ssize_t length = read(child->socket, chunk, sizeof chunk);
        if (length <= 0)
            break;
        if (output.count < MOST_OUTPUT_BYTES)
            buffer_add(arena, &output, chunk, (size_t)length);
    }
    *status = reap(child, end, wait.is_reaper);
    return output;
}

Buffer child_finish(Arena *arena, Child *child, double seconds)
{
    int status;
    return finish(arena, child, (WaitOptions){seconds, .stops_on_interrupt = true}, &status);
}

static void execute(const void *context)
{
    const ChildCommand *command = context;
    fork_below_reaper();
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    interrupts_release();
    if (command->prepare && !command->prepare(command->context))
        _exit(126);
    execve(command->argv.items[0], (char *const *)command->argv.items,
           (char *const *)command->environment.items);
    _exit(127);
}

const char *command_output(Arena *arena, const ChildCommand *command, int *status)
{
    /* A command gets a pipe. Slurm's commands print no errors to a socket that is half closed, and
     * a script cannot open a socket as /dev/stderr. */
    int ends[2];
    Child child = pipe2(ends, O_CLOEXEC) == 0 ? start_with(ends, execute, command) : NO_CHILD;
    WaitOptions wait = {command->seconds, !command->ignores_interrupts, .is_reaper = true};
    return finish(arena, &child, wait, status ? status : &(int){0}).items;
}
