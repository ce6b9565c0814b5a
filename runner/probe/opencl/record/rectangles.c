/* Records a rectangular transfer as one plain transfer for each row. */
#include "probe/opencl/record/commands.h"

enum { MOST_ROWS = 1 << 20, MOST_PENDING_ROWS = 4096 };

typedef struct {
    Sizes origin;
    size_t row_pitch, slice_pitch;
} Layout;

/* `first` is the layout of the entries' `object`, and `second` that of the host or the source. */
typedef struct {
    Sizes region;
    Layout first, second;
    cl_mem buffer, source;
    const char *host;
} Rectangle;

static size_t offset_of_row(Layout layout, Sizes region, size_t row)
{
    size_t row_pitch = layout.row_pitch ? layout.row_pitch : region[0];
    size_t slice_pitch = layout.slice_pitch ? layout.slice_pitch : region[1] * row_pitch;
    return layout.origin[0] + (layout.origin[1] + row % region[1]) * row_pitch +
           (layout.origin[2] + row / region[1]) * slice_pitch;
}

static size_t count_rows(const Rectangle *shape)
{
    Sizes region = shape->region;
    bool is_given = region && shape->first.origin && shape->second.origin;
    return is_given && region[1] <= MOST_ROWS && region[2] <= MOST_ROWS ? region[1] * region[2] : 0;
}

static void prepare_host(RecordedCommand *command, const Rectangle *shape, size_t rows)
{
    size_t start = offset_of_row(shape->second, shape->region, 0);
    size_t size = offset_of_row(shape->second, shape->region, rows - 1) + shape->region[0] - start;
    if (command->entry.fields.type == ENTRY_READ)
        driver_takes_memory(shape->host + start, size);
    else if (is_awaited(shape->host + start, size))
        wait_for_predecessors(command);
}

static void begin_rectangle(RecordedCommand *command, const Rectangle *shape)
{
    SCOPED_LOCK(is_locked);
    size_t rows = count_rows(shape);
    EntryFields *fields = &command->entry.fields;
    bool is_read = fields->type == ENTRY_READ;
    if (!is_locked || !rows || !command_open(command))
        return;
    if (rows > (is_read && !fields->flags ? MOST_PENDING_ROWS : MOST_ROWS)) {
        note_unsupported("a rectangular transfer with too many rows");
        return;
    }
    Object *buffer = command_buffer(command, shape->buffer);
    Object *source = buffer && shape->source ? command_buffer(command, shape->source) : NULL;
    if (!buffer || (!source && !shape->host))
        return;
    if (source)
        use_buffer(command, source, (BufferUse){.reads = true});
    else
        prepare_host(command, shape, rows);
    use_buffer(command, buffer, (BufferUse){.reads = is_read, .writes = !is_read});
    fields->object = buffer->id;
    fields->other = source ? source->id : 0;
    fields->size = shape->region[0];
    command->is_covered = true;
    if (fields->type == ENTRY_WRITE && fields->flags)
        prepare_blocking_write(command);
}

static void send_row(RecordedCommand *command, const Rectangle *shape, size_t row)
{
    Outgoing *entry = &command->entry;
    size_t second = offset_of_row(shape->second, shape->region, row);
    entry->fields.offset = offset_of_row(shape->first, shape->region, row);
    if (entry->fields.type == ENTRY_COPY)
        entry->fields.other_offset = second;
    if (entry->fields.type == ENTRY_WRITE) {
        entry->data = shape->host + second;
        entry->data_size = entry->fields.size;
    }
    command_send(command);
    if (entry->fields.type != ENTRY_READ || !command->pending.number)
        return;
    bool blocks = entry->fields.flags & FLAG_BLOCKING;
    add_pending_command((Pending){.number = command->pending.number,
                                  .queue = command->pending.queue,
                                  .has_ended = blocks,
                                  .target = shape->host + second,
                                  .target_size = entry->fields.size,
                                  .is_safe = blocks});
    if (blocks)
        settle_ended();
}

/* The rows are sent once the driver has found the shape valid, which is still within the thread's
 * turn. A marker after them stands for the whole command. */
static cl_int end_rectangle(RecordedCommand *command, const Rectangle *shape, cl_int status)
{
    check_early_return(command, status);
    SCOPED_LOCK(is_locked);
    if (!is_locked)
        return status;
    if (status == CL_SUCCESS && command->is_covered && command->entry.fields.object) {
        uint64_t flags = command->entry.fields.flags;
        for (size_t row = 0; row < count_rows(shape); row++) {
            send_row(command, shape, row);
            if (!row)
                command->pending.first_part = command->pending.number;
        }
        command->entry = (Outgoing){.fields.type = ENTRY_MARKER};
        WaitList waits = command->pending.waits;
        command->pending.waits.count = 0;
        command_send(command);
        command->pending.waits = waits;
        command->entry.fields.flags = flags;
    }
    command_close(command, status);
    return status;
}

#define TRANSFER(verb, Verb, TYPE, Host)                                                           \
    static cl_int verb##_rectangle(Queue queue, cl_mem buffer, cl_bool blocking, Sizes origin,     \
                                   Sizes host_origin, Sizes region, size_t row, size_t slice,      \
                                   size_t host_row, size_t host_slice, Host host, EVENTS)          \
    {                                                                                              \
        RecordedCommand command =                                                                  \
            COMMAND(clEnqueue##Verb##BufferRect, TYPE, .flags = blocking ? FLAG_BLOCKING : 0);     \
        Rectangle shape = {region,                                                                 \
                           {origin, row, slice},                                                   \
                           {host_origin, host_row, host_slice},                                    \
                           buffer,                                                                 \
                           NULL,                                                                   \
                           host};                                                                  \
        begin_rectangle(&command, &shape);                                                         \
        return end_rectangle(                                                                      \
            &command, &shape,                                                                      \
            onward.clEnqueue##Verb##BufferRect(queue, buffer, blocking, origin, host_origin,       \
                                               region, row, slice, host_row, host_slice, host,     \
                                               count, earlier, event_for_driver(&command)));       \
    }

TRANSFER(read, Read, ENTRY_READ, void *)
TRANSFER(write, Write, ENTRY_WRITE, const void *)

static cl_int copy_rectangle(Queue queue, cl_mem from, cl_mem to, Sizes from_origin,
                             Sizes to_origin, Sizes region, size_t from_row, size_t from_slice,
                             size_t to_row, size_t to_slice, EVENTS)
{
    RecordedCommand command = COMMAND(clEnqueueCopyBufferRect, ENTRY_COPY);
    Rectangle shape = {
        region, {to_origin, to_row, to_slice}, {from_origin, from_row, from_slice}, to, from, NULL};
    begin_rectangle(&command, &shape);
    return end_rectangle(&command, &shape,
                         onward.clEnqueueCopyBufferRect(queue, from, to, from_origin, to_origin,
                                                        region, from_row, from_slice, to_row,
                                                        to_slice, count, earlier, event));
}

void record_rectangles(cl_icd_dispatch *table)
{
    REPLACE(table, clEnqueueReadBufferRect, read_rectangle);
    REPLACE(table, clEnqueueWriteBufferRect, write_rectangle);
    REPLACE(table, clEnqueueCopyBufferRect, copy_rectangle);
}
