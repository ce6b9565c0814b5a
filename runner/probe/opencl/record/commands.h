/* Every command takes these steps: `command_open` and `command_send` under the session's lock, the
 * call to the driver without it, and `command_close` under it again. */
#pragma once

#include "probe/opencl/record/pending.h"

typedef struct {
    /* The caller sets these. The entry needs no queue and no list. */
    const char *function;
    Queue handle;
    cl_uint wait_count;
    Events wait_handles;
    cl_event *event;
    Outgoing entry;
    bool is_barrier;

    bool is_open;    /* The queue and the events are known, and this thread has its turn. */
    bool is_covered; /* It is in the recording, or needs no entry since it precedes the window. */
    bool is_early;   /* Its call blocks, but has returned before the command ended. */
    bool may_be_early, asks_by_callback;
    cl_event own_event;
    uint64_t turn;
    Pending pending;
    Object *buffers[2]; /* These are held until the command is closed. */
    Object *overwritten;
} RecordedCommand;

#define COMMAND(name, ...)                                                                         \
    (RecordedCommand)                                                                              \
    {                                                                                              \
#name, queue, count, earlier, event, .entry.fields = {.type = __VA_ARGS__ }                \
    }

/* Returns false if the command cannot be put into an entry. */
bool command_open(RecordedCommand *command);
/* Gives the buffer with this handle, or NULL, and holds it for as long as the command is open. */
Object *command_buffer(RecordedCommand *command, cl_mem handle);
void command_send(RecordedCommand *command);
void command_close(RecordedCommand *command, cl_int status);
/* This does the same, but takes the lock itself. It returns `status`. */
cl_int command_returned(RecordedCommand *command, cl_int status);
/* Waits for all that the command itself will wait for. This changes the app's timing, so it is only
 * for data that does not exist yet. */
void wait_for_predecessors(RecordedCommand *command);
bool have_all_commands_ended(void);
void forget_commands(void);

/* blocking_writes.c. Some drivers copy a blocking write's data aside and return at once. Earlier
 * transfers then still own their host memory, which only the write's event shows. Only the first
 * needs the lock. */
void prepare_blocking_write(RecordedCommand *command);
cl_event *event_for_driver(RecordedCommand *command);
void check_early_return(RecordedCommand *command, cl_int status);

/* buffers.c */
typedef struct {
    bool reads, writes;
    bool overwrites_all;
} BufferUse;

/* Sends whatever a player must know about the buffer before this command can use it. */
void use_buffer(RecordedCommand *command, Object *buffer, BufferUse use);
void watch_host_memory(Object *buffer, size_t offset, size_t size);
/* Call this when the app has waited. */
void watch_read_only_buffers(void);
bool is_memory_of_a_buffer(const void *address, size_t size);
void forget_host_buffers(void);

/* contents.c reads a buffer from the device, and returns false if it cannot. */
bool send_contents(Object *buffer, uint64_t flags);

/* window.c */
void begin_window(void);
