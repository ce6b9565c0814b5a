/* Reads the times of the commands that have ended, and notes which kernel has not. */
#include "probe/opencl/queue_state.h"

#include <stdlib.h>

/* A second thread that calls the driver makes the app's thread wait for the driver's lock, which on
 * NVIDIA's doubles the cost of an event. So a thread that keeps launching collects by itself, and
 * the collector thread steps in only when it has stopped. */
enum { EVENTS_AT_A_TIME = 64, DUE_NS = 20000000, OVERDUE_NS = 2 * DUE_NS };

static pthread_mutex_t collect_lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic uint64_t app_collected_at;

/* A command is queued at some moment during its call. That gives the offset between the device's
 * clock and ours. */
static void compare_clocks(QueueState *state, const Command *command, uint64_t queued)
{
    enum { SLACK_NS = 100000 };
    uint64_t on_host_clock = queued + state->clock_offset;
    if (on_host_clock + SLACK_NS < command->call_began ||
        on_host_clock > command->call_ended + SLACK_NS)
        state->clock_offset = command->call_began - queued;
}

static uint64_t device_time(cl_event event, cl_profiling_info moment)
{
    cl_ulong time = 0;
    driver.clGetEventProfilingInfo(event, moment, sizeof time, &time, NULL);
    return time;
}

static void learn(const Command *command, uint64_t ns, uint64_t queued_ns)
{
    Group *group = command->group;
    uint64_t call_ns = command->call_ended - command->call_began;
    uint64_t waited_ns = !command->blocking ? 0 : queued_ns < call_ns ? queued_ns : call_ns;
    if (command->thread)
        command->thread->copy_wait_ns += waited_ns;
    bool ran_within_call = command->kernel && queued_ns + ns <= call_ns;
    pthread_mutex_lock(&list_lock);
    move_average(&group->own_call_ns, call_ns - waited_ns, group->ended);
    Correction correction = sampling_learn(group, command->sample, ns, ran_within_call);
    pthread_mutex_unlock(&list_lock);
    if (!command->kernel)
        return;
    Counter *counter = &shared->counters[command->kernel];
    counter->device_ns += (uint64_t)correction.ns;
    counter->variance += correction.variance;
    counter->without_time += !ns;
    shared->completions += !ns;
}

/* The untimed commands ran between two timed ones, so they cannot have taken longer than that. */
static void add_untimed_work(QueueState *state, uint64_t start, uint64_t end)
{
    if (state->unplaced_ns && state->busy_until && start > state->busy_until) {
        uint64_t room = start - state->busy_until;
        record_busy_time(start - (state->unplaced_ns < room ? state->unplaced_ns : room), start);
    }
    state->unplaced_ns = 0;
    state->busy_until = end;
}

static void record_times(QueueState *state, const Command *command)
{
    /* A driver that has no timer, such as an early rusticl, gives 0 or another small constant. */
    enum { EARLIEST_TIME = 1000 };
    uint64_t queued = device_time(command->event, CL_PROFILING_COMMAND_QUEUED);
    uint64_t start = device_time(command->event, CL_PROFILING_COMMAND_START);
    uint64_t end = device_time(command->event, CL_PROFILING_COMMAND_END);
    if (start < EARLIEST_TIME || end <= start) {
        learn(command, 0, 0);
        return;
    }
    queued = queued && queued < start ? queued : start;
    compare_clocks(state, command, queued);
    uint64_t offset = state->clock_offset;
    add_untimed_work(state, start + offset, end + offset);
    if (command->kernel)
        record_kernel_time(command->kernel, start + offset, end + offset, state->number);
    else
        record_copy_time(start + offset, end + offset, state->number);
    learn(command, end - start, start - queued);
}

static void record_end(QueueState *state, const Pending *pending, cl_int status)
{
    const Command *command = &pending->command;
    state->unplaced_ns += pending->before.assumed_ns;
    if (status == CL_COMPLETE && pending->before.kernels.kernels[0])
        shared->completions++;
    if (status == CL_COMPLETE && command->group)
        record_times(state, command);
    else if (command->group)
        record_described(command->kernel ? "a kernel" : "a copy", status,
                         (FailedCall){.kernel = command->kernel});
    driver.clReleaseEvent(command->event);
}

static Pending *next_pending(QueueState *state, Pending *done)
{
    pthread_mutex_lock(&list_lock);
    if (done) {
        state->oldest = done->next;
        pending_count--;
    }
    Pending *next = state->oldest;
    pthread_mutex_unlock(&list_lock);
    free(done);
    return next;
}

/* Returns the kernels among which the first unfinished command is. The latest untimed ones may have
 * ended long ago, so they count only while a thread waits for them. */
static KernelSet collect_queue(QueueState *state)
{
    KernelSet running = {0};
    for (Pending *pending = NULL; (pending = next_pending(state, pending));) {
        cl_int status = CL_COMPLETE;
        driver.clGetEventInfo(pending->command.event, CL_EVENT_COMMAND_EXECUTION_STATUS,
                              sizeof status, &status, NULL);
        if (status > CL_COMPLETE) {
            running = pending->before.kernels;
            add_to_set(&running, pending->command.kernel);
            return running;
        }
        record_end(state, pending, status);
    }
    pthread_mutex_lock(&list_lock);
    if (state->waiting_threads)
        running = state->latest.kernels;
    pthread_mutex_unlock(&list_lock);
    return running;
}

static void collect_queues(void)
{
    added_since_collecting = 0;
    KernelSet running = {0};
    pthread_mutex_lock(&collect_lock);
    for (QueueState *state = queues; state; state = state->next) {
        KernelSet in_queue = collect_queue(state);
        running = in_queue.kernels[0] ? in_queue : running;
    }
    shared->running = running;
    pthread_mutex_unlock(&collect_lock);
}

void collect_commands(ThreadTimes *thread)
{
    if (!pending_count)
        return;
    Call call = {counter_named(COUNTER_CALL, "collecting records"), CALL_PROBE, true};
    call_begin(thread, call);
    collect_queues();
    app_collected_at = now_ns();
    call_end(thread, call);
}

void collect_if_due(ThreadTimes *thread, uint64_t now)
{
    if (added_since_collecting >= EVENTS_AT_A_TIME || now > app_collected_at + DUE_NS)
        collect_commands(thread);
}

void collect_in_background(bool last)
{
    if (last || now_ns() > app_collected_at + OVERDUE_NS)
        collect_queues();
}
