#include "probe/opencl/queues.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct Pending {
    Command command;
    struct Pending *next;
} Pending;

typedef struct QueueState {
    Queue queue;
    uint32_t number;
    bool is_profiling_forced, on_gpu;
    uint64_t clock_offset;
    Pending *oldest, *newest;
    struct QueueState *next;
} QueueState;

/* `list_lock` guards the lists and is never held during a call to the driver. `collect_lock` lets
 * only one thread collect at a time. */
static pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER,
                       collect_lock = PTHREAD_MUTEX_INITIALIZER;
static QueueState *_Atomic queues;

static QueueState *state_of(Queue queue)
{
    QueueState *state = queues;
    while (state && state->queue != queue)
        state = state->next;
    return state;
}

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

static void record_times(QueueState *state, const Command *command)
{
    uint64_t queued = device_time(command->event, CL_PROFILING_COMMAND_QUEUED);
    uint64_t start = device_time(command->event, CL_PROFILING_COMMAND_START);
    uint64_t end = device_time(command->event, CL_PROFILING_COMMAND_END);
    if (!start || end < start) {
        shared->completions += command->kernel != 0;
        return;
    }
    queued = queued && queued < start ? queued : start;
    compare_clocks(state, command, queued);
    uint64_t offset = state->clock_offset, call_ns = command->call_ended - command->call_began;
    if (command->kernel)
        record_kernel_time(command->kernel, start + offset, end + offset, state->number);
    else
        record_copy_time(start + offset, end + offset, state->number);
    if (command->blocked_thread)
        command->blocked_thread->copy_wait_ns +=
            start - queued < call_ns ? start - queued : call_ns;
}

static Pending *next_pending(QueueState *state, Pending *done)
{
    pthread_mutex_lock(&list_lock);
    if (done)
        state->oldest = done->next;
    Pending *next = state->oldest;
    pthread_mutex_unlock(&list_lock);
    free(done);
    return next;
}

/* Returns the first unfinished command's kernel. It returns 0 if that is a copy, or if all have
 * finished. */
static CounterId collect_queue(QueueState *state)
{
    for (Pending *pending = NULL; (pending = next_pending(state, pending));) {
        const Command *command = &pending->command;
        cl_int status = CL_COMPLETE;
        driver.clGetEventInfo(command->event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status,
                              &status, NULL);
        if (status > CL_COMPLETE)
            return command->kernel;
        if (status == CL_COMPLETE)
            record_times(state, command);
        record_status(command->kernel ? "a kernel" : "a copy", status);
        driver.clReleaseEvent(command->event);
    }
    return 0;
}

static void collect(bool last)
{
    (void)last;
    CounterId running = 0;
    pthread_mutex_lock(&collect_lock);
    for (QueueState *state = queues; state; state = state->next) {
        CounterId kernel = collect_queue(state);
        running = kernel ? kernel : running;
    }
    shared->running_kernel = running;
    pthread_mutex_unlock(&collect_lock);
}

void collect_commands(ThreadTimes *thread)
{
    Call call = {counter_named(COUNTER_CALL, "collecting records"), CALL_PROBE, true};
    call_begin(thread, call);
    collect(false);
    call_end(thread, call);
}

static bool describe_device(cl_device_id device)
{
    char name[256] = "";
    cl_device_type type = 0;
    driver.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    driver.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    shared->counters[counter_named(COUNTER_DEVICE, name)].count++;
    return type & CL_DEVICE_TYPE_GPU;
}

/* Entries are never removed. The list stays short because a driver reuses the address of a released
 * queue. */
void queue_created(Queue queue, cl_device_id device, bool is_profiling_forced)
{
    if (!queue)
        return;
    bool on_gpu = describe_device(device), is_first = false;
    pthread_mutex_lock(&list_lock);
    QueueState *state = state_of(queue);
    if (!state && (state = malloc(sizeof *state))) {
        is_first = !queues;
        *state = (QueueState){queue, is_first ? 1 : queues->number + 1, .next = queues};
        queues = state;
    }
    if (state) {
        state->is_profiling_forced = is_profiling_forced;
        state->on_gpu = on_gpu;
    }
    pthread_mutex_unlock(&list_lock);
    if (is_first)
        collector_start(collect);
}

bool profiling_is_ours(Queue queue)
{
    const QueueState *state = state_of(queue);
    return state && state->is_profiling_forced;
}

void command_enqueued(Queue queue, const Command *command)
{
    /* An extension's function created the queue, and no layer sees those. */
    if (!state_of(queue)) {
        cl_device_id device = NULL;
        driver.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
        queue_created(queue, device, false);
    }
    QueueState *state = state_of(queue);
    Pending *pending = state ? malloc(sizeof *pending) : NULL;
    if (!pending) {
        driver.clReleaseEvent(command->event);
        return;
    }
    if (command->kernel && !state->on_gpu)
        shared->cpu_launches++;
    *pending = (Pending){*command, NULL};
    pthread_mutex_lock(&list_lock);
    *(state->oldest ? &state->newest->next : &state->oldest) = pending;
    state->newest = pending;
    pthread_mutex_unlock(&list_lock);
}
