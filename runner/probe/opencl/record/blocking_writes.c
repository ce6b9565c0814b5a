/* Finds out whether a blocking write has returned before its command ended. */
#include "probe/opencl/record/commands.h"

#include <stdlib.h>

/* The asker and the callback each take one away, and the later of them frees the count. */
static void count_down(cl_event event, cl_int state, void *count)
{
    (void)event, (void)state;
    if (atomic_fetch_sub((_Atomic int *)count, 1) == 1)
        free(count);
}

static bool calls_back_at_once(cl_event event)
{
    _Atomic int *count = malloc(sizeof *count);
    if (!count)
        return false;
    atomic_init(count, 2);
    bool is_set = direct.clSetEventCallback(event, CL_COMPLETE, count_down, count) == CL_SUCCESS;
    if (is_set && atomic_fetch_sub(count, 1) == 2)
        return false; /* NOLINT(clang-analyzer-unix.Malloc): the callback frees it. */
    free(count);
    return is_set;
}

static Answer has_prompt_callbacks(cl_context context)
{
    cl_event event = direct.clCreateUserEvent(context, NULL);
    if (!event)
        return NO;
    bool is_prompt =
        direct.clSetUserEventStatus(event, CL_COMPLETE) == CL_SUCCESS && calls_back_at_once(event);
    direct.clReleaseEvent(event);
    return is_prompt ? YES : NO;
}

void prepare_blocking_write(RecordedCommand *command)
{
    compare_pending_writes();
    command->may_be_early = has_pending_commands();
    Object *owner = command->pending.queue->parent;
    ContextPart *context = &owner->context;
    if (command->may_be_early && context->has_prompt_callbacks == UNKNOWN)
        context->has_prompt_callbacks =
            context->is_at_least_1_2 ? has_prompt_callbacks(owner->handle) : NO;
    command->asks_by_callback = context->has_prompt_callbacks == YES;
}

cl_event *event_for_driver(RecordedCommand *command)
{
    return command->may_be_early && !command->event ? &command->own_event : command->event;
}

/* Asking for an event's status makes some drivers start its queue, which would hide the fault. So
 * a callback is used where one for a command that has ended comes at once. */
static bool has_ended(const RecordedCommand *command, cl_event event)
{
    if (command->asks_by_callback)
        return calls_back_at_once(event);
    cl_int state = CL_COMPLETE;
    direct.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    return state == CL_COMPLETE;
}

void check_early_return(RecordedCommand *command, cl_int status)
{
    command->is_early = command->may_be_early && status == CL_SUCCESS &&
                        !has_ended(command, *event_for_driver(command));
    if (command->own_event)
        onward.clReleaseEvent(command->own_event);
}
