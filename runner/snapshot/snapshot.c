#include "snapshot/snapshot.h"

#include "recording/titles.h"
#include "values/kernel_hints.h"

#include <inttypes.h>
#include <string.h>

BufferStates buffer_states(Arena *arena, const RecordingState *state)
{
    BufferStates buffers = {0};
    FOR_EACH (id, state_buffers(arena, state))
        *LIST_ADD(arena, &buffers) = *state_buffer(state, *id);
    return buffers;
}

static int compare_handles(const void *a, const void *b)
{
    uint64_t first = ((const TextureState *)a)->handle, second = ((const TextureState *)b)->handle;
    return (first > second) - (first < second);
}

Textures usable_textures(Arena *arena, const RecordingState *state)
{
    Textures textures = {0};
    FOR_EACH (texture, state_textures(state))
        if (state_buffer_at(state, texture->binding.address))
            *LIST_ADD(arena, &textures) = *texture;
    LIST_SORT(textures, compare_handles);
    return textures;
}

static KernelState copy_kernel(Arena *arena, const KernelState *kernel)
{
    KernelState copy = {kernel->id, kernel->name, kernel->title, .program = kernel->program};
    LIST_EXTEND(arena, &copy.arguments, kernel->arguments);
    FOR_EACH (argument, copy.arguments)
        argument->value = bytes_copy(arena, argument->value);
    LIST_EXTEND(arena, &copy.settings, kernel->settings);
    return copy;
}

Snapshot snapshot_take(Arena *arena, const Recording *recording, const RecordingState *state,
                       const Entry *entry, const DeviceMemory *before)
{
    const KernelState *kernel = state_kernel(state, entry->fields.object);
    Snapshot snapshot = {.facts = recording_facts(recording),
                         .call = entry->fields,
                         .entry = entry->number,
                         .launch = entry->launch,
                         .kernel = copy_kernel(arena, kernel),
                         .kernel_title = kernel->title,
                         .hints = hints_of_kernel(kernel->program, kernel->name),
                         .buffers = buffer_states(arena, state),
                         .textures = usable_textures(arena, state),
                         .before = before};
    LIST_EXTEND(arena, &snapshot.context_settings, state_context_settings(state));
    return snapshot;
}

static int compare_with_buffer(const void *id, const void *buffer)
{
    ObjectId first = *(const ObjectId *)id, second = ((const BufferState *)buffer)->id;
    return (first > second) - (first < second);
}

const BufferState *snapshot_buffer(const Snapshot *snapshot, ObjectId buffer)
{
    return snapshot->buffers.count
               ? bsearch(&buffer, snapshot->buffers.items, snapshot->buffers.count,
                         sizeof(BufferState), compare_with_buffer)
               : NULL;
}

static bool points_into(const ArgumentState *argument, const BufferState *buffer)
{
    uint64_t address;
    if (argument->value.size != sizeof address)
        return false;
    memcpy(&address, argument->value.start, sizeof address);
    return address - buffer->address < buffer->size;
}

const char *snapshot_buffer_title(Arena *arena, const Snapshot *snapshot, ObjectId buffer)
{
    const BufferState *state = snapshot_buffer(snapshot, buffer);
    if (!state)
        return "a buffer";
    if (state->module)
        return text_format(arena, "variable %s", symbol_title(arena, state->name));
    for (size_t i = 0; i < snapshot->kernel.arguments.count; i++)
        if (points_into(&snapshot->kernel.arguments.items[i], state))
            return text_format(arena, "the buffer of argument %zu", i);
    return text_format(arena, "the buffer at 0x%" PRIx64, state->address);
}
