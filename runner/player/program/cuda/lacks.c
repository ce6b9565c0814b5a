/* Tells a call that this device merely cannot serve from one that goes wrong. */
#include "player/program/cuda/cuda.h"

static const char *lack_of_memory(Cuda *cuda, bool *exceeds_limit)
{
    Arena *arena = cuda->play->arena;
    size_t total = 0;
    if (cuda->api.cuDeviceTotalMem_v2)
        cuda->api.cuDeviceTotalMem_v2(&total, cuda->device);
    *exceeds_limit = total && cuda->buffer_bytes > total;
    /* Other programs can hold any part of a card's memory, so a refusal is believed. */
    return text_format(arena, "has no memory left, with %s of its %s bytes needed for buffers",
                       count_text(arena, cuda->buffer_bytes), count_text(arena, total));
}

/* Code that was compiled here may need more registers than the app's did. */
static const char *lack_for_launch(Cuda *cuda, const EntryFields *launch, CUresult status)
{
    Arena *arena = cuda->play->arena;
    const uint64_t *block = launch->range.local;
    const char *kernel = state_kernel(cuda->play->state, launch->object)->title;
    if (status == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE)
        return text_format(arena, "cannot run all blocks of kernel %.200s at once", kernel);
    if (status != CUDA_ERROR_INVALID_VALUE && status != CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES &&
        status != CUDA_ERROR_INVALID_CLUSTER_SIZE)
        return NULL;
    return text_format(
        arena, "cannot run kernel %.200s in %sblocks of %s threads with %s bytes of shared memory",
        kernel, launch->range.offset[0] ? "clusters of " : "",
        count_text(arena, block[0] * block[1] * block[2]), count_text(arena, launch->size));
}

const char *device_lack(Cuda *cuda, const Entry *entry, CUresult status, bool *exceeds_limit)
{
    EntryType type = entry ? entry->fields.type : ENTRY_WAIT;
    bool runs_as_recorded = cuda->is_recorded_model && !cuda->play->runs_other_code;
    const char *lack = NULL;
    *exceeds_limit = false;
    if (status == CUDA_ERROR_OUT_OF_MEMORY)
        lack = lack_of_memory(cuda, exceeds_limit);
    else if (status == CUDA_ERROR_NOT_SUPPORTED)
        lack = "does not offer that";
    else if (type == ENTRY_BUFFER)
        lack = "cannot give the player a buffer as the app had it";
    else if (type == ENTRY_SETTING || type == ENTRY_TEXTURE)
        lack = type == ENTRY_SETTING ? "does not take a setting of the app's"
                                     : "does not take a texture of the app's";
    else if (type == ENTRY_LAUNCH && !runs_as_recorded)
        *exceeds_limit = (lack = lack_for_launch(cuda, &entry->fields, status)) != NULL;
    return lack ? text_format(cuda->play->arena, "%s %s", cuda->identity.name, lack) : NULL;
}
