/* Defines the few calls that this library changes. It depends on libcuda-wrapped.so, so the loader
 * finds every other symbol in the real driver. */
#include "faulty.h"

#include <dlfcn.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#define DECLARE(needs, name, suffix, version, ...) EXPORTED CUresult name##suffix(__VA_ARGS__);
#define DECLARE_BOTH(per_thread, needs, name, suffix, version, ...)                                \
    EXPORTED CUresult name##suffix(__VA_ARGS__), name##suffix##per_thread(__VA_ARGS__);
FOR_ALL_CALLS(DECLARE, DECLARE_BOTH)

Driver real;
static Driver offered;

#define ROW_OF(symbol) {#symbol, offsetof(Driver, symbol)},
#define ROW(needs, name, suffix, version, ...) ROW_OF(name##suffix)
#define ROWS(per_thread, needs, name, suffix, version, ...)                                        \
    ROW_OF(name##suffix) ROW_OF(name##suffix##per_thread)
static const struct {
    const char *name;
    size_t offset;
} symbols[] = {FOR_ALL_CALLS(ROW, ROWS)};

static void fill_table(Driver *table, const char *name)
{
    void *library = dlopen(name, RTLD_NOW | RTLD_NOLOAD);
    if (!library)
        refuse("cannot open", name);
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        void *address = dlsym(library, symbols[i].name);
        memcpy((char *)table + symbols[i].offset, &address, sizeof address);
    }
}

__attribute__((constructor)) static void find_calls(void)
{
    Dl_info self;
    dladdr(&real, &self);
    fill_table(&real, "libcuda-wrapped.so");
    fill_table(&offered, self.dli_fname);
}

static CUresult offer_own(CUresult result, void **address)
{
    for (size_t i = 0; !result && *address && i < sizeof symbols / sizeof *symbols; i++)
        if (!memcmp(address, (char *)&real + symbols[i].offset, sizeof *address))
            memcpy(address, (char *)&offered + symbols[i].offset, sizeof *address);
    return result;
}

CUresult cuGetProcAddress(const char *name, void **address, int version, cuuint64_t flags)
{
    return offer_own(real.cuGetProcAddress(name, address, version, flags), address);
}

CUresult cuGetProcAddress_v2(const char *name, void **address, int version, cuuint64_t flags,
                             CUdriverProcAddressQueryResult *status)
{
    return offer_own(real.cuGetProcAddress_v2(name, address, version, flags, status), address);
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size)
{
    CUresult result = real.cuMemAlloc_v2(address, size);
    if (!result)
        note_memory(*address, size);
    return result;
}

CUresult cuMemFree_v2(CUdeviceptr address)
{
    forget_memory(address, 1);
    return real.cuMemFree_v2(address);
}

CUresult cuMemMap(CUdeviceptr address, size_t size, size_t offset,
                  CUmemGenericAllocationHandle handle, unsigned long long flags)
{
    CUresult result = real.cuMemMap(address, size, offset, handle, flags);
    if (!result)
        note_memory(address, size);
    return result;
}

CUresult cuMemUnmap(CUdeviceptr address, size_t size)
{
    forget_memory(address, size);
    return real.cuMemUnmap(address, size);
}

#define SHAPE_PARAMETERS                                                                           \
    unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,         \
        unsigned block_z, unsigned shared
#define SHAPE grid_x, grid_y, grid_z, block_x, block_y, block_z, shared
#define LAUNCH(on_stream, given_pointers, given_extra, call)                                       \
    Launch launch = {function, on_stream, given_pointers, .extra = given_extra};                   \
    before_launch(&launch);                                                                        \
    return after_launch(&launch, real.call)

#define DEFINE_STREAM_CALLS(suffix, usual)                                                         \
    CUresult cuLaunchKernel##suffix(CUfunction function, SHAPE_PARAMETERS, CUstream stream,        \
                                    void **pointers, void **extra)                                 \
    {                                                                                              \
        LAUNCH(stream ? stream : usual, pointers, extra,                                           \
               cuLaunchKernel##suffix(function, SHAPE, stream, launch.pointers, launch.extra));    \
    }                                                                                              \
    CUresult cuLaunchCooperativeKernel##suffix(CUfunction function, SHAPE_PARAMETERS,              \
                                               CUstream stream, void **pointers)                   \
    {                                                                                              \
        LAUNCH(stream ? stream : usual, pointers, NULL,                                            \
               cuLaunchCooperativeKernel##suffix(function, SHAPE, stream, launch.pointers));       \
    }                                                                                              \
    CUresult cuLaunchKernelEx##suffix(const CUlaunchConfig *config, CUfunction function,           \
                                      void **pointers, void **extra)                               \
    {                                                                                              \
        LAUNCH(config->hStream ? config->hStream : usual, pointers, extra,                         \
               cuLaunchKernelEx##suffix(config, function, launch.pointers, launch.extra));         \
    }                                                                                              \
    CUresult cuStreamWaitEvent##suffix(CUstream stream, CUevent event, unsigned flags)             \
    {                                                                                              \
        return skips_wait("ignored-wait") ? CUDA_SUCCESS                                           \
                                          : real.cuStreamWaitEvent##suffix(stream, event, flags);  \
    }
DEFINE_STREAM_CALLS(, NULL)
DEFINE_STREAM_CALLS(_ptsz, (CUstream)2) // NOLINT(performance-no-int-to-ptr)

CUresult cuStreamSynchronize(CUstream stream)
{
    return skips_wait("early-return") ? CUDA_SUCCESS : real.cuStreamSynchronize(stream);
}

CUresult cuLaunchGridAsync(CUfunction function, int width, int height, CUstream stream)
{
    LAUNCH(stream, NULL, NULL, cuLaunchGridAsync(function, width, height, stream));
}

CUresult cuLaunchGrid(CUfunction function, int width, int height)
{
    LAUNCH(NULL, NULL, NULL, cuLaunchGrid(function, width, height));
}

CUresult cuLaunch(CUfunction function)
{
    LAUNCH(NULL, NULL, NULL, cuLaunch(function));
}
