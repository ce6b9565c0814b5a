#include "snapshot/fixed_text/declarations.h"
#include "snapshot/fixed_text/texture_driver.h"

enum { MOST_SKIPPED_HANDLES = 1 << 16 };

static void bind_reference(const Texture *texture, CUdeviceptr address)
{
    CUtexref reference;
    size_t offset;
    const int *modes = texture->address_modes;
    CUDA_ARRAY_DESCRIPTOR shape = {texture->width, texture->height, texture->format,
                                   texture->channels};
    REQUIRE(cuModuleGetTexRef(&reference, modules[0].loaded, texture->name));
    /* The format and the options are the module's own unless the app has set them. */
    if (texture->channels || texture->flags || texture->filter_mode || modes[0] || modes[1]) {
        REQUIRE(cuTexRefSetFlags(reference, texture->flags));
        REQUIRE(cuTexRefSetFilterMode(reference, texture->filter_mode));
        REQUIRE(cuTexRefSetAddressMode(reference, 0, modes[0]));
        REQUIRE(cuTexRefSetAddressMode(reference, 1, modes[1]));
    }
    if (texture->channels)
        REQUIRE(cuTexRefSetFormat(reference, texture->format, (int)texture->channels));
    if (texture->height)
        REQUIRE(cuTexRefSetAddress2D_v3(reference, &shape, address, texture->pitch));
    else
        REQUIRE(cuTexRefSetAddress_v2(&offset, reference, address, texture->size));
}

/* A handle cannot be told from other small numbers, so it must be the one that the app had. The
 * driver gives them out in order. */
static void create_object(const Texture *texture, CUdeviceptr address)
{
    CUDA_RESOURCE_DESC resource;
    CUDA_TEXTURE_DESC reading = {
        .addressMode = {texture->address_modes[0], texture->address_modes[1]},
        .filterMode = texture->filter_mode,
        .flags = texture->flags};
    memset(&resource, 0, sizeof resource);
    resource.resType = texture->height ? CU_RESOURCE_TYPE_PITCH2D : CU_RESOURCE_TYPE_LINEAR;
    resource.res.pitch2D.devPtr = address;
    resource.res.pitch2D.format = texture->format;
    resource.res.pitch2D.numChannels = texture->channels;
    if (texture->height) {
        resource.res.pitch2D.width = texture->width;
        resource.res.pitch2D.height = texture->height;
        resource.res.pitch2D.pitchInBytes = texture->pitch;
    } else {
        resource.res.linear.sizeInBytes = texture->size;
    }
    CUtexObject handle = 0;
    for (int made = 0; handle < texture->handle && made < MOST_SKIPPED_HANDLES; made++)
        REQUIRE(cuTexObjectCreate(&handle, &resource, &reading, NULL));
    if (handle != texture->handle) {
        printf("The driver does not give a texture the app's handle, %llu.\n", texture->handle);
        finish(COULD_NOT_TRY);
    }
}

void bind_textures(void)
{
    for (const Texture *texture = textures; texture->address; texture++) {
        CUdeviceptr address = texture->address;
        translate_pointers((unsigned char *)&address, sizeof address);
        if (texture->name)
            bind_reference(texture, address);
        else
            create_object(texture, address);
    }
}
