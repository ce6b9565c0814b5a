/* Records texture references and texture objects that read linear or pitched memory. */
#include "probe/cuda_driver/record/modules.h"
#include "probe/cuda_entry.h"

#include <string.h>

typedef struct {
    Context *context;
    Program *program; /* An object has none, and has `handle` in place of a name. */
    uint64_t handle;
    TextureBinding binding;
    bool is_bound; /* The recording has it as bound. */
    char name[];
} Texture;

static void send_texture(Texture *texture)
{
    const Program *program = texture->program;
    if (!session.is_in_window || texture->context->is_broken || (program && !program->id))
        return;
    Buffer *buffer = buffer_at(texture->binding.address);
    if (buffer && buffer->program && !use_program(buffer->program))
        name_unsent_program(buffer->program);
    if (!buffer && !texture->is_bound)
        return;
    texture->is_bound = buffer;
    send_entry(
        &(Outgoing){.fields = {ENTRY_TEXTURE, program ? program->id : context_id(texture->context),
                               .offset = texture->handle},
                    .text = texture->name,
                    .data = &texture->binding,
                    .data_size = buffer ? sizeof texture->binding : 0});
}

void send_textures(const Program *program)
{
    for (const Handle *handle = oldest_handle; handle; handle = handle->newer)
        if (handle->kind == HANDLE_TEXTURE && ((Texture *)handle->object)->program == program)
            send_texture(handle->object);
}

/* A reference begins with what its module declares. */
static TextureBinding first_binding(CUtexref handle)
{
    TextureBinding binding = {0};
    CUfilter_mode filter = 0;
    CUaddress_mode modes[2] = {0};
    if (!cuda.cuTexRefGetFlags || !cuda.cuTexRefGetFilterMode || !cuda.cuTexRefGetAddressMode)
        return binding;
    cuda.cuTexRefGetFlags(&binding.flags, handle);
    cuda.cuTexRefGetFilterMode(&filter, handle);
    binding.filter_mode = (uint32_t)filter;
    for (int i = 0; i < 2; i++) {
        cuda.cuTexRefGetAddressMode(&modes[i], handle, i);
        binding.address_modes[i] = (uint32_t)modes[i];
    }
    return binding;
}

AFTER_SUCCESS(get_texture)
{
    CUtexref handle = RESULT_OF(call, CUtexref);
    const char *name = call->words[2].pointer;
    Program *program = program_of_handle(call->words[1].pointer);
    if (!program || handle_find(HANDLE_TEXTURE, handle))
        return;
    Texture *texture = new_memory(sizeof *texture + strlen(name) + 1);
    if (!texture)
        return;
    *texture = (Texture){program->context, program, .binding = first_binding(handle)};
    memcpy(texture->name, name, strlen(name) + 1);
    handle_add((Handle){HANDLE_TEXTURE, handle, texture, program->context, program->module,
                        .free_object = free});
}

/* A change is sent when its variable goes out of scope. */
static void send_change(Texture *const *texture)
{
    if (*texture)
        send_texture(*texture);
}

static Texture *reference_of(const DriverCall *call, Word handle)
{
    Texture *texture = handle_object(HANDLE_TEXTURE, handle.pointer);
    if (!texture && calling_context())
        note_lacking(call, NULL);
    return texture;
}

#define CHANGED_TEXTURE(argument)                                                                  \
    CLEANUP(send_change) Texture *texture = reference_of(call, call->words[argument])

static void check_address(const DriverCall *call, uint64_t address)
{
    if (address && !buffer_at(address))
        note_lacking(call, NULL);
}

static void bind_bytes(TextureBinding *binding, uint64_t address, uint64_t size)
{
    binding->address = address;
    binding->size = size;
    binding->width = binding->height = binding->pitch = 0;
}

static void bind_rows(TextureBinding *binding, uint64_t address, size_t width, size_t height,
                      size_t pitch)
{
    bind_bytes(binding, address, pitch * height);
    binding->width = width;
    binding->height = height;
    binding->pitch = pitch;
}

static void set_format(TextureBinding *binding, CUarray_format format, unsigned channels)
{
    binding->format = (uint32_t)format;
    binding->channels = channels;
}

AFTER_SUCCESS(bind_texture)
{
    CHANGED_TEXTURE(1);
    check_address(call, call->words[2].number);
    if (texture)
        bind_bytes(&texture->binding, call->words[2].number, call->words[3].number);
}

AFTER_SUCCESS(bind_texture_2d)
{
    CHANGED_TEXTURE(0);
    const CUDA_ARRAY_DESCRIPTOR *shape = call->words[1].pointer;
    check_address(call, call->words[2].number);
    if (!texture)
        return;
    bind_rows(&texture->binding, call->words[2].number, shape->Width, shape->Height,
              call->words[3].number);
    set_format(&texture->binding, shape->Format, shape->NumChannels);
}

AFTER_SUCCESS(set_texture_format)
{
    CHANGED_TEXTURE(0);
    if (texture)
        set_format(&texture->binding, call->words[1].integer, call->words[2].count);
}

AFTER_SUCCESS(set_texture_flags)
{
    CHANGED_TEXTURE(0);
    if (texture)
        texture->binding.flags = call->words[1].count;
}

AFTER_SUCCESS(set_texture_filter)
{
    CHANGED_TEXTURE(0);
    if (texture)
        texture->binding.filter_mode = call->words[1].count;
}

AFTER_SUCCESS(set_texture_addressing)
{
    CHANGED_TEXTURE(0);
    if (texture && call->words[1].count < 2)
        texture->binding.address_modes[call->words[1].count] = call->words[2].count;
}

static void check_border(const DriverCall *call, const float *colour)
{
    for (size_t i = 0; colour && i < 4; i++)
        if (colour[i] != 0)
            note_lacking(call, "a texture with a coloured border");
}

AFTER_SUCCESS(set_texture_border)
{
    check_border(call, call->words[1].pointer);
}

/* Each context numbers its objects from 1. The top bit keeps them apart from references. */
static const void *key_of(const Context *context, uint64_t handle)
{
    return (Word){.number = ((uintptr_t)context ^ handle << 44) | (uint64_t)1 << 63}.pointer;
}

static TextureBinding binding_of(const CUDA_RESOURCE_DESC *resource,
                                 const CUDA_TEXTURE_DESC *reading)
{
    TextureBinding binding = {
        .flags = reading->flags,
        .filter_mode = (uint32_t)reading->filterMode,
        .address_modes = {(uint32_t)reading->addressMode[0], (uint32_t)reading->addressMode[1]}};
    const __typeof__(resource->res.pitch2D) *rows = &resource->res.pitch2D;
    if (resource->resType == CU_RESOURCE_TYPE_LINEAR)
        bind_bytes(&binding, resource->res.linear.devPtr, resource->res.linear.sizeInBytes);
    else
        bind_rows(&binding, rows->devPtr, rows->width, rows->height, rows->pitchInBytes);
    set_format(&binding, rows->format, rows->numChannels);
    return binding;
}

/* One that reads an array needs no note, since the array has had one. */
AFTER_SUCCESS(create_texture)
{
    const CUDA_RESOURCE_DESC *resource = call->words[1].pointer;
    const CUDA_TEXTURE_DESC *reading = call->words[2].pointer;
    Context *context = calling_context();
    if (!context || (resource->resType != CU_RESOURCE_TYPE_LINEAR &&
                     resource->resType != CU_RESOURCE_TYPE_PITCH2D))
        return;
    Texture *texture = new_memory(sizeof *texture + 1);
    if (!texture)
        return;
    *texture = (Texture){context, .handle = RESULT_OF(call, CUtexObject),
                         .binding = binding_of(resource, reading)};
    check_address(call, texture->binding.address);
    if (texture->binding.height)
        check_border(call, reading->borderColor);
    send_texture(texture);
    handle_add((Handle){HANDLE_TEXTURE, key_of(context, texture->handle), texture, context,
                        .free_object = free});
}

BEFORE_CALL(destroy_texture)
{
    Handle *handle = handle_find(HANDLE_TEXTURE, key_of(calling_context(), call->words[0].number));
    if (!handle)
        return;
    Texture *texture = handle->object;
    texture->binding.address = 0;
    send_texture(texture);
    handle_drop(handle);
}
