/* Records buffers and what they hold at first, and watches the host memory of those that use it. */
#include "probe/opencl/record/commands.h"

#include <stdlib.h>

/* Such a buffer is copied after each wait and compared before the next launch. */
enum { LARGEST_WATCHED_AGAIN = 256 << 10 };

static Object *host_buffers;

static Object *begin_buffer(cl_context handle, cl_mem_flags flags, size_t size)
{
    SCOPED_LOCK(is_locked);
    Object *context = is_locked ? object_of(handle, OBJECT_CONTEXT) : NULL;
    Object *buffer = context ? object_new(OBJECT_BUFFER, context) : NULL;
    if (!buffer)
        return NULL;
    buffer->buffer.size = size;
    buffer->buffer.flags = flags;
    buffer->buffer.is_untouched = !(flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_USE_HOST_PTR));
    define(buffer, (Outgoing){.fields = {ENTRY_BUFFER, .flags = flags, .size = size}}, (Parts){0});
    return buffer;
}

static void take_first_contents(Object *buffer, const void *host)
{
    BufferPart *part = &buffer->buffer;
    if (part->flags & CL_MEM_USE_HOST_PTR) {
        part->host = host;
        part->next_with_host = host_buffers;
        host_buffers = buffer;
    }
    if (!session.is_in_window)
        return;
    if (send_entry(&(Outgoing){.fields = {ENTRY_CONTENTS, .object = buffer->id},
                               .data = host,
                               .data_size = part->size,
                               .read = read_app_memory}))
        watch_host_memory(buffer, 0, part->size);
    else
        note_unsupported("a buffer whose host memory cannot be read");
}

static cl_mem end_buffer(Object *buffer, cl_mem handle, const void *host, const cl_int *status)
{
    SCOPED_LOCK(is_locked);
    if (!is_locked)
        return handle;
    bool has_contents = buffer && handle && *status == CL_SUCCESS && !buffer->buffer.is_untouched;
    object_made(buffer, handle, *status, "clCreateBuffer");
    if (has_contents)
        take_first_contents(buffer, host);
    return handle;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    NEEDS_STATUS(status);
    Object *buffer = begin_buffer(context, flags, size);
    return end_buffer(buffer, onward.clCreateBuffer(context, flags, size, host, status), host,
                      status);
}

static cl_mem create_with_properties(cl_context context, const cl_mem_properties *properties,
                                     cl_mem_flags flags, size_t size, void *host, cl_int *status)
{
    NEEDS_STATUS(status);
    if (properties && *properties) {
        SCOPED_LOCK(is_locked);
        if (is_locked)
            note_unsupported("buffers with properties (clCreateBufferWithProperties)");
    }
    Object *buffer = begin_buffer(context, flags, size);
    return end_buffer(
        buffer, onward.clCreateBufferWithProperties(context, properties, flags, size, host, status),
        host, status);
}

void buffer_clear(Object *buffer)
{
    for (Mapping *mapping; (mapping = buffer->buffer.mappings); free(mapping))
        buffer->buffer.mappings = mapping->next;
    snapshot_drop(&buffer->buffer.snapshot);
    for (Object **place = &host_buffers; buffer->buffer.host && *place;
         place = &(*place)->buffer.next_with_host)
        if (*place == buffer) {
            *place = buffer->buffer.next_with_host;
            return;
        }
}

void forget_host_buffers(void)
{
    host_buffers = NULL;
}

bool is_memory_of_a_buffer(const void *address, size_t size)
{
    for (const Object *buffer = host_buffers; buffer; buffer = buffer->buffer.next_with_host)
        if (buffer->app_references &&
            ranges_overlap(address, size, buffer->buffer.host, buffer->buffer.size))
            return true;
    return false;
}

/* Once a command has written to the buffer, the driver may change its host memory at any time. So
 * that is watched only until the next use. */
void watch_host_memory(Object *buffer, size_t offset, size_t size)
{
    snapshot_drop(&buffer->buffer.snapshot);
    if (buffer->buffer.host && !buffer->buffer.mappings)
        buffer->buffer.snapshot = snapshot_take(buffer->buffer.host + offset, size, false);
}

/* The driver has nothing to write back from a buffer that only the host has written. It is watched
 * only while no command runs, or a kernel's stray write would count as the app's. */
void watch_read_only_buffers(void)
{
    for (Object *buffer = host_buffers; buffer; buffer = buffer->buffer.next_with_host) {
        const BufferPart *part = &buffer->buffer;
        if (!buffer->id || !buffer->app_references || part->is_written || part->snapshot.copy ||
            part->mappings || part->size > LARGEST_WATCHED_AGAIN)
            continue;
        if (!have_all_commands_ended())
            return;
        watch_host_memory(buffer, 0, part->size);
    }
}

/* Drivers differ in whether they see such a change, so the recording gets what this one has. */
static void compare_host_memory(RecordedCommand *command, Object *buffer, BufferUse use)
{
    Snapshot *snapshot = &buffer->buffer.snapshot;
    size_t offset;
    if (!use.overwrites_all && !session.is_incomplete && buffer->app_references &&
        snapshot_find_change(snapshot, &offset)) {
        offset += (size_t)(snapshot->address - buffer->buffer.host);
        if (use.reads)
            send_entry(&(Outgoing){.fields = {ENTRY_HOST_CHANGE, buffer->id, .offset = offset}});
        if (buffer->buffer.uses && !is_in_callback())
            wait_for_predecessors(command);
        if (!send_contents(buffer, 0))
            note_unsupported("a buffer that could not be read after its host memory had changed");
    }
    snapshot_drop(snapshot);
}

void use_buffer(RecordedCommand *command, Object *buffer, BufferUse use)
{
    BufferPart *part = &buffer->buffer;
    if (part->snapshot.copy)
        compare_host_memory(command, buffer, use);
    if (part->host && use.writes) {
        part->is_written = true;
        driver_takes_memory(part->host, part->size);
    }
    part->uses++;
    if (!part->is_untouched)
        return;
    if (use.overwrites_all) {
        command->overwritten = buffer;
        return;
    }
    /* If the read fails, the driver has no memory for the buffer, and the command fails too. */
    if (session.is_in_window && buffer->id && buffer->app_references)
        send_contents(buffer, FLAG_UNINITIALISED);
    part->is_untouched = false;
}

void record_buffers(cl_icd_dispatch *table)
{
    REPLACE(table, clCreateBuffer, create_buffer);
    REPLACE(table, clCreateBufferWithProperties, create_with_properties);
}
