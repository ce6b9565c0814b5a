/* Reads a buffer from the device piece by piece, so that its size costs no memory. */
#include "probe/opencl/record/commands.h"

#include "probe/record_ring.h"

typedef struct {
    Queue queue;
    cl_mem buffer;
    cl_mem staging; /* A buffer that the host may not read is copied through this one. */
} DeviceSource;

static const void *read_piece(const void *source, uint64_t offset, size_t size)
{
    static char piece[RING_PIECE_BYTES];
    const DeviceSource *from = source;
    cl_int status = CL_SUCCESS;
    own_wait_begins();
    if (from->staging)
        status = direct.clEnqueueCopyBuffer(from->queue, from->buffer, from->staging, offset, 0,
                                            size, 0, NULL, NULL);
    if (status == CL_SUCCESS)
        status = direct.clEnqueueReadBuffer(from->queue,
                                            from->staging ? from->staging : from->buffer, true,
                                            from->staging ? 0 : offset, size, piece, 0, NULL, NULL);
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
