/* Times every call, and notes the ones that fail. */
#include "probe/opencl/probe.h"

cl_icd_dispatch driver;
bool probe_is_installed;
static cl_icd_dispatch inner;

static Call call_named(_Atomic CounterId *cached_id, const char *name, CallKind kind)
{
    if (!*cached_id)
        *cached_id = counter_named(COUNTER_CALL, name);
    return (Call){*cached_id, kind, false};
}

#define TIMED(kind, name, result, ...)                                                             \
    static _Atomic CounterId cached_id;                                                            \
    Call call = call_named(&cached_id, #name, kind);                                               \
    ThreadTimes *thread = this_thread();                                                           \
    call_begin(thread, call);                                                                      \
    result = inner.name(ARGUMENTS(__VA_ARGS__));                                                   \
    call_end(thread, call)

#define TIME_STATUS(kind, name, ...)                                                               \
    static cl_int timed_##name(PARAMETERS(__VA_ARGS__))                                            \
    {                                                                                              \
        TIMED(kind, name, cl_int status, __VA_ARGS__);                                             \
        record_status(call, #name, status);                                                        \
        return status;                                                                             \
    }

#define TIME_OBJECT(kind, name, Object, ...)                                                       \
    static Object timed_##name(PARAMETERS(__VA_ARGS__))                                            \
    {                                                                                              \
        cl_int status = CL_SUCCESS;                                                                \
        p1 = p1 ? p1 : &status;                                                                    \
        TIMED(kind, name, Object object, __VA_ARGS__);                                             \
        record_status(call, #name, object ? CL_SUCCESS : *p1);                                     \
        return object;                                                                             \
    }

#define TIME_ADDRESS(kind, name, ...)                                                              \
    static void *timed_##name(PARAMETERS(__VA_ARGS__))                                             \
    {                                                                                              \
        TIMED(kind, name, void *address, __VA_ARGS__);                                             \
        return address;                                                                            \
    }

OPENCL_FUNCTIONS(TIME_STATUS, TIME_OBJECT, TIME_ADDRESS)

#define INSTALL(kind, name, ...) REPLACE(table, name, timed_##name);

static void install_tracing(cl_icd_dispatch *table)
{
    first_call_ended("clGetPlatformIDs");
    driver = *table;
    install_contexts(table);
    install_programs(table);
    install_kernels(table);
    install_commands(table);
    install_forcing(table);
}

static void install_timing(cl_icd_dispatch *table)
{
    inner = *table;
    OPENCL_FUNCTIONS(INSTALL, INSTALL, INSTALL)
}

/* A run that is only recorded has no memory for measurements, and pays for none. */
void probe_install(cl_icd_dispatch *table)
{
    if (probe_is_installed)
        return;
    const cl_icd_dispatch real = *table;
    bool is_attached = recorder_attach(PROBE_OPENCL);
    bool traces = is_attached && !shared->settings.is_untraced;
    if (is_attached && *shared->settings.cpu_as_gpu_vendor)
        install_cpu_as_gpu(table);
    bool sleeps = waits_should_sleep();
    if (sleeps)
        install_sleeping(table);
    if (traces)
        install_tracing(table);
    probe_is_installed = install_recording(table, &real) || is_attached || sleeps;
    if (traces)
        install_timing(table);
}
