/* This table of functions carries out --opencl-force. It stands between the app and the tracing, so
 * that the probe's own questions to the driver never count as the app's. */
#pragma once

#include "probe/opencl/probe.h"
#include "probe/selection.h"

/* The app's calls go on to these functions. Commands of our own go straight to `driver`. */
extern cl_icd_dispatch unforced;

/* waits.c */
typedef enum { ACTION_WRITE, ACTION_READ, ACTION_OTHER } Action;

typedef struct {
    Queue queue;
    Action action;
    bool is_blocking, has_wait_list;
    cl_event *app_event;
    /* `forced_begin` sets the rest. */
    bool is_selected[FORCE_KINDS];
    cl_event own_event;
} ForcedCommand;

/* These go around the call that enqueues a command. The first gives its last argument, and the
 * second gives `status` back. */
cl_event *forced_begin(ForcedCommand *command);
cl_int forced_end(ForcedCommand *command, cl_int status);
/* The app has got an event for the queue's latest command or marker. */
void event_given(Queue queue, cl_event event);
void install_forced_waits(cl_icd_dispatch *table);

/* late.c holds commands back behind user events, which it calls gates. */
/* Gives true if the next command of the queue will be held back. */
bool hold_next_command(Queue queue, bool has_wait_list);
/* The app has an event for the queue's latest command, and may wait for just that much. */
void note_app_event(Queue queue, cl_event event);
/* NULL stands for all queues. */
void release_queue(Queue queue);
void release_through_event(cl_event event);
void release_all_soon(void);

/* These are in buffers.c. */
void install_forced_buffers(cl_icd_dispatch *table);
/* Each of these takes the place of the driver's function. */
void *map_any_buffer(Queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                     size_t offset, size_t size, cl_uint count, Events earlier, cl_event *event,
                     cl_int *status);
cl_int unmap_any_buffer(Queue queue, cl_mem buffer, void *address, cl_uint count, Events earlier,
                        cl_event *event);
