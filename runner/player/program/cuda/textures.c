/* Binds the texture references of modules, and makes texture objects. */
#include "player/program/cuda/cuda.h"

#include <string.h>
#include <sys/param.h>

/* The driver counts handles up, so this many more than a handle's number may have to be made. */
enum { SPARE_HANDLES = 64, MOST_HANDLES = 8192 };

/* The format and the options of a reference are the module's own until the app sets them. */
static CUresult set_options(Cuda *cuda, Module *module, CUtexref texture,
                            const TextureBinding *binding)
{
    const uint32_t *modes = binding->address_modes;
    module->has_texture_options |= binding->flags || binding->filter_mode || modes[0] || modes[1];
    if (!binding->channels && !module->has_texture_options)
        return CUDA_SUCCESS;
    CUresult status = CALL(cuda, cuTexRefSetFlags, texture, binding->flags);
    if (!status)
        status = CALL(cuda, cuTexRefSetFilterMode, texture, (CUfilter_mode)binding->filter_mode);
    for (int dimension = 0; !status && dimension < 2; dimension++)
        status = CALL(cuda, cuTexRefSetAddressMode, texture, dimension,
                      (CUaddress_mode)modes[dimension]);
    return status || !binding->channels
               ? status
               : CALL(cuda, cuTexRefSetFormat, texture, (CUarray_format)binding->format,
                      (int)binding->channels);
}

static CUresult bind_reference(Cuda *cuda, const Entry *entry, const TextureBinding *binding)
{
    Module *module;
    CUtexref texture;
    size_t offset;
    CUresult status = loaded_module(cuda, entry->fields.object, &module);
    if (status || (status = CALL(cuda, cuModuleGetTexRef, &texture, module->handle, entry->text)) ||
        (entry->data.size && (status = set_options(cuda, module, texture, binding))))
        return status;
    CUDA_ARRAY_DESCRIPTOR shape = {binding->width, binding->height, (CUarray_format)binding->format,
                                   binding->channels};
    return binding->height ? CALL(cuda, cuTexRefSetAddress2D_v3, texture, &shape, binding->address,
                                  binding->pitch)
                           : CALL(cuda, cuTexRefSetAddress_v2, &offset, texture, binding->address,
                                  binding->size);
}

static CUresult create_object(Cuda *cuda, const TextureBinding *binding, CUtexObject *handle)
{
    CUDA_RESOURCE_DESC resource;
    memset(&resource, 0, sizeof resource);
    if (binding->height) {
        resource.resType = CU_RESOURCE_TYPE_PITCH2D;
        resource.res.pitch2D.devPtr = binding->address;
        resource.res.pitch2D.format = (CUarray_format)binding->format;
        resource.res.pitch2D.numChannels = binding->channels;
        resource.res.pitch2D.width = binding->width;
        resource.res.pitch2D.height = binding->height;
        resource.res.pitch2D.pitchInBytes = binding->pitch;
    } else {
        resource.resType = CU_RESOURCE_TYPE_LINEAR;
        resource.res.linear.devPtr = binding->address;
        resource.res.linear.format = (CUarray_format)binding->format;
        resource.res.linear.numChannels = binding->channels;
        resource.res.linear.sizeInBytes = binding->size;
    }
    CUDA_TEXTURE_DESC texture = {.addressMode = {(CUaddress_mode)binding->address_modes[0],
                                                 (CUaddress_mode)binding->address_modes[1]},
                                 .filterMode = (CUfilter_mode)binding->filter_mode,
                                 .flags = binding->flags};
    return CALL(cuda, cuTexObjectCreate, handle, &resource, &texture, NULL);
}

/* Kernels get a handle as a plain number, so it must be the recorded one. A window lacks the
 * textures that had the lower numbers, and those are passed over. */
static CUresult make_object(Cuda *cuda, const EntryFields *fields, const TextureBinding *binding)
{
    SCOPED_ARENA(scratch);
    LIST(CUtexObject) passed = {0};
    CUtexObject handle = 0;
    CUresult status;
    size_t most = MIN(fields->offset, MOST_HANDLES) + SPARE_HANDLES;
    while (!(status = create_object(cuda, binding, &handle)) && handle != fields->offset) {
        *LIST_ADD(&scratch, &passed) = handle;
        if (passed.count == most)
            return STOP(cuda, PLAY_CANNOT,
                        "the driver does not give a texture the handle %llu, which the app had",
                        (unsigned long long)fields->offset);
    }
    if (!status)
        *LIST_ADD(cuda->play->arena, &cuda->texture_objects) =
            (TextureObject){fields->object, handle};
    FOR_EACH (other, passed)
        if (!status)
            status = CALL(cuda, cuTexObjectDestroy, *other);
    return status;
}

/* It takes that one of the context's objects, or with NULL all. */
static CUresult destroy_objects(Cuda *cuda, ObjectId context, const uint64_t *handle)
{
    CUresult status = CUDA_SUCCESS;
    for (size_t i = cuda->texture_objects.count; !status && i--;) {
        TextureObject *object = &cuda->texture_objects.items[i];
        if (object->context != context || (handle && object->handle != *handle))
            continue;
        if (!(status = await_all(cuda)))
            status = CALL(cuda, cuTexObjectDestroy, object->handle);
        *object = cuda->texture_objects.items[--cuda->texture_objects.count];
    }
    return status;
}

CUresult remove_texture_objects(Cuda *cuda, ObjectId context)
{
    return destroy_objects(cuda, context, NULL);
}

CUresult bind_texture(Cuda *cuda, const Entry *entry)
{
    TextureBinding binding = {0};
    cuda->last_call = "the binding of a texture";
    if (entry->status)
        return entry->status;
    if (!play_unpack_into(cuda->play, entry->data, &binding))
        return STOPPED;
    CUresult status =
        pointers_to_device(cuda, (unsigned char *)&binding.address, sizeof binding.address, 0);
    if (status)
        return status;
    if (*entry->text)
        return bind_reference(cuda, entry, &binding);
    status = destroy_objects(cuda, entry->fields.object, &entry->fields.offset);
    return status || !entry->data.size ? status : make_object(cuda, &entry->fields, &binding);
}
