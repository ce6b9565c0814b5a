/* Counts the app's commands, adds waits to them, and fills its new buffers. */
#include "probe/cuda_driver/forcing/forcing.h"

/* A wait for all calls leaves out those that were chosen to be late, so that just they are. */
static bool adds_wait(const Work *command, ForceKind kind)
{
    CallRange range = shared->settings.forcing.calls[kind];
    bool is_for_all = range.first == 1 && range.last == UINT64_MAX;
    return command->forced.is_selected[kind] &&
           !(is_for_all && has_chosen_calls() && command->forced.is_selected[FORCE_LATE]);
}

/* Other blocking calls may return once they have taken the data. */
static bool promises_to_end(const Work *command)
{
    return command->is_blocking && (command->reads || (command->writes && command->is_pinned));
}

static void select_command(Work *command)
{
    bool *is_selected = command->forced.is_selected, blocks = command->is_blocking;
    uint64_t count =
        command->writes + command->reads + command->fills + command->copies + command->launches;
    shared->forced.launches += command->launches;
    is_selected[FORCE_BLOCKING_WRITES] =
        selects_calls(FORCE_BLOCKING_WRITES, command->writes) && !blocks;
    is_selected[FORCE_BLOCKING_READS] =
        selects_calls(FORCE_BLOCKING_READS, command->reads) && !blocks;
    is_selected[FORCE_SERIAL] = selects_calls(FORCE_SERIAL, count);
    is_selected[FORCE_LATE] = selects_calls(FORCE_LATE, count);
    is_selected[FORCE_FULL_WAITS] = promises_to_end(command) && selects_call(FORCE_FULL_WAITS);
}

void before_command(Work *command)
{
    select_command(command);
    if (command->forced.is_selected[FORCE_LATE] && !command->is_blocking)
        make_late(command);
    begin_check(command, hold_before_command(command->stream));
    begin_submission();
    if (command->is_blocking && command->forced.hold)
        release_hold();
}

static void add_wait(const Work *command)
{
    bool waits = false;
    for (ForceKind kind = FORCE_BLOCKING_WRITES; kind <= FORCE_SERIAL; kind++)
        waits |= adds_wait(command, kind);
    if (!waits)
        return;
    if (command->forced.hold)
        release_hold();
    bool has_ended = wait_for((Awaited){.stream = command->stream});
    if (has_ended && !command->is_blocking)
        check_added_wait(command);
    for (ForceKind kind = FORCE_BLOCKING_WRITES; kind <= FORCE_SERIAL; kind++)
        if (adds_wait(command, kind))
            note_outcome(kind, has_ended);
}

void after_command(const Work *command, CUresult status)
{
    end_submission();
    if (status != CUDA_SUCCESS)
        return;
    check_blocking_call(command);
    note_busy_stream(command->stream);
    add_wait(command);
}

/* A stream of our own puts no order among the app's. The wait has no limit, since a fill that came
 * later would overwrite the app's data. CUDA lets an allocation itself wait for the whole card. */
static bool fill_now(const Work *buffer, uint8_t byte)
{
    CUstream stream;
    if (cuda.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING) != CUDA_SUCCESS)
        return false;
    bool is_filled =
        cuda.cuMemsetD8Async(buffer->address, byte, buffer->size, stream) == CUDA_SUCCESS;
    while (is_filled && cuda.cuStreamQuery(stream) == CUDA_ERROR_NOT_READY)
        pause_for(20 * MICROSECOND);
    cuda.cuStreamDestroy_v2(stream);
    return is_filled;
}

void fill_new_buffer(const Work *buffer)
{
    if (!buffer->size || !selects_call(FORCE_FILL))
        return;
    uint8_t byte = shared->settings.forcing.fill;
    bool is_filled = false;
    if (begin_own_calls()) {
        is_filled = buffer->stream ? cuda.cuMemsetD8Async(buffer->address, byte, buffer->size,
                                                          buffer->stream) == CUDA_SUCCESS
                                   : fill_now(buffer, byte);
        end_own_calls();
    }
    note_outcome(FORCE_FILL, is_filled);
}
