/* Records memsets, none of which waits. */
#include "probe/cuda_driver/record/commands.h"
#include "probe/cuda_driver/record/memory.h"

static void send_rows(Command *command, const CUDA_MEMSET_NODE_PARAMS *fill, Buffer *buffer,
                      uint64_t width, uint64_t rows)
{
    command->work.fills += rows;
    if (!use_buffer(buffer, rows == 1 && width == buffer->range.size)) {
        command_send_marker(command);
        return;
    }
    uint64_t offset = fill->dst - buffer->range.start;
    for (uint64_t row = 0; row < rows && session.is_in_window; row++, offset += fill->pitch)
        command_send(command, &(Outgoing){.fields = {ENTRY_FILL, buffer->id, .offset = offset,
                                                     .size = width},
                                          .data = &fill->value,
                                          .data_size = fill->elementSize});
}

void describe_fill(Command *command, void *subject)
{
    const CUDA_MEMSET_NODE_PARAMS *fill = subject;
    if (!fill->width || !fill->height)
        return;
    Buffer *buffer = buffer_at(fill->dst);
    uint64_t width, extent;
    if (!buffer || __builtin_mul_overflow(fill->width, fill->elementSize, &width) ||
        __builtin_mul_overflow(fill->pitch, fill->height - 1, &extent) ||
        __builtin_add_overflow(extent, width, &extent) ||
        !range_holds(&buffer->range, fill->dst, extent))
        leave_out(command, NULL);
    else if (fill->height == 1 || fill->pitch == width)
        send_rows(command, fill, buffer, extent, 1);
    else if (fill->height > MOST_ROWS)
        leave_out(command, TOO_MANY_ROWS);
    else
        send_rows(command, fill, buffer, width, fill->height);
}

static CUresult fill_row(DriverCall *call, unsigned element_size)
{
    const Word *words = call->words;
    CUDA_MEMSET_NODE_PARAMS fill = {words[0].number, 0, words[1].count, element_size,
                                    words[2].number, 1};
    return run_command(&(Command){.call = call}, describe_fill, &fill);
}

static CUresult fill_rows(DriverCall *call, unsigned element_size)
{
    const Word *words = call->words;
    CUDA_MEMSET_NODE_PARAMS fill = {words[0].number, words[1].number, words[2].count,
                                    element_size,    words[3].number, words[4].number};
    return run_command(&(Command){.call = call}, describe_fill, &fill);
}

#define FILLS(bits)                                                                                \
    CUresult fill_##bits(DriverCall *call)                                                         \
    {                                                                                              \
        return fill_row(call, (bits) / 8);                                                         \
    }                                                                                              \
    CUresult fill_rows_##bits(DriverCall *call)                                                    \
    {                                                                                              \
        return fill_rows(call, (bits) / 8);                                                        \
    }

FILLS(8)
FILLS(16)
FILLS(32)
