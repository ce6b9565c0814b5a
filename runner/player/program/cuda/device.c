#include "player/program/cuda/cuda.h"

#include "player/program/restart.h"

#include <dlfcn.h>

#define SEE_DOCTOR "; `boinc-replay doctor` may say why"

static CUresult load_driver(Cuda *cuda, void **library)
{
    if (!(*library = dlopen(CUDA_LIBRARY, RTLD_LAZY | RTLD_GLOBAL)))
        return STOP(cuda, PLAY_CANNOT,
                    "the recording needs NVIDIA's driver, which does not load: %s", dlerror());
    cuda_driver_find(*library, &cuda->api);
    if (!cuda->api.cuDriverGetVersion || !cuda->api.cuDeviceGetName ||
        !cuda->api.cuDeviceGetAttribute)
        return STOP(cuda, PLAY_CANNOT, CUDA_LIBRARY " is no whole CUDA driver");
    return CALL(cuda, cuInit, 0);
}

static CUresult choose_device(Cuda *cuda, void *library)
{
    Play *play = cuda->play;
    const RecordingFacts *facts = recording_facts(play->recording);
    int count = 0;
    CUresult status = CALL(cuda, cuDeviceGetCount, &count);
    if (!status && count <= 0)
        return STOP(cuda, PLAY_CANNOT, "NVIDIA's driver has no device" SEE_DOCTOR);
    for (int ordinal = 0; !status && ordinal < count && !cuda->is_recorded_model; ordinal++) {
        CUdevice device;
        if ((status = CALL(cuda, cuDeviceGet, &device, ordinal)))
            break;
        CudaIdentity identity = cuda_identity(library, &cuda->api, device);
        cuda->is_recorded_model = text_equal(text_trim(play->arena, identity.name), facts->device);
        if (!ordinal || cuda->is_recorded_model) {
            cuda->device = device;
            cuda->identity = identity;
        }
    }
    return status;
}

static void announce_device(Cuda *cuda)
{
    Play *play = cuda->play;
    const RecordingFacts *facts = recording_facts(play->recording);
    Words lines = text_split(play->arena, cuda->identity.text, "\n");
    cuda->is_recorded_device = cuda->is_recorded_model &&
                               text_equal(lines.items[1], facts->platform_version) &&
                               text_equal(cuda->identity.driver_version, facts->driver_version);
    const char *text = text_format(play->arena, "%s\n%s\n%s", lines.items[0], cuda->identity.name,
                                   *cuda->identity.driver_version ? cuda->identity.driver_version
                                                                  : lines.items[1]);
    play->notify(play, NOTICE_DEVICE, cuda->is_recorded_device, bytes_of_text(text), (Bytes){0});
}

static CUresult make_context(Cuda *cuda)
{
    CUcontext context;
    CUresult status = CALL(cuda, cuDevicePrimaryCtxRetain, &context, cuda->device);
    return status ? status : CALL(cuda, cuCtxSetCurrent, context);
}

/* A context takes addresses of its own, so the recorded ones come first if the driver allows it. */
static CUresult reserve_and_make_context(Cuda *cuda)
{
    bool are_reserved;
    if (cuda->addresses.count && !(cuda->api.cuMemAddressReserve && cuda->api.cuMemAddressFree))
        return STOP(
            cuda, PLAY_CANNOT,
            "this driver cannot put buffers at their recorded addresses; that takes one for "
            "CUDA 10.2 or later");
    reserve_addresses(cuda, &are_reserved);
    CUresult status = make_context(cuda);
    if (status || are_reserved)
        return status;
    status = reserve_addresses(cuda, &are_reserved);
    if (are_reserved)
        return CUDA_SUCCESS;
    if (!status)
        restart(cuda->play);
    return STOP(
        cuda, PLAY_CANNOT,
        "the buffers cannot have their recorded addresses here, which their pointers need: %s",
        status ? cuda_failure_text(cuda, status) : "the driver gave others in each try");
}

CUresult start_driver(Cuda *cuda)
{
    void *library;
    play_enter_phase(cuda->play, PHASE_LOADING);
    /* It costs nothing to start afresh now, and no tool has yet seen the driver. */
    if (may_restart() && !addresses_look_free(cuda))
        restart(cuda->play);
    CUresult status = load_driver(cuda, &library);
    if (!status && !(status = choose_device(cuda, library)))
        status = reserve_and_make_context(cuda);
    if (!status)
        status = CALL(cuda, cuStreamCreate, &cuda->own_stream.handle, CU_STREAM_NON_BLOCKING);
    if (!status)
        announce_device(cuda);
    if (status <= 0)
        return status;
    return STOP(cuda, PLAY_CANNOT, "NVIDIA's driver %s: %s" SEE_DOCTOR,
                status == CUDA_ERROR_NO_DEVICE ? "has no device" : "does not start",
                cuda_failure_text(cuda, status));
}

CUresult apply_context_setting(Cuda *cuda, Setting setting)
{
    if (setting.index == SETTING_CACHE_CONFIG)
        return CALL(cuda, cuCtxSetCacheConfig, (CUfunc_cache)setting.value);
    /* Some limits cannot be set once a kernel has used them, as an earlier process's may have. */
    size_t present = 0;
    if (cuda->last_command && !CALL(cuda, cuCtxGetLimit, &present, (CUlimit)setting.index) &&
        present == setting.value)
        return CUDA_SUCCESS;
    return CALL(cuda, cuCtxSetLimit, (CUlimit)setting.index, setting.value);
}
