/* Reads a buffer from the device piece by piece, so that its size costs no memory. */
#include "probe/opencl/record/commands.h"

#include "probe/record_ring.h"

enum { PATIENCE_NS = 1000000000, PAUSE_NS = 100000 };

typedef struct {
    Queue queue;
    cl_mem buffer;
    cl_mem staging; /* A buffer that the host may not read is copied through this one. */
} DeviceSource;

/* Within a callback the read may never end, so it is given up after a while, and not tried again.
 * Should it end later, it does so before any other read of the queue. */
static cl_int read_in_callback(Queue queue, cl_mem buffer, size_t offset, size_t size, void *piece)
{
    static bool has_given_up;
    cl_event event;
    if (has_given_up ||
        direct.clEnqueueReadBuffer(queue, buffer, false, offset, size, piece, 0, NULL, &event))
        return CL_INVALID_OPERATION;
    cl_int state = CL_QUEUED;
    direct.clFlush(queue);
    for (uint64_t end = now_ns() + PATIENCE_NS; state > CL_COMPLETE && now_ns() < end;) {
        nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
        direct.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
    }
    direct.clReleaseEvent(event);
    has_given_up = state > CL_COMPLETE;
    return state;
}

static const void *read_piece(const void *source, uint64_t offset, size_t size)
{
    static char piece[RING_PIECE_BYTES];
    const DeviceSource *from = source;
    cl_mem buffer = from->staging ? from->staging : from->buffer;
    cl_int status = CL_SUCCESS;
    own_wait_begins();
    if (from->staging) {
        status = direct.clEnqueueCopyBuffer(from->queue, from->buffer, buffer, offset, 0, size, 0,
                                            NULL, NULL);
        offset = 0;
    }
    if (status == CL_SUCCESS)
        status = is_in_callback() ? read_in_callback(from->queue, buffer, offset, size, piece)
                                  : direct.clEnqueueReadBuffer(from->queue, buffer, true, offset,
                                                               size, piece, 0, NULL, NULL);
    own_wait_ends();
    return status == CL_SUCCESS ? piece : NULL;
}

bool send_contents(Object *buffer, uint64_t flags)
{
    cl_context handle = buffer->parent->handle;
    ContextPart *context = &buffer->parent->context;
    if (!context->own_queue)
        context->own_queue = direct.clCreateCommandQueue(handle, context->device, 0, NULL);
    DeviceSource source = {context->own_queue, buffer->handle, NULL};
    bool is_hidden = buffer->buffer.flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY);
    if (is_hidden)
        source.staging =
            direct.clCreateBuffer(handle, CL_MEM_READ_WRITE, RING_PIECE_BYTES, NULL, NULL);
    bool is_sent = source.queue && (!is_hidden || source.staging) &&
                   send_entry(&(Outgoing){.fields = {ENTRY_CONTENTS, buffer->id, .flags = flags},
                                          .data = &source,
                                          .data_size = buffer->buffer.size,
                                          .read = read_piece});
    if (source.staging)
        direct.clReleaseMemObject(source.staging);
    return is_sent;
}
