/* A texture is a row of floats here, whatever its format and modes. */
#include "emulator.h"

enum { ALIGNMENT = 512, MOST_OBJECTS = 256 };
static Texture *objects[MOST_OBJECTS]; /* The index is the handle, and 0 is none. */

CUresult on_cuTexRefSetAddress_v2(size_t *offset, CUtexref texture, CUdeviceptr address,
                                  size_t size)
{
    REQUIRE(object_is(texture, TEXTURE), INVALID_HANDLE);
    REQUIRE(offset || address % ALIGNMENT == 0, INVALID_VALUE);
    REQUIRE(!address || is_accessible(address, size), INVALID_VALUE);
    if (offset)
        *offset = address % ALIGNMENT;
    texture->address = address - address % ALIGNMENT;
    texture->size = size + address % ALIGNMENT;
    return CUDA_SUCCESS;
}

CUresult on_cuTexRefSetAddress2D_v3(CUtexref texture, const CUDA_ARRAY_DESCRIPTOR *shape,
                                    CUdeviceptr address, size_t pitch)
{
    return on_cuTexRefSetAddress_v2(NULL, texture, address, shape->Height * pitch);
}

static CUresult check_setting(CUtexref texture, bool is_valid)
{
    REQUIRE(object_is(texture, TEXTURE), INVALID_HANDLE);
    return is_valid ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

static bool is_format(CUarray_format format, unsigned channels)
{
    return format && (channels == 1 || channels == 2 || channels == 4);
}

CUresult on_cuTexRefSetFormat(CUtexref texture, CUarray_format format, int channels)
{
    return check_setting(texture, is_format(format, (unsigned)channels));
}

CUresult on_cuTexRefSetFlags(CUtexref texture, unsigned flags)
{
    return check_setting(texture, flags < 0x80);
}

CUresult on_cuTexRefSetFilterMode(CUtexref texture, CUfilter_mode mode)
{
    return check_setting(texture, mode < 2);
}

CUresult on_cuTexRefSetAddressMode(CUtexref texture, int dimension, CUaddress_mode mode)
{
    return check_setting(texture, dimension >= 0 && dimension < 3 && mode < 4);
}

static void end_texture_object(void *texture)
{
    for (size_t i = 0; i < MOST_OBJECTS; i++)
        if (objects[i] == texture)
            objects[i] = NULL;
}

CUresult on_cuTexObjectCreate(CUtexObject *handle, const CUDA_RESOURCE_DESC *resource,
                              const CUDA_TEXTURE_DESC *modes,
                              UNUSED const CUDA_RESOURCE_VIEW_DESC *view)
{
    REQUIRE(handle && resource && modes && !resource->flags, INVALID_VALUE);
    bool is_linear = resource->resType == CU_RESOURCE_TYPE_LINEAR;
    REQUIRE(is_linear || resource->resType == CU_RESOURCE_TYPE_PITCH2D, NOT_SUPPORTED);
    uint64_t address = resource->res.linear.devPtr;
    uint64_t size = is_linear ? resource->res.linear.sizeInBytes
                              : resource->res.pitch2D.height * resource->res.pitch2D.pitchInBytes;
    REQUIRE(is_format(resource->res.linear.format, resource->res.linear.numChannels),
            INVALID_VALUE);
    REQUIRE(address % ALIGNMENT == 0 && is_accessible(address, size), INVALID_VALUE);
    for (*handle = 1; objects[*handle]; ++*handle)
        REQUIRE(*handle + 1 < MOST_OBJECTS, OUT_OF_MEMORY);
    Texture *texture = objects[*handle] =
        new_object(sizeof *texture, (Object){TEXTURE, current_context(), NULL, end_texture_object});
    texture->address = address;
    texture->size = size;
    return CUDA_SUCCESS;
}

const Texture *texture_object(uint64_t handle)
{
    return handle < MOST_OBJECTS ? objects[handle] : NULL;
}

CUresult on_cuTexObjectDestroy(CUtexObject handle)
{
    REQUIRE(texture_object(handle), INVALID_VALUE);
    end_object(objects[handle]);
    return CUDA_SUCCESS;
}
