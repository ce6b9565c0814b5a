/* Finds kernels, applies their settings, and launches them. */
#include "player/program/cuda/cuda.h"

#include "recording/format.h"

#include <string.h>
#include <sys/param.h>

/* A kernel's first launches get events, since nothing is known of how long they take. */
enum { WATCHED_LAUNCHES = 2 };

static CUresult set_for_kernel(Cuda *cuda, CUfunction function, Setting setting)
{
    return setting.index == SETTING_CACHE_CONFIG
               ? CALL(cuda, cuFuncSetCacheConfig, function, (CUfunc_cache)setting.value)
               : CALL(cuda, cuFuncSetAttribute, function, (CUfunction_attribute)setting.index,
                      (int)setting.value);
}

/* A driver that loads lazily compiles the kernel only now. */
static CUresult find_function(Cuda *cuda, ObjectId program, const char *name, CUfunction *function)
{
    Module *module;
    CUresult status = loaded_module(cuda, program, &module);
    if (status)
        return status;
    play_enter_phase(cuda->play, PHASE_BUILDING);
    status = CALL(cuda, cuModuleGetFunction, function, module->handle, name);
    play_enter_phase(cuda->play, PHASE_PLAYING);
    return status;
}

static CUresult loaded_kernel(Cuda *cuda, const KernelState *state, Kernel **kernel)
{
    *kernel = table_put(cuda->kernels, state->id);
    if ((*kernel)->handle)
        return CUDA_SUCCESS;
    CUresult status = find_function(cuda, state->program->id, state->name, &(*kernel)->handle);
    FOR_EACH (setting, state->settings)
        if (!status)
            status = set_for_kernel(cuda, (*kernel)->handle, *setting);
    if (status <= 0 || cuda_error_is_sticky(status))
        return status;
    return STOP(cuda, PLAY_CANNOT, "%s does not take kernel %.200s: %s", cuda->identity.name,
                state->title, cuda_failure_text(cuda, status));
}

CUresult add_kernel(Cuda *cuda, const Entry *entry)
{
    CUfunction function;
    return entry->status ? find_function(cuda, entry->fields.parent, entry->text, &function)
                         : CUDA_SUCCESS;
}

CUresult apply_setting(Cuda *cuda, const Entry *entry)
{
    Setting setting = {entry->fields.index, entry->fields.size};
    const KernelState *state = state_kernel(cuda->play->state, entry->fields.object);
    if (!state)
        return apply_context_setting(cuda, setting);
    Kernel *kernel = table_put(cuda->kernels, state->id);
    CUresult status = entry->status ? loaded_kernel(cuda, state, &kernel) : CUDA_SUCCESS;
    return status || !kernel->handle ? status : set_for_kernel(cuda, kernel->handle, setting);
}

/* A pointer to a buffer's end is translated as one to its last byte. */
static void shift_end_pointers(const Cuda *cuda, const ArgumentState *argument,
                               unsigned char *packed, int step)
{
    uint64_t chosen = cuda->play->options.end_pointers, word;
    for (size_t at = 0; chosen; chosen >>= 1, at += sizeof word) {
        if (!(chosen & 1) || at < argument->offset ||
            at + sizeof word > argument->offset + argument->value.size)
            continue;
        memcpy(&word, packed + at, sizeof word);
        word += (uint64_t)step;
        memcpy(packed + at, &word, sizeof word);
    }
}

/* Two numbers side by side are no pointer, so each argument is translated by itself. */
static CUresult pack_parameters(Cuda *cuda, const KernelState *kernel, unsigned char *packed,
                                size_t *size)
{
    *size = 0;
    FOR_EACH (argument, kernel->arguments) {
        size_t end = argument->offset + argument->value.size;
        if (!argument->value.size)
            continue;
        if (argument->offset > *size)
            memset(packed + *size, 0, argument->offset - *size);
        memcpy(packed + argument->offset, argument->value.start, argument->value.size);
        *size = MAX(*size, end);
        shift_end_pointers(cuda, argument, packed, -1);
        CUresult status = pointers_to_device(cuda, packed + argument->offset, argument->value.size,
                                             argument->offset);
        if (status)
            return status;
        shift_end_pointers(cuda, argument, packed, 1);
    }
    return CUDA_SUCCESS;
}

static CUlaunchConfig shape_of(const EntryFields *launch, const Stream *stream)
{
    const uint64_t *global = launch->range.global, *local = launch->range.local;
    return (CUlaunchConfig){(unsigned)(global[0] / local[0]),
                            (unsigned)(global[1] / local[1]),
                            (unsigned)(global[2] / local[2]),
                            (unsigned)local[0],
                            (unsigned)local[1],
                            (unsigned)local[2],
                            (unsigned)launch->size,
                            .hStream = stream->handle};
}

/* This call takes a pointer for each parameter that the kernel has, whatever the recording says. */
static CUresult launch_cooperative(Cuda *cuda, const KernelState *state, CUfunction function,
                                   const CUlaunchConfig *shape, unsigned char *packed)
{
    void *parameters[MOST_ARGUMENTS];
    for (size_t i = 0; i < MOST_ARGUMENTS; i++)
        parameters[i] =
            packed + (i < state->arguments.count ? state->arguments.items[i].offset : 0);
    return CALL(cuda, cuLaunchCooperativeKernel, function, shape->gridDimX, shape->gridDimY,
                shape->gridDimZ, shape->blockDimX, shape->blockDimY, shape->blockDimZ,
                shape->sharedMemBytes, shape->hStream, parameters);
}

static CUresult launch_in_clusters(Cuda *cuda, const EntryFields *launch, CUfunction function,
                                   CUlaunchConfig shape, void **extra)
{
    const uint64_t *cluster = launch->range.offset;
    CUlaunchAttribute attributes[] = {{.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION},
                                      {.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE}};
    attributes[0].value.clusterDim.x = (unsigned)cluster[0];
    attributes[0].value.clusterDim.y = (unsigned)cluster[1];
    attributes[0].value.clusterDim.z = (unsigned)cluster[2];
    attributes[1].value.cooperative = 1;
    shape.attrs = attributes;
    shape.numAttrs = launch->flags & FLAG_COOPERATIVE ? 2 : 1;
    return CALL(cuda, cuLaunchKernelEx, &shape, function, NULL, extra);
}

static bool may_be_slow(Kernel *kernel, const WorkRange *range)
{
    uint64_t threads = range->global[0] * range->global[1] * range->global[2];
    if (threads / 2 > kernel->most_threads) {
        kernel->most_threads = threads;
        kernel->launches = 0;
    }
    return kernel->launches < WATCHED_LAUNCHES && ++kernel->launches;
}

CUresult launch_kernel(Cuda *cuda, const Entry *entry, Stream *stream)
{
    const EntryFields *fields = &entry->fields;
    const KernelState *state = state_kernel(cuda->play->state, fields->object);
    unsigned char *packed = room_for(cuda->parameters, (size_t)2 * MOST_PARAMETER_BYTES);
    size_t size;
    Kernel *kernel;
    CUresult status = loaded_kernel(cuda, state, &kernel);
    if (status || (status = pack_parameters(cuda, state, packed, &size)) ||
        (status = begin_operation(cuda, 0, NULL)))
        return status;
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    CUlaunchConfig shape = shape_of(fields, stream);
    cuda->has_unchecked_launch = true;
    if (fields->range.offset[0])
        status = launch_in_clusters(cuda, fields, kernel->handle, shape, size ? extra : NULL);
    else if (fields->flags & FLAG_COOPERATIVE)
        status = launch_cooperative(cuda, state, kernel->handle, &shape, packed);
    else
        status = CALL(cuda, cuLaunchKernel, kernel->handle, shape.gridDimX, shape.gridDimY,
                      shape.gridDimZ, shape.blockDimX, shape.blockDimY, shape.blockDimZ,
                      shape.sharedMemBytes, shape.hStream, NULL, size ? extra : NULL);
    return status ? status
                  : add_operation(cuda, stream, may_be_slow(kernel, &fields->range), (Delivery){0});
}
