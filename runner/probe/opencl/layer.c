/* This is the probe's entry point for an OpenCL loader that supports layers. OPENCL_LAYERS names
 * this library. */
#include "probe/opencl/probe.h"

#include <dlfcn.h>
#include <string.h>

/* These declarations come from cl_layer.h, which older sets of headers lack. */
enum { LAYER_API_VERSION = 0x4240, LAYER_API_VERSION_100 = 100 };
EXPORTED cl_int clGetLayerInfo(cl_uint name, size_t size, void *value, size_t *size_needed);
EXPORTED cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count,
                            const cl_icd_dispatch **own_table);
EXPORTED cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *target,
                                          cl_uint *own_count, const cl_icd_dispatch **own_table,
                                          const cl_ulong *properties);
EXPORTED cl_int clDeinitLayer(void);

cl_int clGetLayerInfo(cl_uint name, size_t size, void *value, size_t *size_needed)
{
    cl_uint version = LAYER_API_VERSION_100;
    if (name != LAYER_API_VERSION || (value && size < sizeof version))
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, &version, sizeof version);
    if (size_needed)
        *size_needed = sizeof version;
    return CL_SUCCESS;
}

/* The collector thread calls the loader, so the app's dlclose must not unload that. */
static void keep_loaded(const void *address)
{
    Dl_info library;
    if (dladdr(address, &library))
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

static cl_int start_layer(const void *caller, cl_uint count, const cl_icd_dispatch *target,
                          cl_uint *own_count, const cl_icd_dispatch **own_table)
{
    static cl_icd_dispatch table;
    /* This is a second loader in the same process, and it cannot share the first one's tables. */
    if (probe_is_installed)
        return CL_INVALID_OPERATION;
    cl_uint known = sizeof table / sizeof(void *);
    *own_count = count < known ? count : known;
    memcpy(&table, target, *own_count * sizeof(void *));
    probe_install(&table);
    keep_loaded(caller);
    *own_table = &table;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count,
                   const cl_icd_dispatch **own_table)
{
    return start_layer(__builtin_return_address(0), count, target, own_count, own_table);
}

/* Khronos's loader has called only this one since 2026, and skips a layer that lacks it. */
cl_int clInitLayerWithProperties(cl_uint count, const cl_icd_dispatch *target, cl_uint *own_count,
                                 const cl_icd_dispatch **own_table, const cl_ulong *properties)
{
    (void)properties;
    return start_layer(__builtin_return_address(0), count, target, own_count, own_table);
}

/* That loader calls this at exit, just before it unloads the drivers. */
cl_int clDeinitLayer(void)
{
    collector_stop();
    return CL_SUCCESS;
}
