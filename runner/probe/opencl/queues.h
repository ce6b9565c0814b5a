/* The commands that each queue has yet to finish. They are polled, since a callback may come only
 * after the app has learnt of a command's end and exited. */
#pragma once

#include "probe/opencl/probe.h"

typedef struct {
    TallyId kernel; /* 0 for a copy */
    cl_event event; /* ours to release */
    uint64_t call_began, call_ended;
    Lane *blocked_lane; /* set if the call waited for the command */
} Command;

/* `queue` may be NULL. `forced` says that the app did not ask for profiling itself. */
void queue_created(Queue queue, cl_device_id device, bool forced);
bool profiling_is_ours(Queue queue);

void command_enqueued(Queue queue, const Command *command);
/* Records and releases the commands that have ended. */
void collect_commands(Lane *lane);
