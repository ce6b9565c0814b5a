/* Records a rectangular transfer as one plain transfer for each row. */
#include "probe/opencl/record/commands.h"

#include <stdlib.h>

enum { MOST_ROWS = 1 << 20, MOST_PENDING_ROWS = 4096 };
#define LARGEST_HOST_BYTES ((size_t)1 << 40)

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
    EntryNumber *entries; /* These are the rows' numbers, if they were sent before the call. */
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

/* This is reckoned in floating point, where nothing overflows and any real size is exact. */
static bool fits(Layout layout, Sizes region, size_t size)
{
    double width = (double)region[0], height = (double)region[1];
    double row = layout.row_pitch ? (double)layout.row_pitch : width;
    double slice = layout.slice_pitch ? (double)layout.slice_pitch : height * row;
    double end = (double)layout.origin[0] + width + ((double)layout.origin[1] + height - 1) * row +
                 ((double)layout.origin[2] + (double)region[2] - 1) * slice;
    return region[0] && row >= width && slice >= height * row && end <= (double)size &&
           layout.slice_pitch % (layout.row_pitch ? layout.row_pitch : region[0]) == 0;
}

/* The rows of a shape that the driver refuses might be valid by themselves, and so change a play.
 * A copy within one buffer may overlap. Many reads at once would slow a player down. */
static bool can_be_sent_early(const Rectangle *shape, const Object *buffer, const Object *source,
                              bool is_read)
{
    return buffer->id && buffer != source && !(is_read && count_rows(shape) > MOST_PENDING_ROWS) &&
           fits(shape->first, shape->region, buffer->buffer.size) &&
           fits(shape->second, shape->region, source ? source->buffer.size : LARGEST_HOST_BYTES);
}

static EntryNumber send_row(RecordedCommand *command, const Rectangle *shape, size_t row)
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
    return command->pending.number;
}

static void begin_rectangle(RecordedCommand *command, Rectangle *shape)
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
    if (can_be_sent_early(shape, buffer, source, is_read))
        shape->entries = calloc(rows, sizeof *shape->entries);
    for (size_t row = 0; shape->entries && row < rows; row++)
        shape->entries[row] = send_row(command, shape, row);
}

static void await_row(const RecordedCommand *command, const Rectangle *shape, size_t row,
                      EntryNumber number)
{
    const EntryFields *fields = &command->entry.fields;
    bool blocks = fields->flags & FLAG_BLOCKING;
    add_pending_command(
        (Pending){.number = number,
                  .queue = command->pending.queue,
                  .has_ended = blocks,
                  .target = shape->host + offset_of_row(shape->second, shape->region, row),
                  .target_size = fields->size,
                  .is_safe = blocks});
    if (blocks)
        settle_ended();
}

/* Rows that had to wait for the driver to accept their shape are sent now, which is still within
 * the thread's turn. A marker after the rows stands for the whole command. */
static void rectangle_accepted(RecordedCommand *command, const Rectangle *shape)
{
    uint64_t flags = command->entry.fields.flags;
    for (size_t row = 0; row < count_rows(shape); row++) {
        EntryNumber number = shape->entries ? shape->entries[row] : send_row(command, shape, row);
        if (number && command->entry.fields.type == ENTRY_READ)
            await_row(command, shape, row, number);
        if (!row)
            command->pending.first_part = number;
    }
    command->entry = (Outgoing){.fields.type = ENTRY_MARKER};
    WaitList waits = command->pending.waits;
    command->pending.waits.count = 0;
    command_send(command);
    command->pending.waits = waits;
    command->entry.fields.flags = flags;
}

/* Closing the command notes the failure of the last row, or else that of the whole call. */
static void rectangle_refused(RecordedCommand *command, const Rectangle *shape, cl_int status)
{
    command->is_covered = false;
    for (size_t row = 0; shape->entries && row + 1 < count_rows(shape); row++)
        note_status(shape->entries[row], status, command->function);
}

static cl_int end_rectangle(RecordedCommand *command, const Rectangle *shape, cl_int status)
{
    check_early_return(command, status);
    SCOPED_LOCK(is_locked);
    if (is_locked && status != CL_SUCCESS)
        rectangle_refused(command, shape, status);
    else if (is_locked && command->is_covered && command->entry.fields.object)
        rectangle_accepted(command, shape);
    if (is_locked)
        command_close(command, status);
    free(shape->entries);
    return status;
}

#define TRANSFER(verb, Verb, TYPE, Host)                                                           \
    static cl_int verb##_rectangle(Queue queue, cl_mem buffer, cl_bool blocking, Sizes origin,     \
                                   Sizes host_origin, Sizes region, size_t row, size_t slice,      \
                                   size_t host_row, size_t host_slice, Host host, EVENTS)          \
    {                                                                                              \
        RecordedCommand command =                                                                  \
            COMMAND(clEnqueue##Verb##BufferRect, TYPE, .flags = blocking ? FLAG_BLOCKING : 0);     \
        Rectangle shape = {                                                                        \
            region, {origin, row, slice}, {host_origin, host_row, host_slice}, buffer, NULL, host, \
            NULL};                                                                                 \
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
        region, {to_origin, to_row, to_slice}, {from_origin, from_row, from_slice}, to, from, NULL,
        NULL};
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
