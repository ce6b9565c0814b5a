/* Keeps track of the commands that each queue has yet to finish. They are polled, because an
 * event's callback may come only after the app has seen the command end and has exited. */
#pragma once

#include "probe/opencl/probe.h"

typedef struct {
    CounterId kernel; /* This is 0 for a copy. */
    cl_event event;   /* The probe must release this. */
    uint64_t call_began, call_ended;
    ThreadTimes *blocked_thread; /* This is set if the call waited for the command. */
} Command;

/* `queue` may be NULL. `is_profiling_forced` says that the app did not ask for profiling itself. */
void queue_created(Queue queue, cl_device_id device, bool is_profiling_forced);
bool profiling_is_ours(Queue queue);

void command_enqueued(Queue queue, const Command *command);
/* Records and releases the commands that have ended. */
void collect_commands(ThreadTimes *thread);
