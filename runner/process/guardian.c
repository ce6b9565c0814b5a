#include "process/guardian.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/signals.h"
#include "process/stop.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* These are short, because whoever killed boinc-replay expects the rest of the run to go too. */
static const StopTimeouts for_lost_runner = {
    .quit = 0.5, .terminate = 0.5, .tool_idle = 3, .tool_total = 30};

/* Each message from boinc-replay is either the app's pid or one of these. */
enum { ORDER_LAUNCH = 0, ORDER_KILL_ALL = -1 };

typedef struct {
    int socket;
    RunTree run;
    AppProcess app;
    bool all_gone;
} GuardianState;

static void send_event(const GuardianState *state, GuardianEvent event)
{
    send(state->socket, &event, sizeof event, MSG_NOSIGNAL);
}

static void reap(GuardianState *state)
{
    int status;
    pid_t pid;
    /* The count is limited so that processes which keep forking and exiting cannot stop us from
     * reading orders. */
    for (int left = 1000; (pid = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
        send_event(state, (GuardianEvent){.kind = GUARDIAN_REAPED, .pid = pid, .status = status});
        if (!--left) {
            signal_process(getpid(), 0, SIGCHLD); /* This brings us back for the rest. */
            return;
        }
    }
    if (pid == 0 || state->all_gone)
        return;
    GuardianEvent event = {.kind = GUARDIAN_ALL_GONE};
    getrusage(RUSAGE_CHILDREN, &event.usage);
    state->all_gone = true;
    send_event(state, event);
}

static bool reap_and_count(void *context)
{
    GuardianState *state = context;
    reap(state);
    return !state->all_gone;
}

static void kill_all(GuardianState *state)
{
    kill_own_descendants((Pids){0}, reap_and_count, state, KILL_SECONDS);
}

static void set_app(GuardianState *state, pid_t pid)
{
    app_process_close(&state->app);
    state->app = app_process_open(pid);
    run_tree_note_launch(&state->run, &state->app);
}

static bool receive_order(const GuardianState *state, pid_t *order)
{
    return recv(state->socket, order, sizeof *order, 0) == sizeof *order;
}

static void serve_until_closed(GuardianState *state, const sigset_t *child_signal)
{
    struct pollfd watched[] = {{state->socket, POLLIN, 0},
                               {signalfd(-1, child_signal, SFD_NONBLOCK), POLLIN, 0}};
    for (;;) {
        reap(state);
        poll(watched, COUNT_OF(watched), watched[1].fd < 0 ? 50 : -1);
        struct signalfd_siginfo taken;
        while (read(watched[1].fd, &taken, sizeof taken) > 0)
            continue;
        if (!watched[0].revents)
            continue;
        pid_t order;
        if (!receive_order(state, &order))
            return;
        if (order == ORDER_KILL_ALL)
            kill_all(state);
        else
            set_app(state, order);
    }
}

static bool pause_and_reap(void *state)
{
    sleep_seconds(0.01);
    reap(state);
    return true;
}

static void end_the_run(GuardianState *state, const Connection *connection)
{
    if (!app_process_is_running(&state->app)) {
        pid_t found = find_app(getpid(), state->run.program, true);
        if (found)
            set_app(state, found);
    }
    StopTarget target = {&state->run, &state->app, connection, pause_and_reap, state};
    stop_app(&target, &for_lost_runner);
    stop_tool(&target, &for_lost_runner);
}

/* A program that reads boinc-replay's output through a pipe would wait for as long as we held that
 * pipe open. */
static void release_streams(void)
{
    AUTO_CLOSE int nowhere = open("/dev/null", O_RDWR);
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        dup2(nowhere, stream);
}

static _Noreturn void run_guardian(int socket, const Launch *launch, Program program,
                                   Connection *connection)
{
    /* With a group and a name of its own, the guardian survives a kill that is aimed at
     * boinc-replay's group or name. */
    setpgid(0, 0);
    prctl(PR_SET_NAME, "replay-guardian");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    sigset_t child_signal;
    sigemptyset(&child_signal);
    sigaddset(&child_signal, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_signal, NULL);

    GuardianState state = {
        .socket = socket,
        .run = {.ancestor = getpid(), .has_tool = launch->is_tool, .program = program},
        .app = NO_APP_PROCESS};
    pid_t order;
    if (receive_order(&state, &order)) {
        state.run.launched = launch_start(launch);
        send_event(&state, (GuardianEvent){.kind = state.run.launched > 0 ? GUARDIAN_LAUNCHED
                                                                          : GUARDIAN_LAUNCH_FAILED,
                                           .pid = state.run.launched,
                                           .status = errno});
        release_streams();
        serve_until_closed(&state, &child_signal);
        /* Processes that are no app have nothing to save, so they are only killed. */
        if (!state.all_gone && program.path)
            end_the_run(&state, connection);
        if (!state.all_gone)
            kill_all(&state);
    }
    connection_close(connection);
    _exit(0);
}

bool guardian_start(Guardian *guardian, const Launch *launch, Program program,
                    Connection *connection, Error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot create a socket pair");
    *guardian = (Guardian){.pid = fork(), .socket = ends[0]};
    if (guardian->pid == 0) {
        close(ends[0]);
        run_guardian(ends[1], launch, program, connection);
    }
    close_descriptor(&ends[1]);
    return guardian->pid > 0 || FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot start a process");
}

void guardian_set_app(const Guardian *guardian, pid_t app)
{
    send(guardian->socket, &app, sizeof app, MSG_NOSIGNAL);
}

void guardian_launch(const Guardian *guardian)
{
    guardian_set_app(guardian, ORDER_LAUNCH);
}

void guardian_kill_all(const Guardian *guardian)
{
    guardian_set_app(guardian, ORDER_KILL_ALL);
}

bool guardian_next_event(const Guardian *guardian, GuardianEvent *event)
{
    ssize_t length = recv(guardian->socket, event, sizeof *event, MSG_DONTWAIT);
    if (length < 0 && errno == EAGAIN)
        return false;
    if (length != sizeof *event)
        *event = (GuardianEvent){.kind = GUARDIAN_LOST};
    return true;
}

void guardian_close(Guardian *guardian)
{
    close_descriptor(&guardian->socket);
    if (guardian->pid > 0)
        waitpid(guardian->pid, NULL, 0);
    guardian->pid = 0;
}

static bool reap_orphans(void *spared)
{
    SCOPED_ARENA(scratch);
    Pids children = process_children(&scratch, getpid());
    bool found = false;
    FOR_EACH (child, children) {
        if (pids_contain(*(const Pids *)spared, *child))
            continue;
        waitpid(*child, NULL, WNOHANG | __WALL);
        found = true;
    }
    return found;
}

void kill_orphans(Pids spared)
{
    kill_own_descendants(spared, reap_orphans, &spared, KILL_SECONDS);
}
