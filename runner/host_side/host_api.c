#include "host_side/host_api.h"

#include <string.h>
#include <sys/param.h>

enum { BUFFER_READ_ONLY = 4 }; /* This is OpenCL's bit in a buffer's flags. */
/* These bound the time that one launch of a recording can take. */
enum { WORDS_SEARCHED = 512, TEXTURES_SEARCHED = 32 };

static void name_opencl_buffers(Arena *arena, const RecordingState *state,
                                const KernelState *kernel, NamedBuffers *named)
{
    for (size_t i = 0; i < kernel->arguments.count; i++) {
        const ArgumentState *argument = &kernel->arguments.items[i];
        const BufferState *buffer = argument->kind == ARGUMENT_BUFFER && argument->buffer
                                        ? state_buffer(state, argument->buffer)
                                        : NULL;
        if (buffer)
            *LIST_ADD(arena, named) =
                (NamedBuffer){buffer, i, .may_write = !(buffer->flags & BUFFER_READ_ONLY)};
    }
}

static void add_address(Arena *arena, const RecordingState *state, uint64_t address,
                        NamedBuffer use, NamedBuffers *named)
{
    use.buffer = state_buffer_at(state, address);
    if (use.buffer)
        *LIST_ADD(arena, named) = use;
}

static void name_cuda_buffers(Arena *arena, const RecordingState *state, const KernelState *kernel,
                              NamedBuffers *named)
{
    Textures textures = state_textures(state);
    textures.count = MIN(textures.count, TEXTURES_SEARCHED);
    size_t words = 0;
    for (size_t i = 0; i < MIN(kernel->arguments.count, WORDS_SEARCHED); i++) {
        Bytes value = kernel->arguments.items[i].value;
        uint64_t word;
        for (size_t at = 0; at + sizeof word <= value.size && words++ < WORDS_SEARCHED;
             at += sizeof word) {
            memcpy(&word, value.start + at, sizeof word);
            add_address(arena, state, word, (NamedBuffer){.argument = i, .may_write = true}, named);
            FOR_EACH (texture, textures)
                if (!*texture->name && texture->handle == word)
                    add_address(arena, state, texture->binding.address,
                                (NamedBuffer){.argument = i}, named);
        }
    }
    FOR_EACH (texture, textures)
        if (kernel->program && texture->owner == kernel->program->id)
            add_address(arena, state, texture->binding.address,
                        (NamedBuffer){.is_module_texture = true}, named);
}

const HostApi *host_api(const Recording *recording)
{
    static const HostApi apis[RECORDED_API_COUNT] = {
        [RECORDED_OPENCL] = {"OpenCL", "queue", FORCED_OPENCL, name_opencl_buffers,
                             .has_early_writes = true},
        [RECORDED_CUDA] = {"CUDA", "stream", FORCED_CUDA, name_cuda_buffers,
                           .reaches_any_buffer = true, .names_earlier_launch = true,
                           .calls_transfers_copies = true, .fill_rounds = 2}};
    return &apis[recording_facts(recording)->api_row];
}
