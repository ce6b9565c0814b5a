/* Enqueues the recorded commands. The host's side of each has exactly the size that the driver is
 * told, so no range in a recording can lead outside it. */
#include "player/program/opencl/opencl.h"

#include <string.h>

/* A read that leaves its target alone must not pass for one that gave zeros. */
enum { UNREAD_BYTE = 0xa7 };

typedef struct {
    const Entry *entry;
    const EntryFields *fields;
    Object *queue, *buffer;
    cl_bool blocks;
    LIST(cl_event) wait_list;
    bool needs_event;
    cl_event event;
    void *memory; /* The driver uses this until the command ends. */
} Command;

/* These are the last three arguments of each call. */
#define EVENTS(command)                                                                            \
    (cl_uint)(command)->wait_list.count, (command)->wait_list.items,                               \
        (command)->needs_event ? &(command)->event : NULL

Transfer *transfer_of(BackEnd *cl, EntryNumber entry)
{
    for (size_t i = cl->transfers.count; i--;)
        if (cl->transfers.items[i].entry == entry)
            return &cl->transfers.items[i];
    return NULL;
}

void transfer_remove(BackEnd *cl, Transfer *transfer)
{
    *transfer = cl->transfers.items[--cl->transfers.count];
}

static bool is_inside(const Command *command)
{
    uint64_t size = command->buffer->size;
    return command->fields->offset <= size &&
           command->fields->size <= size - command->fields->offset;
}

static cl_int enqueue_write(BackEnd *cl, Command *command)
{
    if (!play_unpack(cl->play, command->entry->data, &command->memory))
        return STOPPED;
    command->needs_event = true;
    return CALL(cl, clEnqueueWriteBuffer, command->queue->handle, command->buffer->handle,
                command->blocks, command->fields->offset, command->entry->data.size,
                command->memory, EVENTS(command));
}

static cl_int enqueue_read(BackEnd *cl, Command *command)
{
    const EntryFields *fields = command->fields;
    command->memory = fields->size < INT64_MAX ? malloc(fields->size + 1) : NULL;
    if (!command->memory && !is_inside(command))
        return cl->last_call = "clEnqueueReadBuffer", CL_INVALID_VALUE;
    if (!command->memory && !play_allocate(cl->play, fields->size, &command->memory))
        return STOPPED;
    if (is_inside(command))
        memset(command->memory, UNREAD_BYTE, fields->size);
    command->needs_event |= !command->blocks || command->entry->status;
    cl_int status =
        CALL(cl, clEnqueueReadBuffer, command->queue->handle, command->buffer->handle,
             command->blocks, fields->offset, fields->size, command->memory, EVENTS(command));
    if (!status && !command->entry->status) {
        *LIST_ADD(cl->play->arena, &cl->transfers) = (Transfer){
            command->entry->number, fields->object, false, command->memory, fields->size};
        command->memory = NULL;
    }
    return status;
}

static cl_int enqueue_fill(BackEnd *cl, Command *command)
{
    if (need_version_1_2(cl, command->queue->context, "clEnqueueFillBuffer") ||
        !play_unpack(cl->play, command->entry->data, &command->memory))
        return STOPPED;
    command->needs_event = true;
    return CALL(cl, clEnqueueFillBuffer, command->queue->handle, command->buffer->handle,
                command->memory, command->entry->data.size, command->fields->offset,
                command->fields->size, EVENTS(command));
}

static cl_int enqueue_copy(BackEnd *cl, Command *command)
{
    const EntryFields *fields = command->fields;
    Object *source;
    cl_int status = buffer_get(cl, fields->other, &source);
    return status ? status
                  : CALL(cl, clEnqueueCopyBuffer, command->queue->handle, source->handle,
                         command->buffer->handle, fields->other_offset, fields->offset,
                         fields->size, EVENTS(command));
}

static cl_int enqueue_map(BackEnd *cl, Command *command)
{
    const EntryFields *fields = command->fields;
    cl_map_flags flags = (fields->flags & FLAG_READS ? CL_MAP_READ : 0) |
                         (fields->flags & FLAG_WRITES ? CL_MAP_WRITE : 0);
    cl_int status;
    command->needs_event |= !command->blocks;
    void *memory =
        CALL(cl, clEnqueueMapBuffer, command->queue->handle, command->buffer->handle,
             command->blocks, flags, fields->offset, fields->size, EVENTS(command), &status);
    if (status)
        return status;
    if (command->entry->status)
        return CALL(cl, clEnqueueUnmapMemObject, command->queue->handle, command->buffer->handle,
                    memory, 0, NULL, NULL);
    if (!memory)
        return CL_MAP_FAILURE;
    if (!is_inside(command))
        return STOP(cl, PLAY_CANNOT, "the app mapped a range that lies outside its buffer");
    *LIST_ADD(cl->play->arena, &cl->transfers) =
        (Transfer){command->entry->number, fields->object, true, memory, fields->size};
    return CL_SUCCESS;
}

/* It stands in for a command that has nothing to do here, so that others can still wait for it. */
static cl_int enqueue_marker(BackEnd *cl, Command *command)
{
    if (command->queue->context->device.is_before_1_2)
        return finish_all(cl);
    return command->fields->type == ENTRY_BARRIER
               ? CALL(cl, clEnqueueBarrierWithWaitList, command->queue->handle, EVENTS(command))
               : CALL(cl, clEnqueueMarkerWithWaitList, command->queue->handle, EVENTS(command));
}

static cl_int enqueue_unmap(BackEnd *cl, Command *command)
{
    const Entry *entry = command->entry;
    Transfer *map = transfer_of(cl, command->fields->refers_to);
    /* The app's pointer is not in the recording, so an unmap that failed cannot be repeated. */
    if (entry->status)
        return entry->status;
    if (!map || !map->is_map || map->buffer != command->buffer->id) {
        command->blocks = CL_FALSE;
        return entry->data.size ? enqueue_write(cl, command) : enqueue_marker(cl, command);
    }
    if (entry->data.size && entry->data.size != map->size)
        return STOP(cl, PLAY_CANNOT, "the data of an unmap has another size than its map");
    void *memory = map->memory;
    transfer_remove(cl, map);
    if (!play_unpack_into(cl->play, entry->data, memory))
        return STOPPED;
    return CALL(cl, clEnqueueUnmapMemObject, command->queue->handle, command->buffer->handle,
                memory, EVENTS(command));
}

static cl_int enqueue_launch(BackEnd *cl, Command *command)
{
    const WorkRange *range = &command->fields->range;
    Object *kernel;
    bool may_be_slow;
    cl_int status = prepare_launch(cl, command->entry, &kernel, &may_be_slow);
    if (status)
        return status;
    if (range->dimensions > 3)
        return cl->last_call = "clEnqueueNDRangeKernel", CL_INVALID_WORK_DIMENSION;
    command->needs_event |= may_be_slow;
    size_t offset[3], global[3], local[3], any_offset = 0, any_local = 0;
    for (size_t i = 0; i < 3; i++) {
        any_offset |= offset[i] = range->offset[i];
        global[i] = range->global[i];
        any_local |= local[i] = range->local[i];
    }
    /* OpenCL before 2.1 refuses a launch without work-items, and later versions do nothing. */
    for (size_t i = 0; i < range->dimensions; i++)
        if (!global[i] && !command->entry->status && kernel->context->device.is_other_model)
            return enqueue_marker(cl, command);
    if (leaves_groups_to_driver(cl, kernel, command->entry))
        any_local = 0;
    status = CALL(cl, clEnqueueNDRangeKernel, command->queue->handle, kernel->handle,
                  (cl_uint)range->dimensions, any_offset ? offset : NULL, global,
                  any_local ? local : NULL, EVENTS(command));
    uint64_t items = !status && any_local;
    for (size_t i = 0; i < range->dimensions; i++)
        items *= local[i];
    if (items > kernel->accepted_group_items)
        kernel->accepted_group_items = items;
    return status;
}

static const struct {
    cl_int (*enqueue)(BackEnd *cl, Command *command);
    bool has_buffer;
} command_types[] = {
    [ENTRY_WRITE] = {enqueue_write, true},     [ENTRY_READ] = {enqueue_read, true},
    [ENTRY_FILL] = {enqueue_fill, true},       [ENTRY_COPY] = {enqueue_copy, true},
    [ENTRY_MAP] = {enqueue_map, true},         [ENTRY_UNMAP] = {enqueue_unmap, true},
    [ENTRY_LAUNCH] = {enqueue_launch, false},  [ENTRY_MARKER] = {enqueue_marker, false},
    [ENTRY_BARRIER] = {enqueue_marker, false},
};

/* A blocking call would show no progress while the queue before it drains, and the data of an unmap
 * needs the mapped memory. */
static cl_int wait_before(BackEnd *cl, const Command *command)
{
    const EntryFields *fields = command->fields;
    if (fields->type == ENTRY_UNMAP && command->entry->data.size)
        return wait_for_command(cl, fields->refers_to);
    return command->blocks && !command->queue->is_out_of_order ? wait_for_events(cl, command->queue)
                                                               : CL_SUCCESS;
}

cl_int enqueue_command(BackEnd *cl, const Entry *entry)
{
    SCOPED_ARENA(scratch);
    Command command = {.entry = entry,
                       .fields = &entry->fields,
                       .blocks = (entry->fields.flags & FLAG_BLOCKING) != 0};
    cl_int status = object_get(cl, entry->fields.parent, ENTRY_QUEUE, &command.queue);
    if (!status && command_types[entry->fields.type].has_buffer) {
        if (entry->status && !object_find(cl, entry->fields.object, ENTRY_BUFFER))
            return entry->status;
        status = buffer_get(cl, entry->fields.object, &command.buffer);
    }
    if (status || (status = wait_before(cl, &command)))
        return status;
    if (command.buffer)
        command.buffer->is_touched = true;
    /* A command that is no longer pending has ended, so nothing needs to wait for it. */
    for (size_t i = 0; cl->play->keeps_order && i < entry->list_count; i++)
        if (pending_of(cl, entry->list[i]))
            *LIST_ADD(&scratch, &command.wait_list) = pending_of(cl, entry->list[i])->event;
    command.needs_event = wants_event(cl, command.queue, entry);
    status = command_types[entry->fields.type].enqueue(cl, &command);
    if (status)
        free(command.memory);
    else
        add_pending(cl, command.queue, entry, command.event, command.memory);
    return status;
}
