#include "base/signals.h"

#include "base/clock.h"
#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* These are PIDFD_THREAD and PIDFD_SIGNAL_PROCESS_GROUP of Linux 6.9, which older headers lack. */
enum { OPEN_THREAD = O_EXCL, TO_PROCESS_GROUP = 1 << 2 };

static int open_pidfd(pid_t pid, unsigned flags)
{
    return (int)syscall(SYS_pidfd_open, pid, flags);
}

/* Returns false if the kernel cannot send it this way, so that the caller has to use the pid. */
static bool send_by_pidfd(int pidfd, int signal_number, unsigned flags)
{
    return pidfd >= 0 && (syscall(SYS_pidfd_send_signal, pidfd, signal_number, NULL, flags) == 0 ||
                          errno == ESRCH);
}

static bool is_same_process(pid_t pid, uint64_t started)
{
    ProcessStatus status;
    return pid > 0 && (!started || (process_status(pid, 0, &status) && status.started == started));
}

void signal_process(pid_t pid, uint64_t started, int signal_number)
{
    AUTO_CLOSE int pidfd = open_pidfd(pid, 0);
    if (is_same_process(pid, started) && !send_by_pidfd(pidfd, signal_number, 0))
        kill(pid, signal_number);
}

void signal_thread(pid_t pid, uint64_t started, pid_t thread, int signal_number)
{
    ProcessStatus status;
    AUTO_CLOSE int pidfd = open_pidfd(thread, OPEN_THREAD);
    if (is_same_process(pid, started) && process_status(pid, thread, &status) &&
        !send_by_pidfd(pidfd, signal_number, 0))
        tgkill(pid, thread, signal_number);
}

void signal_group(pid_t leader, uint64_t started, int signal_number)
{
    AUTO_CLOSE int pidfd = open_pidfd(leader, 0);
    if (leader > 1 && is_same_process(leader, started) &&
        !send_by_pidfd(pidfd, signal_number, TO_PROCESS_GROUP))
        kill(-leader, signal_number);
}

/* The parent is checked again, because a pid may have been reused since the tree was read. */
static void kill_descendants(Pids spared)
{
    SCOPED_ARENA(scratch);
    Pids tree = process_descendants(&scratch, getpid());
    ProcessStatus status;
    FOR_EACH (pid, tree)
        if (!pids_contain(spared, *pid) && process_status(*pid, 0, &status) &&
            (status.parent == getpid() || pids_contain(tree, status.parent)))
            signal_process(*pid, status.started, SIGKILL);
}

/* A process that keeps forking and exiting is gone before a walk of the whole tree reaches it. The
 * pids of our own children cannot be reused and need no check, so a round over them alone is quick
 * enough to catch it. */
static void kill_children(Pids spared)
{
    SCOPED_ARENA(scratch);
    Pids children = process_children(&scratch, getpid());
    for (size_t i = children.count; i-- > 0;) {
        if (pids_contain(spared, children.items[i]))
            continue;
        signal_process(children.items[i], 0, SIGKILL);
        signal_group(children.items[i], 0, SIGKILL);
    }
}

void kill_own_descendants(Pids spared, bool (*reap)(void *context), void *context, double seconds)
{
    enum { QUICK_ROUNDS = 8 };
    double start = monotonic_seconds();
    for (unsigned round = 1; reap(context) && monotonic_seconds() < start + seconds; round++) {
        kill_children(spared);
        if (round % QUICK_ROUNDS)
            continue;
        kill_descendants(spared);
        sleep_seconds(monotonic_seconds() < start + 0.5 ? 0.001 : 0.02);
    }
}

int thread_start_without_signals(pthread_t *thread, void *(*work)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int problem = pthread_create(thread, NULL, work, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return problem;
}
