/* Makes buffers, with their guard zones, and moves their contents outside the recorded commands. */
#include "player/program/opencl/opencl.h"

#include <string.h>
#include <unistd.h>

#define HOST_POINTER_FLAGS ((cl_mem_flags)(CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR))
#define HOST_ACCESS_FLAGS                                                                          \
    ((cl_mem_flags)(CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY))
#define KERNEL_ACCESS_FLAGS                                                                        \
    ((cl_mem_flags)(CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY))

enum { FILL_CHUNK_BYTES = 16 << 20 };

typedef enum { TO_HOST, TO_DEVICE } Direction;

/* The wait is needed because a blocking write may return before the device has the bytes. */
static cl_int move_bytes(BackEnd *cl, Object *context, cl_mem memory, size_t offset, size_t size,
                         Direction direction, void *host)
{
    cl_int status = CL_SUCCESS;
    if (!context->own_queue)
        context->own_queue =
            CALL(cl, clCreateCommandQueue, context->handle, context->device.id, 0, &status);
    cl_command_queue queue = context->own_queue;
    cl->play->progress->steps++;
    if (status || !size)
        return status;
    if (direction == TO_HOST)
        return CALL(cl, clEnqueueReadBuffer, queue, memory, CL_TRUE, offset, size, host, 0, NULL,
                    NULL);
    status =
        CALL(cl, clEnqueueWriteBuffer, queue, memory, CL_TRUE, offset, size, host, 0, NULL, NULL);
    return status ? status : CALL(cl, clFinish, queue);
}

/* A buffer that the host may not touch is reached through a copy on the device. */
static cl_int move_through_copy(BackEnd *cl, const Object *buffer, size_t offset, size_t size,
                                Direction direction, void *host)
{
    Object *context = buffer->context;
    cl_int status;
    cl_mem copy = CALL(cl, clCreateBuffer, context->handle, 0, size, NULL, &status);
    if (status)
        return status;
    status = move_bytes(cl, context, copy, 0, direction == TO_DEVICE ? size : 0, TO_DEVICE, host);
    if (!status)
        status = direction == TO_DEVICE
                     ? CALL(cl, clEnqueueCopyBuffer, context->own_queue, copy, buffer->handle, 0,
                            offset, size, 0, NULL, NULL)
                     : CALL(cl, clEnqueueCopyBuffer, context->own_queue, buffer->handle, copy,
                            offset, 0, size, 0, NULL, NULL);
    if (!status)
        status = direction == TO_DEVICE ? CALL(cl, clFinish, context->own_queue)
                                        : move_bytes(cl, context, copy, 0, size, TO_HOST, host);
    cl->api.clReleaseMemObject(copy);
    return status;
}

static cl_int move_content(BackEnd *cl, Object *buffer, size_t offset, size_t size,
                           Direction direction, void *host)
{
    buffer->is_touched = true;
    return buffer->flags & HOST_ACCESS_FLAGS
               ? move_through_copy(cl, buffer, offset, size, direction, host)
               : move_bytes(cl, buffer->context, buffer->handle, offset, size, direction, host);
}

/* It is written from the host, since a driver may fill with a kernel or lack the function. */
static cl_int fill(BackEnd *cl, Object *buffer, unsigned char byte)
{
    size_t chunk = buffer->size < FILL_CHUNK_BYTES ? buffer->size : FILL_CHUNK_BYTES;
    AUTO_FREE void *bytes = NULL;
    if (!play_allocate(cl->play, chunk, &bytes))
        return STOPPED;
    memset(bytes, byte, chunk);
    cl_int status = CL_SUCCESS;
    for (size_t done = 0; !status && done < buffer->size; done += chunk)
        status = move_content(cl, buffer, done,
                              buffer->size - done < chunk ? buffer->size - done : chunk, TO_DEVICE,
                              bytes);
    return status;
}

/* `zones` has room for both, one after the other. */
static cl_int move_guard_zones(BackEnd *cl, const Object *buffer, Direction direction,
                               unsigned char *zones)
{
    size_t size = buffer->guard_bytes;
    cl_int status = move_bytes(cl, buffer->context, buffer->whole, 0, size, direction, zones);
    return status ? status
                  : move_bytes(cl, buffer->context, buffer->whole, size + buffer->size, size,
                               direction, zones + size);
}

cl_int check_guard_zones(BackEnd *cl, const Object *buffer)
{
    if (!buffer->whole)
        return CL_SUCCESS;
    SCOPED_ARENA(scratch);
    size_t size = buffer->guard_bytes;
    unsigned char *zones = arena_alloc(&scratch, 2 * size), fill = cl->play->options.guard_fill;
    cl_int status = move_guard_zones(cl, buffer, TO_HOST, zones);
    /* The search goes outwards, so it finds the changed byte that is nearest to the buffer. */
    for (size_t i = 0; !status && i < size; i++) {
        bool is_after = zones[size + i] != fill;
        if (!is_after && zones[size - 1 - i] == fill)
            continue;
        int64_t offset = is_after ? (int64_t)(buffer->size + i) : -1 - (int64_t)i;
        status = STOP(cl, PLAY_LEFT_BUFFER, "byte %lld of a buffer of %s bytes was written",
                      (long long)offset, count_text(cl->play->arena, buffer->size));
        cl->play->stop.buffer = buffer->id;
        cl->play->stop.offset = offset;
    }
    return status;
}

static cl_int create_guarded(BackEnd *cl, Object *buffer)
{
    const Device *device = &buffer->context->device;
    size_t unit = device->alignment;
    size_t size = buffer->guard_bytes = (cl->play->options.guard_bytes + unit - 1) / unit * unit;
    if (buffer->size + 2 * size > device->most_buffer_bytes)
        return STOP(cl, PLAY_CANNOT, "a buffer of %s bytes leaves no room for guard zones",
                    count_text(cl->play->arena, buffer->size));
    cl_int status;
    buffer->flags &= KERNEL_ACCESS_FLAGS;
    buffer->whole = CALL(cl, clCreateBuffer, buffer->context->handle, CL_MEM_READ_WRITE,
                         buffer->size + 2 * size, NULL, &status);
    if (!status)
        buffer->handle =
            CALL(cl, clCreateSubBuffer, buffer->whole, buffer->flags, CL_BUFFER_CREATE_TYPE_REGION,
                 &(cl_buffer_region){size, buffer->size}, &status);
    if (status)
        return STOP(cl, PLAY_CANNOT, "%s cannot make guard zones: %s failed with %s", device->name,
                    cl->last_call, status_text(status).text);
    SCOPED_ARENA(scratch);
    unsigned char *zones = arena_alloc(&scratch, 2 * size);
    memset(zones, cl->play->options.guard_fill, 2 * size);
    return move_guard_zones(cl, buffer, TO_DEVICE, zones);
}

/* `contents` may be NULL. */
static cl_int create_from_host(BackEnd *cl, Object *buffer, const DataRef *contents)
{
    /* Drivers use a pointer directly only if it is well aligned, and some then touch whole lines.
     */
    size_t page = (size_t)getpagesize(), rounded = (buffer->size / page + 1) * page;
    AUTO_FREE void *memory = rounded > buffer->size ? aligned_alloc(page, rounded) : NULL;
    if (!memory)
        return STOP(cl, PLAY_CANNOT, "this host lacks the memory for a buffer of %s bytes",
                    count_text(cl->play->arena, buffer->size));
    if (contents && !play_unpack_into(cl->play, *contents, memory))
        return STOPPED;
    if (!contents && buffer->size <= buffer->context->device.most_buffer_bytes)
        memset(memory, 0, buffer->size);
    cl_int status;
    buffer->handle = CALL(cl, clCreateBuffer, buffer->context->handle, buffer->flags, buffer->size,
                          memory, &status);
    buffer->is_touched = true;
    if (!status && buffer->flags & CL_MEM_USE_HOST_PTR) {
        buffer->host_memory = memory;
        memory = NULL;
    }
    return status;
}

static cl_int create(BackEnd *cl, Object *buffer, const DataRef *contents)
{
    const PlayerOptions *options = &cl->play->options;
    const Device *device = &buffer->context->device;
    cl_int status;
    if (options->guard_bytes && buffer->size && buffer->size <= device->most_buffer_bytes)
        status = create_guarded(cl, buffer);
    else if (buffer->flags & HOST_POINTER_FLAGS)
        status = create_from_host(cl, buffer, contents);
    else
        buffer->handle = CALL(cl, clCreateBuffer, buffer->context->handle, buffer->flags,
                              buffer->size, NULL, &status);
    cl->refused_buffer = status ? buffer : NULL;
    if (status)
        return status;
    cl->buffer_bytes += buffer->size;
    return options->fills && !buffer->is_touched ? fill(cl, buffer, options->fill) : CL_SUCCESS;
}

cl_int make_buffer(BackEnd *cl, const Entry *entry)
{
    Object *context;
    cl_int status = object_get(cl, entry->fields.parent, ENTRY_CONTEXT, &context);
    if (status)
        return status;
    Object made = {.context = context, .size = entry->fields.size, .flags = entry->fields.flags};
    if (entry->status) {
        /* The app's own pointer may have been the fault, and a host pointer could be too short. */
        made.flags &= ~HOST_POINTER_FLAGS;
        cl_mem memory =
            CALL(cl, clCreateBuffer, context->handle, made.flags, made.size, NULL, &status);
        if (memory)
            cl->api.clReleaseMemObject(memory);
        return status ? status : made.flags == entry->fields.flags ? CL_SUCCESS : entry->status;
    }
    Object *buffer = object_add(cl, entry->fields.object, ENTRY_BUFFER, context, NULL);
    buffer->size = made.size;
    buffer->flags = made.flags;
    /* A buffer that is made from the host's memory waits for its ENTRY_CONTENTS. */
    return buffer->flags & HOST_POINTER_FLAGS ? CL_SUCCESS : create(cl, buffer, NULL);
}

cl_int buffer_get(BackEnd *cl, ObjectId id, Object **buffer)
{
    cl_int status = object_get(cl, id, ENTRY_BUFFER, buffer);
    return status || (*buffer)->handle ? status : create(cl, *buffer, NULL);
}

cl_int set_contents(BackEnd *cl, const Entry *entry)
{
    Object *buffer;
    cl_int status = object_get(cl, entry->fields.object, ENTRY_BUFFER, &buffer);
    if (status || (entry->fields.flags & FLAG_UNINITIALISED && cl->play->options.fills))
        return status;
    if (entry->data.size != buffer->size)
        return STOP(cl, PLAY_CANNOT, "the recorded content of buffer %u has another size",
                    buffer->id);
    if (!buffer->handle && ((status = create(cl, buffer, &entry->data)) || !buffer->whole))
        return status;
    AUTO_FREE void *content = NULL;
    if (buffer->is_touched && (status = finish_all(cl)))
        return status;
    return play_unpack(cl->play, entry->data, &content)
               ? move_content(cl, buffer, 0, buffer->size, TO_DEVICE, content)
               : STOPPED;
}

cl_int read_range(BackEnd *cl, ObjectId id, ByteRange range, void *target)
{
    Object *buffer;
    cl_int status = buffer_get(cl, id, &buffer);
    if (status)
        return status;
    /* What a driver leaves in a new buffer is no difference between two plays. */
    if (!buffer->is_touched) {
        memset(target, 0, range.size);
        return CL_SUCCESS;
    }
    return move_content(cl, buffer, range.offset, range.size, TO_HOST, target);
}

cl_int write_range(BackEnd *cl, ObjectId id, ByteRange range, const void *source)
{
    Object *buffer;
    cl_int status = buffer_get(cl, id, &buffer);
    return status ? status
                  : move_content(cl, buffer, range.offset, range.size, TO_DEVICE, (void *)source);
}
