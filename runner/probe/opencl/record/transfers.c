/* Records reads, writes, fills, copies and maps. */
#include "probe/opencl/record/commands.h"

#include <stdlib.h>

enum {
    LARGEST_PATTERN = 128,
    /* Host memory up to this size is read without a system call. */
    LARGEST_TRUSTED = 64 << 10,
    /* A refused write that is so much larger than its buffer is not worth its data. */
    LARGEST_EXCESS = 64 << 20
};

#define BLOCKING(blocking) (blocking ? FLAG_BLOCKING : 0)

static bool is_inside(const Object *buffer, const EntryFields *fields)
{
    return fields->offset <= buffer->buffer.size &&
           fields->size <= buffer->buffer.size - fields->offset;
}

static bool covers(const Object *buffer, const EntryFields *fields)
{
    return !fields->offset && fields->size == buffer->buffer.size;
}

static Object *open_on_buffer(RecordedCommand *command, cl_mem handle)
{
    Object *buffer = command_open(command) ? command_buffer(command, handle) : NULL;
    if (buffer)
        command->entry.fields.object = buffer->id;
    return buffer;
}

static void use_as_target(RecordedCommand *command, Object *buffer)
{
    bool is_whole = covers(buffer, &command->entry.fields);
    use_buffer(command, buffer, (BufferUse){.writes = true, .overwrites_all = is_whole});
}

static void begin_read(RecordedCommand *command, cl_mem handle, const void *host)
{
    SCOPED_LOCK(is_locked);
    Object *buffer = is_locked && host ? open_on_buffer(command, handle) : NULL;
    if (!buffer)
        return;
    const EntryFields *fields = &command->entry.fields;
    use_buffer(command, buffer, (BufferUse){.reads = true});
    if (is_inside(buffer, fields)) {
        driver_takes_memory(host, fields->size);
        command->pending.target = host;
        command->pending.target_size = fields->size;
        command->pending.is_safe = fields->flags & FLAG_BLOCKING;
    }
    command_send(command);
}

static cl_int read_buffer(Queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                          void *host, EVENTS)
{
    RecordedCommand command = COMMAND(clEnqueueReadBuffer, ENTRY_READ, .flags = BLOCKING(blocking),
                                      .offset = offset, .size = size);
    begin_read(&command, buffer, host);
    return command_returned(&command,
                            onward.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host,
                                                       count, earlier, event));
}

static void set_data(Outgoing *entry, const void *host, size_t size)
{
    entry->data = host;
    entry->data_size = size;
    entry->read = size > LARGEST_TRUSTED ? read_app_memory : NULL;
}

static void begin_write(RecordedCommand *command, cl_mem handle, const void *host)
{
    SCOPED_LOCK(is_locked);
    Object *buffer = is_locked && host ? open_on_buffer(command, handle) : NULL;
    const EntryFields *fields = &command->entry.fields;
    if (!buffer || fields->size > buffer->buffer.size + LARGEST_EXCESS)
        return;
    bool is_valid = is_inside(buffer, fields), blocks = fields->flags & FLAG_BLOCKING;
    if (is_valid && is_awaited(host, fields->size))
        wait_for_predecessors(command);
    use_as_target(command, buffer);
    if (blocks)
        prepare_blocking_write(command);
    set_data(&command->entry, host, fields->size);
    if (!is_valid)
        command->entry.read = read_zeros;
    command_send(command);
    if (command->pending.number && is_valid && !blocks && !is_awaited(host, fields->size) &&
        !is_memory_of_a_buffer(host, fields->size)) {
        command->pending.source = snapshot_take(host, fields->size, true);
        command->pending.buffer = buffer->id;
        command->pending.offset = fields->offset;
    }
}

static cl_int write_buffer(Queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                           const void *host, EVENTS)
{
    RecordedCommand command = COMMAND(clEnqueueWriteBuffer, ENTRY_WRITE,
                                      .flags = BLOCKING(blocking), .offset = offset, .size = size);
    begin_write(&command, buffer, host);
    cl_int status = onward.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, count,
                                                earlier, event_for_driver(&command));
    check_early_return(&command, status);
    return command_returned(&command, status);
}

static void begin_fill(RecordedCommand *command, cl_mem handle, const void *pattern, size_t size)
{
    SCOPED_LOCK(is_locked);
    bool is_pattern = pattern && size && size <= LARGEST_PATTERN;
    Object *buffer = is_locked && is_pattern ? open_on_buffer(command, handle) : NULL;
    if (!buffer)
        return;
    use_as_target(command, buffer);
    set_data(&command->entry, pattern, size);
    command_send(command);
}

static cl_int fill_buffer(Queue queue, cl_mem buffer, const void *pattern, size_t pattern_size,
                          size_t offset, size_t size, EVENTS)
{
    RecordedCommand command =
        COMMAND(clEnqueueFillBuffer, ENTRY_FILL, .offset = offset, .size = size);
    begin_fill(&command, buffer, pattern, pattern_size);
    return command_returned(&command,
                            onward.clEnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset,
                                                       size, count, earlier, event));
}

static void begin_copy(RecordedCommand *command, cl_mem from, cl_mem to)
{
    SCOPED_LOCK(is_locked);
    Object *target = is_locked ? open_on_buffer(command, to) : NULL;
    Object *source = target ? command_buffer(command, from) : NULL;
    if (!source)
        return;
    use_buffer(command, source, (BufferUse){.reads = true});
    use_as_target(command, target);
    command->entry.fields.other = source->id;
    command_send(command);
}

static cl_int copy_buffer(Queue queue, cl_mem from, cl_mem to, size_t from_offset, size_t to_offset,
                          size_t size, EVENTS)
{
    RecordedCommand command = COMMAND(clEnqueueCopyBuffer, ENTRY_COPY, .offset = to_offset,
                                      .other_offset = from_offset, .size = size);
    begin_copy(&command, from, to);
    return command_returned(&command,
                            onward.clEnqueueCopyBuffer(queue, from, to, from_offset, to_offset,
                                                       size, count, earlier, event));
}

static void begin_map(RecordedCommand *command, cl_mem handle)
{
    SCOPED_LOCK(is_locked);
    Object *buffer = is_locked ? open_on_buffer(command, handle) : NULL;
    if (!buffer)
        return;
    const EntryFields *fields = &command->entry.fields;
    bool reads = fields->flags & FLAG_READS;
    /* On a card, a map of a new buffer need not show the leftovers that a read of it gave. */
    command->pending.is_unread = !reads || buffer->buffer.is_untouched;
    use_buffer(command, buffer,
               (BufferUse){.reads = reads, .overwrites_all = !reads && covers(buffer, fields)});
    command_send(command);
}

static void note_mapping(RecordedCommand *command, BufferPart *buffer, void *address)
{
    const EntryFields *fields = &command->entry.fields;
    Mapping *mapping = malloc(sizeof *mapping);
    if (!mapping)
        return;
    *mapping = (Mapping){buffer->mappings,
                         address,
                         fields->offset,
                         fields->size,
                         fields->flags & FLAG_WRITES,
                         command->pending.number,
                         buffer->uses};
    buffer->mappings = mapping;
    command->pending.target = address;
    command->pending.target_size = fields->size;
    command->pending.is_safe = fields->flags & FLAG_BLOCKING;
}

/* Drivers take a map without flags as one for reading and writing. */
static void *map_buffer(Queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                        size_t offset, size_t size, EVENTS, cl_int *status)
{
    NEEDS_STATUS(status);
    uint64_t reads = !flags || flags & CL_MAP_READ ? FLAG_READS : 0;
    uint64_t writes = flags != CL_MAP_READ ? FLAG_WRITES : 0;
    RecordedCommand command =
        COMMAND(clEnqueueMapBuffer, ENTRY_MAP, .flags = BLOCKING(blocking) | reads | writes,
                .offset = offset, .size = size);
    begin_map(&command, buffer);
    void *address = onward.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, count,
                                              earlier, event, status);
    SCOPED_LOCK(is_locked);
    if (is_locked && address && command.is_covered)
        note_mapping(&command, &command.buffers[0]->buffer, address);
    if (is_locked)
        command_close(&command, *status);
    return address;
}

static Mapping *take_mapping(BufferPart *buffer, const void *address)
{
    Mapping **place = &buffer->mappings;
    while (*place && (*place)->address != address)
        place = &(*place)->next;
    Mapping *mapping = *place;
    if (mapping)
        *place = mapping->next;
    return mapping;
}

/* The end of a map from before the window is a write, or else only a place in the order. */
static void describe_unmap(Outgoing *entry, const Mapping *mapping)
{
    if (!mapping->entry && !mapping->writes) {
        entry->fields = (EntryFields){.type = ENTRY_MARKER};
        return;
    }
    entry->fields.type = mapping->entry ? ENTRY_UNMAP : ENTRY_WRITE;
    entry->fields.refers_to = mapping->entry;
    entry->fields.offset = mapping->offset;
    entry->fields.size = mapping->size;
    if (mapping->writes)
        set_data(entry, mapping->address, mapping->size);
}

static Mapping *begin_unmap(RecordedCommand *command, cl_mem handle, const void *address)
{
    SCOPED_LOCK(is_locked);
    Object *buffer = is_locked ? open_on_buffer(command, handle) : NULL;
    Mapping *mapping = buffer ? take_mapping(&buffer->buffer, address) : NULL;
    if (!mapping)
        return NULL;
    /* An app that has not waited for its map has written nothing, and the data is yet to come. */
    if (mapping->writes && is_awaited(address, mapping->size))
        wait_for_predecessors(command);
    bool is_filled = !is_awaited(address, mapping->size);
    driver_takes_memory(address, mapping->size);
    describe_unmap(&command->entry, mapping);
    command_send(command);
    if (command->pending.number && is_filled && mapping->writes &&
        mapping->uses_then == buffer->buffer.uses)
        watch_host_memory(buffer, mapping->offset, mapping->size);
    return mapping;
}

static cl_int unmap_buffer(Queue queue, cl_mem buffer, void *address, EVENTS)
{
    RecordedCommand command = COMMAND(clEnqueueUnmapMemObject, ENTRY_UNMAP);
    Mapping *mapping = begin_unmap(&command, buffer, address);
    cl_int status = onward.clEnqueueUnmapMemObject(queue, buffer, address, count, earlier, event);
    SCOPED_LOCK(is_locked);
    if (is_locked && mapping && status != CL_SUCCESS) {
        BufferPart *part = &command.buffers[0]->buffer;
        snapshot_drop(&part->snapshot);
        mapping->next = part->mappings;
        part->mappings = mapping;
    } else {
        free(mapping);
    }
    if (is_locked)
        command_close(&command, status);
    return status;
}

void record_transfers(cl_icd_dispatch *table)
{
    REPLACE(table, clEnqueueReadBuffer, read_buffer);
    REPLACE(table, clEnqueueWriteBuffer, write_buffer);
    REPLACE(table, clEnqueueFillBuffer, fill_buffer);
    REPLACE(table, clEnqueueCopyBuffer, copy_buffer);
    REPLACE(table, clEnqueueMapBuffer, map_buffer);
    REPLACE(table, clEnqueueUnmapMemObject, unmap_buffer);
}
