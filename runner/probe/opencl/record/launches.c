/* Records launches, and the commands that only order others. */
#include "probe/opencl/record/commands.h"

static void use_arguments(RecordedCommand *command, const Object *kernel)
{
    for (cl_uint i = 0; i < kernel->kernel.count; i++) {
        Object *buffer = kernel->kernel.arguments[i].buffer;
        if (!buffer)
            continue;
        if (session.is_in_window && !buffer->id)
            note_unsupported("a launch with a buffer that was released before the window");
        use_buffer(
            command, buffer,
            (BufferUse){.reads = true, .writes = !(buffer->buffer.flags & CL_MEM_READ_ONLY)});
    }
}

static void begin_launch(RecordedCommand *command, cl_kernel handle)
{
    SCOPED_LOCK(is_locked);
    const Object *kernel =
        is_locked && command_open(command) ? object_of(handle, OBJECT_KERNEL) : 0;
    if (!kernel)
        return;
    use_arguments(command, kernel);
    command->entry.fields.object = kernel->id;
    command_send(command);
}

/* A range that the driver must refuse is sent as it is, as far as it fits. */
static cl_int run_range(Queue queue, cl_kernel kernel, cl_uint dimensions, Sizes offset,
                        Sizes global, Sizes local, EVENTS)
{
    RecordedCommand command = COMMAND(clEnqueueNDRangeKernel, ENTRY_LAUNCH);
    WorkRange *range = &command.entry.fields.range;
    range->dimensions = dimensions;
    for (cl_uint i = 0; dimensions <= 3 && i < dimensions; i++) {
        range->offset[i] = offset ? offset[i] : 0;
        range->global[i] = global ? global[i] : 0;
        range->local[i] = local ? local[i] : 0;
    }
    begin_launch(&command, kernel);
    return command_returned(&command,
                            onward.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global,
                                                          local, count, earlier, event));
}

static cl_int run_task(Queue queue, cl_kernel kernel, EVENTS)
{
    RecordedCommand command = COMMAND(clEnqueueTask, ENTRY_LAUNCH);
    command.entry.fields.range = (WorkRange){.dimensions = 1, .global = {1}, .local = {1}};
    begin_launch(&command, kernel);
    return command_returned(&command, onward.clEnqueueTask(queue, kernel, count, earlier, event));
}

static void begin_ordering(RecordedCommand *command, bool follows_all)
{
    SCOPED_LOCK(is_locked);
    command->is_barrier = command->entry.fields.type == ENTRY_BARRIER;
    command->pending.follows_all = follows_all;
    if (is_locked && command_open(command))
        command_send(command);
}

static cl_int mark_after(Queue queue, EVENTS)
{
    RecordedCommand command = COMMAND(clEnqueueMarkerWithWaitList, ENTRY_MARKER);
    begin_ordering(&command, !count);
    return command_returned(&command,
                            onward.clEnqueueMarkerWithWaitList(queue, count, earlier, event));
}

static cl_int bar_after(Queue queue, EVENTS)
{
    RecordedCommand command = COMMAND(clEnqueueBarrierWithWaitList, ENTRY_BARRIER);
    begin_ordering(&command, !count);
    return command_returned(&command,
                            onward.clEnqueueBarrierWithWaitList(queue, count, earlier, event));
}

static cl_int mark(Queue queue, cl_event *event)
{
    RecordedCommand command = {"clEnqueueMarker", queue, .event = event,
                               .entry.fields.type = ENTRY_MARKER};
    begin_ordering(&command, true);
    return command_returned(&command, onward.clEnqueueMarker(queue, event));
}

static cl_int bar(Queue queue)
{
    RecordedCommand command = {"clEnqueueBarrier", queue, .entry.fields.type = ENTRY_BARRIER};
    begin_ordering(&command, true);
    return command_returned(&command, onward.clEnqueueBarrier(queue));
}

static cl_int bar_until(Queue queue, cl_uint count, Events earlier)
{
    RecordedCommand command = {"clEnqueueWaitForEvents", queue, count, earlier,
                               .entry.fields.type = ENTRY_BARRIER};
    begin_ordering(&command, false);
    return command_returned(&command, onward.clEnqueueWaitForEvents(queue, count, earlier));
}

/* Moving a buffer changes no result, so only the command's place in the order is kept. */
static cl_int migrate(Queue queue, cl_uint buffer_count, const cl_mem *buffers,
                      cl_mem_migration_flags flags, EVENTS)
{
    RecordedCommand command = COMMAND(clEnqueueMigrateMemObjects, ENTRY_MARKER);
    begin_ordering(&command, false);
    return command_returned(&command,
                            onward.clEnqueueMigrateMemObjects(queue, buffer_count, buffers, flags,
                                                              count, earlier, event));
}

void record_launches(cl_icd_dispatch *table)
{
    REPLACE(table, clEnqueueNDRangeKernel, run_range);
    REPLACE(table, clEnqueueTask, run_task);
    REPLACE(table, clEnqueueMarkerWithWaitList, mark_after);
    REPLACE(table, clEnqueueBarrierWithWaitList, bar_after);
    REPLACE(table, clEnqueueMarker, mark);
    REPLACE(table, clEnqueueBarrier, bar);
    REPLACE(table, clEnqueueWaitForEvents, bar_until);
    REPLACE(table, clEnqueueMigrateMemObjects, migrate);
}
