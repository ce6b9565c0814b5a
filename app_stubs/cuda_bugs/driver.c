/* Reaches the driver and loads the kernels, in the ways of the various kinds of app. */
#include "job.h"

#include <dlfcn.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

Driver cuda;

#define ROW(needs, name, suffix, version, ...) {#name, #name #suffix, version, &cuda.name##suffix},
#define STREAM_ROW(per_thread, ...) ROW(__VA_ARGS__)
static const struct {
    const char *name, *symbol;
    int version;
    void *place;
} calls[] = {FOR_ALL_CALLS(ROW, STREAM_ROW)};

void lack(const char *call)
{
    errx(1, "%s failed, since the driver lacks it", call);
}

void check(CUresult result, const char *call)
{
    const char *name = NULL;
    if (result == CUDA_SUCCESS)
        return;
    cuda.cuGetErrorName(result, &name);
    errx(1, "%s failed with %s (%u)", call, name ? name : "an unknown error", result);
}

static void ask_for_addresses(bool is_per_thread)
{
    int newest = 0;
    CALL(cuDriverGetVersion, &newest);
    Driver asked = cuda;
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        void *address = NULL;
        int version = is_per_thread && calls[i].version < 7000 ? 7000 : calls[i].version;
        if (version <= newest)
            asked.cuGetProcAddress(calls[i].name, &address, version,
                                   is_per_thread ? CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM
                                                 : 0);
        memcpy(calls[i].place, &address, sizeof address);
    }
}

void open_driver(Style style)
{
    if (style == AS_OLD_RUNTIME && !is_for_emulator)
        errx(2, "this case runs only on the emulator");
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        errx(1, "%s", dlerror());
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        void *address = dlsym(library, calls[i].symbol);
        memcpy(calls[i].place, &address, sizeof address);
    }
    if (style != AS_DRIVER_APP && style != WITHOUT_PTX)
        ask_for_addresses(style == AS_PER_THREAD_RUNTIME);
    CALL(cuInit, 0);
}

static void load_without_ptx(Job *job)
{
    enum { HEADER = 16, CUBIN = 2 };
    const char *fatbin = wrapper.fatbin;
    uint64_t total, kept = 0;
    memcpy(&total, fatbin + 8, sizeof total);
    char *copy = calloc(1, HEADER + total);
    if (!copy)
        err(1, "calloc");
    struct {
        uint16_t kind, version;
        uint32_t header_size;
        uint64_t size;
    } entry;
    for (uint64_t offset = 0; offset < total; offset += entry.header_size + entry.size) {
        memcpy(&entry, fatbin + HEADER + offset, sizeof entry);
        if (entry.kind != CUBIN)
            continue;
        memcpy(copy + HEADER + kept, fatbin + HEADER + offset, entry.header_size + entry.size);
        kept += entry.header_size + entry.size;
    }
    memcpy(copy, fatbin, 8);
    memcpy(copy + 8, &kept, sizeof kept);
    CALL(cuModuleLoadData, &job->module, copy);
    free(copy);
}

static void load_as_runtime(Job *job)
{
    CALL(cuDevicePrimaryCtxRetain, &job->context, 0);
    CALL(cuCtxSetCurrent, job->context);
    if (job->style == AS_OLD_RUNTIME) {
        const void *table = NULL;
        CALL(cuGetExportTable, &table, &(CUuuid){"cuda-bugs"});
        check(((const ExportTable *)table)->load_module(&job->module, &wrapper), "a private call");
    } else if (!job->library) {
        CUlibraryOption option = CU_LIBRARY_BINARY_IS_PRESERVED;
        void *is_set = (void *)1; // NOLINT(performance-no-int-to-ptr)
        CALL(cuLibraryLoadData, &job->library, &wrapper, NULL, NULL, 0, &option, &is_set, 1);
    }
}

void load_kernels(Job *job)
{
    if (job->style != AS_DRIVER_APP && job->style != WITHOUT_PTX) {
        load_as_runtime(job);
        return;
    }
    CALL(cuCtxCreate_v2, &job->context, 0, 0);
    if (job->style == WITHOUT_PTX)
        load_without_ptx(job);
    else
        CALL(cuModuleLoadData, &job->module, wrapper.fatbin);
}

CUfunction kernel_named(Job *job, const char *name)
{
    CUfunction function = NULL;
    if (job->library)
        CALL(cuLibraryGetKernel, &function, job->library, name);
    else
        CALL(cuModuleGetFunction, &function, job->module, name);
    return function;
}

CUdeviceptr variable_named(Job *job, const char *name)
{
    CUdeviceptr address = 0;
    if (job->library)
        CALL(cuLibraryGetGlobal, &address, NULL, job->library, name);
    else
        CALL(cuModuleGetGlobal_v2, &address, NULL, job->module, name);
    return address;
}
