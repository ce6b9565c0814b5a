#include "process/pauser.h"

#include "base/clock.h"
#include "base/signals.h"
#include "inspect/process.h"

#include <poll.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

/* These only wait, and must be able to clean up if we are killed meanwhile. */
#define NEVER_STOPPED "replay-guardian|replay-reaper|replay-cleaner|" PAUSER_NAME

typedef struct {
    pid_t pid;
    uint64_t started;
} StoppedProcess;

typedef struct {
    Arena *arena;
    pid_t parent;
    LIST(StoppedProcess) stopped; /* Parents come before their children. */
} Pauser;

static void note_stopped(Pauser *pauser, pid_t pid, uint64_t started)
{
    FOR_EACH (process, pauser->stopped)
        if (process->pid == pid && process->started == started)
            return;
    *LIST_ADD(pauser->arena, &pauser->stopped) = (StoppedProcess){pid, started};
}

static bool is_stopped(pid_t pid, pid_t thread)
{
    ProcessStatus status;
    return !process_status(pid, thread, &status) || status.state == 'T' || status.state == 't' ||
           status.state == 'Z';
}

static pid_t tracer_of(pid_t pid, pid_t thread)
{
    return (pid_t)process_number(pid, thread, "status", "TracerPid");
}

/* A debugger would report SIGSTOP and SIGCONT, and in a batch run it would end there. But a traced
 * thread waits for its tracer at any signal. So once the tracer is stopped, the thread gets one
 * that debuggers pass on in silence and programs ignore. Returns true if it had to send a signal.
 */
static bool stop_process(Pauser *pauser, pid_t pid, uint64_t started)
{
    SCOPED_ARENA(scratch);
    bool was_running = false;
    FOR_EACH (thread, process_threads(&scratch, pid)) {
        if (is_stopped(pid, *thread))
            continue;
        was_running = true;
        pid_t tracer = tracer_of(pid, *thread);
        if (tracer <= 0) {
            note_stopped(pauser, pid, started);
            signal_thread(pid, started, *thread, SIGSTOP);
            break;
        }
        if (is_stopped(tracer, 0))
            signal_thread(pid, started, *thread, SIGWINCH);
    }
    return was_running;
}

/* A process that was stopped already is left alone, and so stays stopped afterwards. Returns true
 * if any was still running. */
static bool stop_descendants(Pauser *pauser)
{
    SCOPED_ARENA(scratch);
    Pids tree = process_descendants(&scratch, pauser->parent);
    bool any_running = false;
    ProcessStatus status;
    /* If the parent has died, its pid may now be an unrelated process's. */
    if (getppid() != pauser->parent)
        return false;
    FOR_EACH (pid, tree)
        if (process_status(*pid, 0, &status) && !matches_any(NEVER_STOPPED, status.name) &&
            (status.parent == pauser->parent || pids_contain(tree, status.parent)))
            any_running |= stop_process(pauser, *pid, status.started);
    return any_running;
}

int pauser_main(void)
{
    SCOPED_ARENA(arena);
    struct ucred peer;
    if (getsockopt(STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, &peer, &(socklen_t){sizeof peer}) != 0)
        return 1;
    prctl(PR_SET_NAME, PAUSER_NAME);
    Pauser pauser = {.arena = &arena, .parent = peer.pid};
    /* The wait is limited because a thread that is inside a driver may not stop for a while. */
    for (double end = monotonic_seconds() + 0.5;
         stop_descendants(&pauser) && monotonic_seconds() < end;)
        sleep_seconds(0.005);
    send(STDIN_FILENO, "", 1, MSG_NOSIGNAL);
    /* A guardian may have been about to launch the app, so the search is repeated. */
    for (int wait_ms = 50; poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, wait_ms) == 0;
         wait_ms += wait_ms < 30000 ? wait_ms : 0)
        stop_descendants(&pauser);
    /* Children go first, so that no parent finds its child stopped. */
    for (size_t i = pauser.stopped.count; i--;)
        signal_process(pauser.stopped.items[i].pid, pauser.stopped.items[i].started, SIGCONT);
    return 0;
}
