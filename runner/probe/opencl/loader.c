/* This is the probe's entry point for an OpenCL loader without layers. The app finds this library
 * first under the name libOpenCL.so.1, whether it links it or opens it. Each call is passed on to
 * the real loader. */
#include "probe/opencl/probe.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdlib.h>

static cl_icd_dispatch table;

#define FIND(kind, name, ...) *(void **)&table.name = dlsym(loader, #name);

static void load_real_loader(void)
{
    const char *path = getenv(LOADER_VARIABLE);
    void *loader = path ? dlopen(path, RTLD_NOW) : NULL;
    if (!loader)
        return;
    OPENCL_FUNCTIONS(FIND, FIND, FIND)
    FIND(CALL_HOST, clUnloadCompiler, void)
    FIND(CALL_HOST, clSVMFree, void)
    probe_install(&table);
}

static const cl_icd_dispatch *functions(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_real_loader);
    return &table;
}

/* An old loader lacks the newer functions. */
#define PASS_ON(Result, name, failure, ...)                                                        \
    EXPORTED Result name(PARAMETERS(__VA_ARGS__))                                                  \
    {                                                                                              \
        return functions()->name ? table.name(ARGUMENTS(__VA_ARGS__)) : (failure);                 \
    }

static void *no_object(cl_int *status)
{
    if (status)
        *status = CL_INVALID_OPERATION;
    return NULL;
}

#define PASS_STATUS(kind, name, ...) PASS_ON(cl_int, name, CL_INVALID_OPERATION, __VA_ARGS__)
#define PASS_OBJECT(kind, name, Object, ...) PASS_ON(Object, name, no_object(p1), __VA_ARGS__)
#define PASS_ADDRESS(kind, name, ...) PASS_ON(void *, name, NULL, __VA_ARGS__)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the macro numbers them. */
OPENCL_FUNCTIONS(PASS_STATUS, PASS_OBJECT, PASS_ADDRESS)
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

EXPORTED cl_int clUnloadCompiler(void)
{
    return functions()->clUnloadCompiler ? table.clUnloadCompiler() : CL_SUCCESS;
}

EXPORTED void clSVMFree(cl_context context, void *svm_pointer)
{
    if (functions()->clSVMFree)
        table.clSVMFree(context, svm_pointer);
}
