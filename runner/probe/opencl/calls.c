/* Times every call, and notes the ones that fail. */
#include "probe/opencl/probe.h"

cl_icd_dispatch driver;
static cl_icd_dispatch inner;

static Call call_named(_Atomic TallyId *remembered, const char *name, Part part)
{
    if (!*remembered)
        *remembered = tally_named(TALLY_CALL, name);
    return (Call){*remembered, part, false};
}

#define TIMED(part, name, result, ...)                                                             \
    static _Atomic TallyId remembered;                                                             \
    Call call = call_named(&remembered, #name, part);                                              \
    Lane *lane = own_lane();                                                                       \
    call_begin(lane, call);                                                                        \
    result = inner.name(ARGUMENTS(__VA_ARGS__));                                                   \
    call_end(lane, call)

#define TIME_STATUS(part, name, ...)                                                               \
    static cl_int timed_##name(PARAMETERS(__VA_ARGS__))                                            \
    {                                                                                              \
        TIMED(part, name, cl_int status, __VA_ARGS__);                                             \
        record_status(#name, status);                                                              \
        return status;                                                                             \
    }

#define TIME_OBJECT(part, name, Object, ...)                                                       \
    static Object timed_##name(PARAMETERS(__VA_ARGS__))                                            \
    {                                                                                              \
        cl_int status = CL_SUCCESS;                                                                \
        p1 = p1 ? p1 : &status;                                                                    \
        TIMED(part, name, Object object, __VA_ARGS__);                                             \
        record_status(#name, object ? CL_SUCCESS : *p1);                                           \
        return object;                                                                             \
    }

#define TIME_ADDRESS(part, name, ...)                                                              \
    static void *timed_##name(PARAMETERS(__VA_ARGS__))                                             \
    {                                                                                              \
        TIMED(part, name, void *address, __VA_ARGS__);                                             \
        return address;                                                                            \
    }

OPENCL_FUNCTIONS(TIME_STATUS, TIME_OBJECT, TIME_ADDRESS)

#define INSTALL(part, name, ...) REPLACE(table, name, timed_##name);

void probe_install(cl_icd_dispatch *table)
{
    if (ledger || !recorder_attach(PROBE_OPENCL))
        return;
    first_call_ended("clGetPlatformIDs");
    if (*ledger->settings.presented_vendor)
        install_disguise(table);
    driver = *table;
    install_contexts(table);
    install_commands(table);
    inner = *table;
    OPENCL_FUNCTIONS(INSTALL, INSTALL, INSTALL)
}
