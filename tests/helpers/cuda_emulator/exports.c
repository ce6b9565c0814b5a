/* Defines the library's symbols, each of which checks what its call needs and takes the lock. */
#include "api/parameters.h"
#include "emulator.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

typedef enum { NEEDS_NOTHING, NEEDS_INIT, NEEDS_CONTEXT, NEEDS_NO_CAPTURE } Needs;

pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
_Thread_local bool is_per_thread_call, is_in_host_function;

static CUresult enter(Needs needs, bool is_per_thread)
{
    pthread_mutex_lock(&lock);
    is_per_thread_call = is_per_thread;
    if (needs == NEEDS_NOTHING)
        return CUDA_SUCCESS;
    REQUIRE(is_initialised, NOT_INITIALIZED);
    REQUIRE(!is_shut_down, DEINITIALIZED);
    REQUIRE(!is_in_host_function, NOT_PERMITTED);
    if (needs == NEEDS_INIT)
        return CUDA_SUCCESS;
    Context *context = current_context();
    REQUIRE(context, INVALID_CONTEXT);
    REQUIRE(object_is(context, CONTEXT) && context->is_active, CONTEXT_IS_DESTROYED);
    TRY(context->error);
    return needs == NEEDS_NO_CAPTURE ? check_unsafe_call() : CUDA_SUCCESS;
}

static CUresult leave(const char *name, CUresult result)
{
    int trace =
        settings.trace ? open(settings.trace, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666) : -1;
    if (trace >= 0) {
        dprintf(trace, "%s %s %u\n", program_invocation_short_name, name, result);
        close(trace);
    }
    sanitize_call(name, result);
    pthread_mutex_unlock(&lock);
    return result;
}

#define EXPORT(symbol, body, needs, is_per_thread, parameters, arguments)                          \
    __attribute__((visibility("default"))) CUresult symbol parameters;                             \
    CUresult symbol parameters                                                                     \
    {                                                                                              \
        CUresult refused = enter(needs, is_per_thread);                                            \
        return leave(#symbol, refused ? refused : body arguments);                                 \
    }
#define DEFINE(symbol, body, needs, is_per_thread, ...)                                            \
    EXPORT(symbol, body, needs, is_per_thread, (PARAMETERS(__VA_ARGS__)), (ARGUMENTS(__VA_ARGS__)))
#define DEFINE_CALL(needs, name, suffix, version, ...)                                             \
    DEFINE(name##suffix, on_##name##suffix, NEEDS_##needs, false, __VA_ARGS__)
#define DEFINE_STREAM_CALL(per_thread, needs, name, suffix, version, ...)                          \
    DEFINE(name##suffix, on_##name##suffix, NEEDS_##needs, false, __VA_ARGS__)                     \
    DEFINE(name##suffix##per_thread, on_##name##suffix, NEEDS_##needs, true, __VA_ARGS__)

#define on_cuDeviceGetUuid on_cuDeviceGetUuid_v2
#define on_cuDevicePrimaryCtxRelease on_cuDevicePrimaryCtxRelease_v2
#define on_cuDevicePrimaryCtxReset on_cuDevicePrimaryCtxReset_v2
#define on_cuDevicePrimaryCtxSetFlags on_cuDevicePrimaryCtxSetFlags_v2
#define on_cuEventElapsedTime on_cuEventElapsedTime_v2
#define on_cuMemcpy2DUnaligned_v2 on_cuMemcpy2D_v2
#define on_cuModuleLoadFatBinary on_cuModuleLoadData
FOR_CALLS_WITH_PARAMETERS(DEFINE_CALL, DEFINE_STREAM_CALL)
EXPORT(cuCtxSynchronize, on_cuCtxSynchronize, NEEDS_CONTEXT, false, (void), ())

typedef void (*Address)(void);
#define ROW(needs, name, suffix, version, ...) {#name, version, (Address)name##suffix, NULL},
#define STREAM_ROW(per_thread, needs, name, suffix, version, ...)                                  \
    {#name, version, (Address)name##suffix, (Address)name##suffix##per_thread},
/* The versions of one call are in rising order. */
static const struct {
    const char *name;
    int version;
    Address legacy, per_thread;
} symbols[] = {FOR_ALL_CALLS(ROW, STREAM_ROW)};

CUresult on_cuGetProcAddress_v2(const char *name, void **address, int version, cuuint64_t flags,
                                CUdriverProcAddressQueryResult *status)
{
    REQUIRE(name && address && flags <= 2 && version <= (int)settings.version, INVALID_VALUE);
    CUdriverProcAddressQueryResult found = CU_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    *address = NULL;
    for (size_t i = 0; i < sizeof symbols / sizeof *symbols; i++) {
        if (strcmp(symbols[i].name, name) != 0 || symbols[i].version > (int)settings.version)
            continue;
        found = CU_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT;
        bool is_per_thread = flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM &&
                             symbols[i].per_thread && version >= 7000;
        if (symbols[i].version <= version)
            memcpy(address, is_per_thread ? &symbols[i].per_thread : &symbols[i].legacy,
                   sizeof *address);
    }
    if (status)
        *status = *address ? CU_GET_PROC_ADDRESS_SUCCESS : found;
    return CUDA_SUCCESS;
}

CUresult on_cuGetProcAddress(const char *name, void **address, int version, cuuint64_t flags)
{
    TRY(on_cuGetProcAddress_v2(name, address, version, flags, NULL));
    return *address ? CUDA_SUCCESS : CUDA_ERROR_NOT_FOUND;
}

static CUresult load_privately(CUmodule *module, const FatbinWrapper *wrapper)
{
    CUresult refused = enter(NEEDS_CONTEXT, false);
    return leave("private", refused ? refused : on_cuModuleLoadData(module, wrapper));
}

CUresult on_cuGetExportTable(const void **table, const CUuuid *identifier)
{
    static const ExportTable private_table = {sizeof private_table, load_privately};
    REQUIRE(table && identifier, INVALID_VALUE);
    *table = &private_table;
    return CUDA_SUCCESS;
}
