#include "emulator.h"

static size_t size_of_parameters(const KernelCode *code)
{
    size_t size = 0;
    for (const Parameter *parameter = code->parameters; parameter->size; parameter++)
        size = parameter->offset + parameter->size;
    return size;
}

static CUresult take_packed_parameters(void **extra, Launch *launch)
{
    const void *bytes = NULL;
    const size_t *size = NULL;
    for (; *extra; extra += 2) {
        if ((uintptr_t)*extra == CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT)
            bytes = extra[1];
        else if ((uintptr_t)*extra == CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT)
            size = extra[1];
        else
            return CUDA_ERROR_INVALID_VALUE;
    }
    REQUIRE(bytes && size, INVALID_VALUE);
    REQUIRE(*size <= size_of_parameters(launch->function->code), LAUNCH_OUT_OF_RESOURCES);
    memcpy(launch->parameters, bytes, *size);
    return CUDA_SUCCESS;
}

static CUresult take_parameters(void **pointers, void **extra, Launch *launch)
{
    REQUIRE(!pointers || !extra, INVALID_VALUE);
    if (extra)
        return take_packed_parameters(extra, launch);
    const Parameter *parameters = launch->function->code->parameters;
    for (size_t i = 0; parameters[i].size; i++) {
        REQUIRE(pointers && pointers[i], INVALID_VALUE);
        memcpy(launch->parameters + parameters[i].offset, pointers[i], parameters[i].size);
    }
    return CUDA_SUCCESS;
}

static void take_textures(Launch *launch)
{
    const Module *module = launch->function->object.owner;
    const ModuleCode *code = module->program.code;
    size_t count = 0;
    for (size_t i = 0; code->variables + i < code->variables_end && count < MOST_TEXTURES; i++) {
        if (code->variables[i]->space == SPACE_TEXTURE) {
            launch->textures[count] = *(Texture *)POINTER(module->addresses[i]);
            launch->textures[count++].object.owner = POINTER(code->variables[i]->initial);
        }
    }
}

static bool fits(Dimensions size, Dimensions most)
{
    return size.x - 1 < most.x && size.y - 1 < most.y && size.z - 1 < most.z;
}

CUresult describe_launch(const CUDA_KERNEL_NODE_PARAMS *given, Work *work)
{
    Function *function = given->func ? given->func : given->kern;
    if (object_is(function, KERNEL))
        TRY(on_cuKernelGetFunction(&function, function));
    REQUIRE(function && object_is(function, FUNCTION), INVALID_HANDLE);
    Dimensions grid = {given->gridDimX, given->gridDimY, given->gridDimZ};
    Dimensions block = {given->blockDimX, given->blockDimY, given->blockDimZ};
    REQUIRE(fits(grid, (Dimensions){INT32_MAX, 65535, 65535}), INVALID_VALUE);
    REQUIRE(fits(block, (Dimensions){1024, 1024, 64}) && block.x * block.y * block.z <= 1024,
            INVALID_VALUE);
    REQUIRE(given->sharedMemBytes <=
                (unsigned)function->attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES],
            INVALID_VALUE);
    *work = (Work){.type = CU_GRAPH_NODE_TYPE_KERNEL,
                   .launch = {function, grid, block, .shared_size = given->sharedMemBytes}};
    take_textures(&work->launch);
    return take_parameters(given->kernelParams, given->extra, &work->launch);
}

CUresult on_cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                           unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared,
                           CUstream stream, void **pointers, void **extra)
{
    CUDA_KERNEL_NODE_PARAMS given = {function, grid_x,  grid_y, grid_z,   block_x,
                                     block_y,  block_z, shared, pointers, .extra = extra};
    Work work;
    TRY(describe_launch(&given, &work));
    return enqueue(stream, &work);
}

CUresult on_cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                      unsigned grid_z, unsigned block_x, unsigned block_y,
                                      unsigned block_z, unsigned shared, CUstream stream,
                                      void **pointers)
{
    return on_cuLaunchKernel(function, grid_x, grid_y, grid_z, block_x, block_y, block_z, shared,
                             stream, pointers, NULL);
}

CUresult on_cuLaunchKernelEx(const CUlaunchConfig *config, CUfunction function, void **pointers,
                             void **extra)
{
    REQUIRE(config && (config->attrs || !config->numAttrs), INVALID_VALUE);
    for (unsigned i = 0; i < config->numAttrs; i++) {
        const CUlaunchAttribute *attribute = &config->attrs[i];
        if (attribute->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
            REQUIRE(settings.capability >= 90 && attribute->value.clusterDim.x &&
                        attribute->value.clusterDim.y && attribute->value.clusterDim.z &&
                        config->gridDimX % attribute->value.clusterDim.x == 0,
                    INVALID_VALUE);
    }
    return on_cuLaunchKernel(function, config->gridDimX, config->gridDimY, config->gridDimZ,
                             config->blockDimX, config->blockDimY, config->blockDimZ,
                             config->sharedMemBytes, config->hStream, pointers, extra);
}

CUresult on_cuFuncSetBlockShape(CUfunction function, int x, int y, int z)
{
    REQUIRE(object_is(function, FUNCTION), INVALID_HANDLE);
    function->block = (Dimensions){(unsigned)x, (unsigned)y, (unsigned)z};
    return CUDA_SUCCESS;
}

CUresult on_cuFuncSetSharedSize(CUfunction function, unsigned size)
{
    REQUIRE(object_is(function, FUNCTION), INVALID_HANDLE);
    function->shared_size = size;
    return CUDA_SUCCESS;
}

CUresult on_cuParamSetSize(CUfunction function, unsigned size)
{
    REQUIRE(object_is(function, FUNCTION), INVALID_HANDLE);
    REQUIRE(size <= PARAMETER_ROOM, INVALID_VALUE);
    function->parameters_size = size;
    return CUDA_SUCCESS;
}

CUresult on_cuParamSetv(CUfunction function, int offset, void *bytes, unsigned size)
{
    REQUIRE(object_is(function, FUNCTION), INVALID_HANDLE);
    REQUIRE(offset >= 0 && (size_t)offset + size <= PARAMETER_ROOM, INVALID_VALUE);
    memcpy(function->parameters + offset, bytes, size);
    return CUDA_SUCCESS;
}

CUresult on_cuParamSeti(CUfunction function, int offset, unsigned value)
{
    return on_cuParamSetv(function, offset, &value, sizeof value);
}

CUresult on_cuParamSetf(CUfunction function, int offset, float value)
{
    return on_cuParamSetv(function, offset, &value, sizeof value);
}

CUresult on_cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream)
{
    REQUIRE(object_is(function, FUNCTION), INVALID_HANDLE);
    size_t size = function->parameters_size;
    void *extra[] = {POINTER(CU_LAUNCH_PARAM_BUFFER_POINTER_AS_INT), function->parameters,
                     POINTER(CU_LAUNCH_PARAM_BUFFER_SIZE_AS_INT), &size, NULL};
    return on_cuLaunchKernel(function, (unsigned)width, (unsigned)height, 1, function->block.x,
                             function->block.y, function->block.z, function->shared_size, stream,
                             NULL, extra);
}

CUresult on_cuLaunchGrid(CUfunction function, int width, int height)
{
    return on_cuLaunchGridAsync(function, width, height, NULL);
}

CUresult on_cuLaunch(CUfunction function)
{
    return on_cuLaunchGrid(function, 1, 1);
}
