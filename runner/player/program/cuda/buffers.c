/* Makes and releases buffers, and gives them their contents outside the recorded commands. */
#include "player/program/cuda/cuda.h"

#include <sys/param.h>

/* cuMemAlloc aligns a buffer so. The limit bounds the time that keeping them sorted takes. */
enum { BUFFER_ALIGNMENT = 512, MOST_BUFFERS = 1 << 17 };

static CUresult set_bytes(Cuda *cuda, CUdeviceptr address, uint64_t size, unsigned char byte)
{
    if (!size)
        return CUDA_SUCCESS;
    CUresult status = begin_operation(cuda, 0, NULL);
    if (!status)
        status = CALL(cuda, cuMemsetD8Async, address, byte, size, cuda->own_stream.handle);
    return status ? status : add_operation(cuda, &cuda->own_stream, false, (Delivery){0});
}

/* Without guard zones the allocation is just the buffer, so that a tool knows its bounds. */
static CUresult move_buffer(Cuda *cuda, DeviceBuffer *buffer)
{
    const PlayerOptions *options = &cuda->play->options;
    size_t guard = cuda->guard_bytes = roundup(options->guard_bytes, (size_t)BUFFER_ALIGNMENT);
    size_t size = buffer->state->size, lead = guard + buffer->state->address % BUFFER_ALIGNMENT;
    CUresult status = CALL(cuda, cuMemAlloc_v2, &buffer->allocation, lead + size + guard);
    if (status)
        return status;
    place_buffer(cuda, buffer, buffer->allocation + lead);
    status = set_bytes(cuda, buffer->address - guard, guard, options->guard_fill);
    return status ? status : set_bytes(cuda, buffer->address + size, guard, options->guard_fill);
}

static CUresult give_memory(Cuda *cuda, DeviceBuffer *buffer)
{
    const PlayerOptions *options = &cuda->play->options;
    cuda->buffer_bytes += buffer->state->size;
    CUresult status =
        cuda->moves_buffers ? move_buffer(cuda, buffer) : map_buffer(cuda, buffer->state);
    if (status)
        return status;
    if (!cuda->moves_buffers)
        place_buffer(cuda, buffer, buffer->state->address);
    return set_bytes(cuda, buffer->address, buffer->state->size,
                     options->fills ? options->fill : 0);
}

static CUresult repeat_failed_allocation(Cuda *cuda, uint64_t size)
{
    CUdeviceptr address;
    CUresult status = CALL(cuda, cuMemAlloc_v2, &address, size);
    return status ? status : CALL(cuda, cuMemFree_v2, address);
}

CUresult add_buffer(Cuda *cuda, const Entry *entry)
{
    if (entry->status)
        return repeat_failed_allocation(cuda, entry->fields.size);
    if (table_count(cuda->buffers) == MOST_BUFFERS)
        return STOP(cuda, PLAY_CANNOT, "the app has more than %s buffers at once",
                    count_text(cuda->play->arena, MOST_BUFFERS));
    const BufferState *state = state_buffer(cuda->play->state, entry->fields.object);
    DeviceBuffer *buffer = table_put(cuda->buffers, state->id);
    *buffer = (DeviceBuffer){.state = state, .made_at = entry->number};
    add_recorded_extent(cuda, state);
    return state->module ? add_variable(cuda, buffer) : give_memory(cuda, buffer);
}

CUresult buffer_address(Cuda *cuda, ObjectId id, CUdeviceptr *address)
{
    const DeviceBuffer *buffer = table_find(cuda->buffers, id);
    Module *module;
    CUresult status =
        buffer->address ? CUDA_SUCCESS : loaded_module(cuda, buffer->state->module->id, &module);
    *address = buffer->address;
    return status || *address
               ? status
               : STOP(cuda, PLAY_CANNOT, "the code for %s lacks the variable %.200s, of %s bytes",
                      cuda->identity.name, buffer->state->name,
                      count_text(cuda->play->arena, buffer->state->size));
}

CUresult put_part(Cuda *cuda, const Entry *entry)
{
    const DeviceBuffer *buffer = table_find(cuda->buffers, entry->fields.object);
    if (entry->status || (entry->fields.flags & FLAG_UNINITIALISED && cuda->play->options.fills &&
                          !buffer->state->module))
        return entry->status;
    CUdeviceptr start;
    CUresult status = buffer_address(cuda, entry->fields.object, &start);
    bool others_work =
        cuda->next_operation - cuda->first_operation > cuda->own_stream.open_operations;
    if (!status && others_work && cuda->last_command > buffer->made_at)
        status = await_all(cuda);
    return status ? status : send_data(cuda, &cuda->own_stream, start, entry);
}

/* It waits for all streams, as cuMemFree does. */
CUresult remove_buffer(Cuda *cuda, ObjectId id)
{
    const DeviceBuffer *found = table_find(cuda->buffers, id);
    if (!found)
        return CUDA_SUCCESS;
    DeviceBuffer buffer = *found;
    CUresult status = await_all(cuda);
    if (status || (status = check_zones(cuda, id)))
        return status;
    remove_extents(cuda, &buffer);
    table_remove(cuda->buffers, id);
    if (buffer.state->module)
        return CUDA_SUCCESS;
    cuda->buffer_bytes -= buffer.state->size;
    return buffer.allocation ? CALL(cuda, cuMemFree_v2, buffer.allocation)
                             : unmap_buffer(cuda, buffer.state);
}
