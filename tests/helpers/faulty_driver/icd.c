/* Every OpenCL object points at its driver's table of functions. Changing the real driver's table
 * in place therefore reaches all calls, and no object has to be wrapped. */
#include "driver.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))

cl_icd_dispatch real;
static cl_platform_id platform;

cl_int answer(const void *reply, size_t length, size_t size, void *value, size_t *needed)
{
    if (value && size < length)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, reply, length);
    if (needed)
        *needed = length;
    return CL_SUCCESS;
}

static cl_int platform_info(cl_platform_id asked, cl_platform_info name, size_t size, void *value,
                            size_t *needed)
{
    char text[1024] = "Faulty ";
    size_t used = strlen(text);
    if (name != CL_PLATFORM_NAME)
        return real.clGetPlatformInfo(asked, name, size, value, needed);
    cl_int status = real.clGetPlatformInfo(asked, name, sizeof text - used, text + used, NULL);
    return status ? status : answer(text, strlen(text) + 1, size, value, needed);
}

static cl_int devices_as_gpus(cl_platform_id asked, cl_device_type type, cl_uint size,
                              cl_device_id *devices, cl_uint *count)
{
    return type & CL_DEVICE_TYPE_GPU
               ? real.clGetDeviceIDs(asked, CL_DEVICE_TYPE_ALL, size, devices, count)
               : CL_DEVICE_NOT_FOUND;
}

static cl_platform_id real_platform(void)
{
    void *library = dlopen(settings.real, RTLD_NOW | RTLD_LOCAL);
    if (!library)
        refuse("cannot load the real driver", dlerror());
    void *(*address_of)(const char *);
    clIcdGetPlatformIDsKHR_fn list_platforms = NULL;
    *(void **)&address_of = dlsym(library, "clGetExtensionFunctionAddress");
    if (address_of)
        *(void **)&list_platforms = address_of("clIcdGetPlatformIDsKHR");
    cl_platform_id first = NULL;
    if (!list_platforms || list_platforms(1, &first, NULL) != CL_SUCCESS || !first)
        refuse("the real driver has no platform", settings.real);
    return first;
}

static void start(void)
{
    read_settings();
    platform = real_platform();
    cl_icd_dispatch *table = *(cl_icd_dispatch **)platform;
    size_t into_page = (uintptr_t)table % (size_t)getpagesize();
    if (mprotect((char *)table - into_page, into_page + sizeof *table, PROT_READ | PROT_WRITE))
        refuse("cannot change the real driver's table", strerror(errno));
    real = *table;
    table->clGetPlatformInfo = platform_info;
    if (settings.builds)
        note_builds(table);
    if (fault_is("gpu"))
        table->clGetDeviceIDs = devices_as_gpus;
    else if (!fault_is("none") && !install_launch_fault(table) && !install_other_fault(table) &&
             !install_memory_habit(table) && !install_timing_habit(table))
        refuse("unknown fault", settings.fault);
}

EXPORTED cl_int clIcdGetPlatformIDsKHR(cl_uint num_entries, cl_platform_id *platforms,
                                       cl_uint *num_platforms)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start);
    if (platforms && num_entries)
        *platforms = platform;
    if (num_platforms)
        *num_platforms = 1;
    return CL_SUCCESS;
}

EXPORTED void *clGetExtensionFunctionAddress(const char *func_name)
{
    if (!strcmp(func_name, "clIcdGetPlatformIDsKHR"))
        return __extension__(void *) clIcdGetPlatformIDsKHR;
    return strcmp(func_name, "clGetPlatformInfo") ? NULL : __extension__(void *) platform_info;
}
