/* Holds commands back until the app needs them to have ended. A gate is a user event, for which a
 * barrier in the queue waits. A thread opens all gates after a while, since an app may wait in ways
 * that cannot be seen from here. */
#include "probe/opencl/forcing/forcing.h"

#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_GATES = 64,
    MOST_HELD_COMMANDS = 256,
    MILLISECOND = 1000000,
    HOLD_MS = 500,
    /* A flush is no wait, but an app may count on it to get the work going. */
    HOLD_AFTER_FLUSH_MS = 20,
    TICK_MS = 5,
    EXIT_TIMEOUT_MS = 2000
};

typedef struct {
    Queue queue;
    cl_event gate;
    cl_event last;       /* The app has this event of the last command behind the gate, or none. */
    bool waits_for_more; /* A command behind it may wait for other queues. */
} Gate;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Gate gates[MOST_GATES]; /* These are the closed ones, from the oldest on. */
static size_t gate_count, held_commands;
static uint64_t deadline;
static _Atomic pid_t timer_pid;
static _Atomic bool is_exiting;

static size_t gates_up_to_newest(Queue queue, cl_event event)
{
    size_t end = gate_count;
    while (end &&
           ((queue && gates[end - 1].queue != queue) || (event && gates[end - 1].last != event)))
        end--;
    return end;
}

/* Opens the newest gate that fits, and all that it depends on. NULL fits any queue or event. The
 * driver may call the app back when a gate opens, so that is done without the lock. */
static void open_gates(Queue queue, cl_event event)
{
    cl_event opened[MOST_GATES];
    size_t count = 0, kept = 0;
    pthread_mutex_lock(&lock);
    size_t end = gates_up_to_newest(queue, event);
    Queue needed = end && (queue || event) ? gates[end - 1].queue : NULL;
    for (size_t i = end; i--;) {
        if (needed && gates[i].queue != needed)
            continue;
        needed = gates[i].waits_for_more ? NULL : needed;
        opened[count++] = gates[i].gate;
        gates[i].gate = NULL;
    }
    for (size_t i = 0; i < gate_count; i++)
        if (gates[i].gate)
            gates[kept++] = gates[i];
    gate_count = kept;
    pthread_mutex_unlock(&lock);
    while (count--) {
        driver.clSetUserEventStatus(opened[count], CL_COMPLETE);
        driver.clReleaseEvent(opened[count]);
    }
}

void release_queue(Queue queue)
{
    if (timer_pid)
        open_gates(queue, NULL);
}

void release_through_event(cl_event event)
{
    if (timer_pid && event)
        open_gates(NULL, event);
}

void release_all_soon(void)
{
    uint64_t soon = now_ns() + (uint64_t)HOLD_AFTER_FLUSH_MS * MILLISECOND;
    pthread_mutex_lock(&lock);
    deadline = soon < deadline ? soon : deadline;
    pthread_mutex_unlock(&lock);
}

static void sleep_a_tick(void)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)TICK_MS * MILLISECOND}, NULL);
}

static void *open_overdue_gates(void *unused)
{
    prctl(PR_SET_NAME, COLLECTOR_THREAD);
    for (; !is_exiting; sleep_a_tick()) {
        pthread_mutex_lock(&lock);
        bool is_overdue = gate_count && now_ns() >= deadline;
        pthread_mutex_unlock(&lock);
        if (is_overdue)
            open_gates(NULL, NULL);
    }
    open_gates(NULL, NULL);
    timer_pid = 0;
    return unused;
}

/* exit() may come from a signal handler that interrupted the driver, so the thread does the work.
 */
static void stop_timer(void)
{
    is_exiting = true;
    for (int waited = 0; timer_pid == getpid() && waited < EXIT_TIMEOUT_MS; waited += TICK_MS)
        sleep_a_tick();
}

static void start_timer(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    if (pthread_create(&thread, NULL, open_overdue_gates, NULL) == 0) {
        pthread_detach(thread);
        timer_pid = getpid();
        atexit(stop_timer);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool add_gate(Gate gate)
{
    pthread_mutex_lock(&lock);
    bool has_room = gate_count < MOST_GATES;
    if (!gate_count) {
        deadline = now_ns() + (uint64_t)HOLD_MS * MILLISECOND;
        held_commands = 0;
    }
    if (has_room) {
        driver.clRetainEvent(gate.gate);
        gates[gate_count++] = gate;
    }
    pthread_mutex_unlock(&lock);
    return has_room;
}

static bool close_gate(Queue queue, bool has_wait_list)
{
    cl_context context = NULL;
    driver.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
    cl_event gate = context ? driver.clCreateUserEvent(context, NULL) : NULL;
    if (!gate)
        return false;
    bool is_closed = add_gate((Gate){queue, gate, .waits_for_more = has_wait_list}) &&
                     driver.clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL) == CL_SUCCESS;
    driver.clReleaseEvent(gate);
    return is_closed;
}

bool hold_next_command(Queue queue, bool has_wait_list)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_timer);
    if (!timer_pid || is_exiting || !queue || !driver.clEnqueueBarrierWithWaitList)
        return false;
    pthread_mutex_lock(&lock);
    bool is_full = gate_count == MOST_GATES || ++held_commands > MOST_HELD_COMMANDS;
    size_t end = gates_up_to_newest(queue, NULL);
    bool shares_gate = !is_full && !has_wait_list && end && !gates[end - 1].last;
    pthread_mutex_unlock(&lock);
    if (is_full)
        open_gates(NULL, NULL);
    return shares_gate || close_gate(queue, has_wait_list);
}

void note_app_event(Queue queue, cl_event event)
{
    pthread_mutex_lock(&lock);
    size_t end = gates_up_to_newest(queue, NULL);
    bool has_two = end && gates[end - 1].last;
    if (end && !has_two)
        gates[end - 1].last = event;
    pthread_mutex_unlock(&lock);
    /* This command got no gate of its own, so a wait for it could not tell which to open. */
    if (has_two)
        open_gates(NULL, NULL);
}
