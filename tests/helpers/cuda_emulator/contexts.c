#include "emulator.h"

enum { STACK_ROOM = 32 };
static _Thread_local Context *stack[STACK_ROOM];
static _Thread_local size_t depth;
static Context *primaries[MOST_DEVICES];

Context *current_context(void)
{
    return depth ? stack[depth - 1] : NULL;
}

static Context *new_context(CUdevice device)
{
    Context *context = new_object(sizeof *context, (Object){.kind = CONTEXT});
    context->device = device;
    context->limits[CU_LIMIT_STACK_SIZE] = 1024;
    return context;
}

static void empty_context(Context *context)
{
    wait_for_context(context);
    end_objects_of(context);
    free_memory_of(context);
    context->is_active = false;
    context->error = CUDA_SUCCESS;
}

static CUresult find_primary(CUdevice device, Context **context)
{
    REQUIRE(is_device(device), INVALID_DEVICE);
    if (!primaries[device])
        primaries[device] = new_context(device);
    *context = primaries[device];
    return CUDA_SUCCESS;
}

CUresult on_cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device)
{
    TRY(find_primary(device, context));
    (*context)->retained++;
    (*context)->is_active = true;
    return CUDA_SUCCESS;
}

CUresult on_cuDevicePrimaryCtxRelease_v2(CUdevice device)
{
    Context *context;
    TRY(find_primary(device, &context));
    REQUIRE(context->retained, INVALID_CONTEXT);
    if (!--context->retained)
        empty_context(context);
    return CUDA_SUCCESS;
}

CUresult on_cuDevicePrimaryCtxReset_v2(CUdevice device)
{
    Context *context;
    TRY(find_primary(device, &context));
    empty_context(context);
    return CUDA_SUCCESS;
}

CUresult on_cuDevicePrimaryCtxSetFlags_v2(CUdevice device, unsigned flags)
{
    Context *context;
    TRY(find_primary(device, &context));
    context->flags = flags;
    return CUDA_SUCCESS;
}

CUresult on_cuDevicePrimaryCtxGetState(CUdevice device, unsigned *flags, int *is_active)
{
    Context *context;
    TRY(find_primary(device, &context));
    *flags = context->flags;
    *is_active = context->is_active;
    return CUDA_SUCCESS;
}

CUresult on_cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device)
{
    REQUIRE(is_device(device), INVALID_DEVICE);
    *context = new_context(device);
    (*context)->flags = flags;
    (*context)->is_active = true;
    return on_cuCtxPushCurrent_v2(*context);
}

CUresult on_cuCtxCreate_v3(CUcontext *context, UNUSED CUexecAffinityParam *affinities,
                           UNUSED int count, unsigned flags, CUdevice device)
{
    return on_cuCtxCreate_v2(context, flags, device);
}

CUresult on_cuCtxCreate_v4(CUcontext *context, UNUSED CUctxCreateParams *parameters, unsigned flags,
                           CUdevice device)
{
    return on_cuCtxCreate_v2(context, flags, device);
}

CUresult on_cuCtxDestroy_v2(CUcontext context)
{
    REQUIRE(object_is(context, CONTEXT) && context != primaries[context->device], INVALID_CONTEXT);
    empty_context(context);
    depth -= context == current_context();
    end_object(context);
    return CUDA_SUCCESS;
}

CUresult on_cuCtxPushCurrent_v2(CUcontext context)
{
    REQUIRE(object_is(context, CONTEXT), INVALID_CONTEXT);
    REQUIRE(depth < STACK_ROOM, OUT_OF_MEMORY);
    stack[depth++] = context;
    return CUDA_SUCCESS;
}

CUresult on_cuCtxPopCurrent_v2(CUcontext *context)
{
    REQUIRE(depth, INVALID_CONTEXT);
    depth--;
    if (context)
        *context = stack[depth];
    return CUDA_SUCCESS;
}

CUresult on_cuCtxSetCurrent(CUcontext context)
{
    REQUIRE(!context || object_is(context, CONTEXT), INVALID_CONTEXT);
    depth -= depth > 0;
    return context ? on_cuCtxPushCurrent_v2(context) : CUDA_SUCCESS;
}

CUresult on_cuCtxGetCurrent(CUcontext *context)
{
    *context = current_context();
    return CUDA_SUCCESS;
}

static CUresult given_or_current(Context **context)
{
    if (!*context)
        *context = current_context();
    REQUIRE(object_is(*context, CONTEXT), INVALID_CONTEXT);
    REQUIRE((*context)->is_active, CONTEXT_IS_DESTROYED);
    return CUDA_SUCCESS;
}

CUresult on_cuCtxGetDevice_v2(CUdevice *device, CUcontext context)
{
    TRY(given_or_current(&context));
    *device = context->device;
    return CUDA_SUCCESS;
}

CUresult on_cuCtxGetDevice(CUdevice *device)
{
    return on_cuCtxGetDevice_v2(device, NULL);
}

CUresult on_cuCtxGetApiVersion(CUcontext context, unsigned *version)
{
    *version = 3020;
    return given_or_current(&context);
}

CUresult on_cuCtxSynchronize_v2(CUcontext context)
{
    TRY(given_or_current(&context));
    TRY(check_context_wait(context));
    return wait_for_context(context);
}

CUresult on_cuCtxSynchronize(void)
{
    return on_cuCtxSynchronize_v2(NULL);
}

CUresult on_cuCtxSetLimit(CUlimit limit, size_t value)
{
    REQUIRE(limit < CU_LIMIT_MAX, INVALID_VALUE);
    current_context()->limits[limit] = value;
    return CUDA_SUCCESS;
}

CUresult on_cuCtxGetLimit(size_t *value, CUlimit limit)
{
    REQUIRE(limit < CU_LIMIT_MAX, INVALID_VALUE);
    *value = current_context()->limits[limit];
    return CUDA_SUCCESS;
}

CUresult on_cuCtxSetCacheConfig(CUfunc_cache choice)
{
    REQUIRE(choice <= CU_FUNC_CACHE_PREFER_EQUAL, INVALID_VALUE);
    return CUDA_SUCCESS;
}
