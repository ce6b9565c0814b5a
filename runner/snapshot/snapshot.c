#include "snapshot/snapshot.h"

#include "cuda_image/image.h"
#include "inspect/symbols.h"

#include <inttypes.h>
#include <string.h>

static unsigned recorded_capability(const Recording *recording)
{
    SCOPED_ARENA(scratch);
    Cursor *cursor = recording_cursor(&scratch, recording);
    for (const Entry *entry; (entry = cursor_next(cursor));)
        if (entry->fields.type == ENTRY_CONTEXT)
            return entry->fields.index;
    return 0;
}

static ValueHints hints_of_kernel(const KernelState *kernel, unsigned capability)
{
    Bytes binary = kernel->program->binary;
    CudaImage *image = image_open(binary.start, binary.size, capability);
    if (!image)
        return (ValueHints){.uses_atomics = true, .uses_float = true, .uses_double = true};
    KernelTraits traits = image_kernel_traits(image, kernel->name);
    image_close(image);
    return (ValueHints){.uses_atomics = traits.uses_atomic_result || traits.uses_real_atomics,
                        .uses_float = traits.uses_float,
                        .uses_double = traits.uses_double};
}

static KernelState copy_kernel(Arena *arena, const KernelState *kernel)
{
    KernelState copy = {kernel->id, text_copy(arena, kernel->name), .program = kernel->program};
    LIST_EXTEND(arena, &copy.arguments, kernel->arguments);
    FOR_EACH (argument, copy.arguments)
        argument->value = bytes_copy(arena, argument->value);
    LIST_EXTEND(arena, &copy.settings, kernel->settings);
    return copy;
}

Snapshot snapshot_take(Arena *arena, const Recording *recording, const RecordingState *state,
                       const Entry *entry, const DeviceMemory *before)
{
    Snapshot snapshot = {recording_facts(recording),
                         entry->fields,
                         entry->number,
                         entry->launch,
                         copy_kernel(arena, state_kernel(state, entry->fields.object)),
                         .capability = recorded_capability(recording),
                         .before = before};
    snapshot.kernel_title = demangled(arena, snapshot.kernel.name);
    snapshot.hints = hints_of_kernel(&snapshot.kernel, snapshot.capability);
    FOR_EACH (id, state_buffers(arena, state)) {
        BufferState buffer = *state_buffer(state, *id);
        buffer.name = buffer.name ? text_copy(arena, buffer.name) : NULL;
        *LIST_ADD(arena, &snapshot.buffers) = buffer;
    }
    LIST_EXTEND(arena, &snapshot.context_settings, state_context_settings(state));
    LIST_EXTEND(arena, &snapshot.textures, state_textures(state));
    FOR_EACH (texture, snapshot.textures)
        texture->name = text_copy(arena, texture->name);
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
        return text_format(arena, "variable %s", demangled(arena, state->name));
    for (size_t i = 0; i < snapshot->kernel.arguments.count; i++)
        if (points_into(&snapshot->kernel.arguments.items[i], state))
            return text_format(arena, "the buffer of argument %zu", i);
    return text_format(arena, "the buffer at 0x%" PRIx64, state->address);
}
