#include "probe/opencl/queue_state.h"

#include <stdlib.h>

pthread_mutex_t list_lock = PTHREAD_MUTEX_INITIALIZER;
QueueState *_Atomic queues;
_Atomic uint64_t pending_count, added_since_collecting;

static QueueState *state_of(Queue queue)
{
    QueueState *state = queues;
    while (state && state->queue != queue)
        state = state->next;
    return state;
}

/* Oclgrind's simulated device claims to be of every type at once. */
static bool describe_device(cl_device_id device)
{
    char name[256] = "";
    cl_device_type type = 0;
    driver.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    driver.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    shared->counters[counter_named(COUNTER_DEVICE, name)].count++;
    return type & CL_DEVICE_TYPE_GPU && !(type & CL_DEVICE_TYPE_CPU);
}

/* Entries are never removed. The list stays short because a driver reuses the address of a released
 * queue. */
void queue_created(Queue queue, cl_device_id device, bool is_profiling_forced)
{
    if (!queue)
        return;
    bool on_gpu = describe_device(device), is_first = false;
    cl_command_queue_properties flags = 0;
    driver.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof flags, &flags, NULL);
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
        state->is_out_of_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
        state->latest = (Untimed){0};
    }
    pthread_mutex_unlock(&list_lock);
    if (is_first)
        collector_start(collect_in_background);
}

bool profiling_is_ours(Queue queue)
{
    const QueueState *state = state_of(queue);
    return state && state->is_profiling_forced;
}

/* An extension's function may have created the queue, and no layer sees those. */
static QueueState *known_or_new_state(Queue queue)
{
    QueueState *state = state_of(queue);
    cl_device_id device = NULL;
    if (state || !queue ||
        driver.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL))
        return state;
    queue_created(queue, device, false);
    return state_of(queue);
}

void add_to_set(KernelSet *set, CounterId kernel)
{
    size_t place = 0;
    while (place < MOST_KERNELS_IN_FLIGHT - 1 && set->kernels[place] &&
           set->kernels[place] != kernel)
        place++;
    if (kernel)
        set->kernels[place] = place < MOST_KERNELS_IN_FLIGHT - 1 ? kernel : COUNTER_KERNEL;
}

/* Takes over one reference to the command's event. */
static void add_pending(const Command *command)
{
    QueueState *state = command->queue;
    Pending *pending = malloc(sizeof *pending);
    if (!pending) {
        driver.clReleaseEvent(command->event);
        return;
    }
    pthread_mutex_lock(&list_lock);
    *pending = (Pending){*command, state->latest, NULL};
    state->latest = (Untimed){0};
    *(state->oldest ? &state->newest->next : &state->oldest) = pending;
    state->newest = pending;
    pending_count++;
    added_since_collecting++;
    pthread_mutex_unlock(&list_lock);
}

static bool has_untimed_kernels(QueueState *state)
{
    pthread_mutex_lock(&list_lock);
    bool has_any = state->latest.kernels.kernels[0];
    pthread_mutex_unlock(&list_lock);
    return has_any;
}

void marker_enqueued(Queue queue, cl_event event)
{
    Command marker = {.queue = state_of(queue), .event = event};
    if (marker.queue && has_untimed_kernels(marker.queue) && !driver.clRetainEvent(event))
        add_pending(&marker);
}

/* Should a rare or long kernel hang, this marker shows that the untimed ones before it did not. */
static void mark_end_of_untimed(QueueState *state)
{
    Command marker = {.queue = state};
    if (has_untimed_kernels(state) && driver.clEnqueueMarker &&
        driver.clEnqueueMarker(state->queue, &marker.event) == CL_SUCCESS) {
        shared->cost.events++;
        add_pending(&marker);
    }
}

cl_event *command_begin(Queue queue, Command *command)
{
    QueueState *state = command->queue = known_or_new_state(queue);
    if (!state)
        return command->app_event;
    const OpenCall *call = current_call(command->thread);
    command->call_began = call ? call->began : now_ns();
    pthread_mutex_lock(&list_lock);
    Group *group = command->group = group_of(command->kernel, command->shape);
    command->earlier = command->kernel ? shared->counters[command->kernel].count : group->commands;
    /* In a queue that is out of order, the end of one command says nothing about another. */
    command->choice = shared->settings.wants_spans || state->is_out_of_order
                          ? TIME_ALONE
                          : sampling_choose(group, command->earlier, command->call_began);
    pthread_mutex_unlock(&list_lock);
    if (command->choice != PASS_OVER) {
        collect_if_due(command->thread, command->call_began);
        if (command->choice == TIME_ALONE && command->kernel)
            mark_end_of_untimed(state);
        command->call_began = now_ns();
    }
    if (command->blocking)
        state->waiting_threads++;
    return command->choice == PASS_OVER ? command->app_event : &command->event;
}

/* A call that takes longer than this was held up by a full queue, and says nothing of an event's
 * cost. */
static void note_launch_time(CallTimes *times, const Command *command)
{
    enum { LONGEST_NS = 100000 };
    uint64_t ns = command->call_ended - command->call_began;
    if (command->kernel && !command->app_event && ns < LONGEST_NS) {
        times->count++;
        times->ns += ns;
    }
}

static void untimed_have_ended(QueueState *state)
{
    pthread_mutex_lock(&list_lock);
    if (state->latest.kernels.kernels[0])
        shared->completions++;
    state->latest.kernels = (KernelSet){0};
    pthread_mutex_unlock(&list_lock);
}

static void pass_over(Command *command)
{
    enum { LAUNCHES_BETWEEN_READINGS = 16 };
    QueueState *state = command->queue;
    pthread_mutex_lock(&list_lock);
    uint64_t assumed_ns =
        sampling_note(command->group, PASS_OVER, command->earlier, command->call_began).assumed_ns;
    uint64_t own_call_ns = command->group->own_call_ns;
    add_to_set(&state->latest.kernels, command->kernel);
    state->latest.assumed_ns += assumed_ns;
    pthread_mutex_unlock(&list_lock);
    if (command->kernel) {
        shared->counters[command->kernel].passed_over++;
        shared->counters[command->kernel].device_ns += assumed_ns;
    }
    if (!command->blocking && command->earlier % LAUNCHES_BETWEEN_READINGS)
        return;
    command->call_ended = now_ns();
    note_launch_time(&shared->cost.launches_without, command);
    if (!command->blocking)
        return;
    untimed_have_ended(state);
    uint64_t call_ns = command->call_ended - command->call_began;
    if (command->thread && assumed_ns && call_ns > own_call_ns)
        command->thread->copy_wait_ns += call_ns - own_call_ns;
}

static void follow_event(Command *command)
{
    command->call_ended = now_ns();
    if (command->app_event) {
        *command->app_event = command->event;
        driver.clRetainEvent(command->event);
    } else {
        shared->cost.events++;
        note_launch_time(&shared->cost.launches_with_event, command);
    }
    pthread_mutex_lock(&list_lock);
    command->sample =
        sampling_note(command->group, command->choice, command->earlier, command->call_began);
    pthread_mutex_unlock(&list_lock);
    add_pending(command);
}

void command_end(Command *command, bool is_accepted)
{
    QueueState *state = command->queue;
    if (state && command->blocking)
        state->waiting_threads--;
    if (is_accepted && command->kernel)
        record_launch(command->thread, command->kernel);
    if (!state || !is_accepted)
        return;
    if (command->app_event && state->is_profiling_forced)
        shared->cost.app_events++;
    if (command->kernel && !state->on_gpu)
        shared->cpu_launches++;
    if (command->choice == PASS_OVER)
        pass_over(command);
    else if (command->event)
        follow_event(command);
    if (command->blocking)
        collect_commands(command->thread);
}

cl_int finish_queue(Queue queue)
{
    QueueState *state = state_of(queue);
    if (!state)
        return driver.clFinish(queue);
    state->waiting_threads++;
    cl_int status = driver.clFinish(queue);
    state->waiting_threads--;
    if (status == CL_SUCCESS)
        untimed_have_ended(state);
    return status;
}

/* The events may belong to untimed commands of the first one's queue. */
cl_int await_events(cl_uint count, Events events)
{
    Queue queue = NULL;
    if (count && events && *events)
        driver.clGetEventInfo(*events, CL_EVENT_COMMAND_QUEUE, sizeof(Queue), &queue, NULL);
    QueueState *state = state_of(queue);
    if (!state)
        return driver.clWaitForEvents(count, events);
    state->waiting_threads++;
    cl_int status = driver.clWaitForEvents(count, events);
    state->waiting_threads--;
    return status;
}
