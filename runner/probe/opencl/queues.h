/* Keeps track of the commands that each queue has yet to finish. They are polled, because an
 * event's callback may come only after the app has seen the command end and has exited. */
#pragma once

#include "probe/opencl/probe.h"
#include "probe/opencl/sampling.h"

typedef struct QueueState QueueState;

typedef struct {
    CounterId kernel; /* This is 0 for a copy. */
    uint64_t shape;
    bool blocking;
    cl_event *app_event; /* This is NULL if the app did not ask for the event. */
    ThreadTimes *thread;
    /* `command_begin` and `command_end` fill in the rest. */
    QueueState *queue;
    Group *group; /* This is NULL for a marker, which does no work. */
    Choice choice;
    Sample sample;
    uint64_t earlier, call_began, call_ended;
    cl_event event; /* The probe must release this. */
} Command;

/* `queue` may be NULL. `is_profiling_forced` says that the app did not ask for profiling itself. */
void queue_created(Queue queue, cl_device_id device, bool is_profiling_forced);
bool profiling_is_ours(Queue queue);

/* Returns where the driver is to store the command's event, or NULL if it needs none. */
cl_event *command_begin(Queue queue, Command *command);
void command_end(Command *command, bool is_accepted);
/* When the app's marker has ended, so have the untimed commands before it. */
void marker_enqueued(Queue queue, cl_event event);
cl_int finish_queue(Queue queue);
cl_int await_events(cl_uint count, Events events);
/* Records and releases the commands that have ended. */
void collect_commands(ThreadTimes *thread);
