/* Implements --cpu-as-gpu. BOINC's library and stock apps choose a device by its type and vendor,
 * so those two are changed. */
#include "probe/opencl/probe.h"

#include <string.h>

static cl_icd_dispatch real;

static bool asks_for_gpu(cl_device_type type)
{
    return type != CL_DEVICE_TYPE_ALL && type & CL_DEVICE_TYPE_GPU;
}

/* A task may have been meant for a host's third GPU, so the processor is listed often enough for
 * that number to exist. Real GPUs are left out, or the task might run on one while the report says
 * that it did not. */
static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint size,
                             cl_device_id *devices, cl_uint *count)
{
    if (!(type & CL_DEVICE_TYPE_GPU) || (devices && !size))
        return real.clGetDeviceIDs(platform, type, size, devices, count);
    cl_device_id processor;
    cl_int status = real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &processor, NULL);
    cl_uint copies = status == CL_SUCCESS ? shared->settings.cpu_as_gpu_count : 0;
    for (cl_uint i = 0; devices && i < copies && i < size; i++)
        devices[i] = processor;
    if (count)
        *count = copies;
    if (copies)
        shared->cpu_shown_as_gpu = true;
    return status;
}

static cl_context create_context_from_type(const cl_context_properties *properties,
                                           cl_device_type type, ContextCallback *callback,
                                           void *user, cl_int *status)
{
    cl_context context = real.clCreateContextFromType(
        properties, asks_for_gpu(type) ? CL_DEVICE_TYPE_CPU : type, callback, user, status);
    if (context && asks_for_gpu(type))
        shared->cpu_shown_as_gpu = true;
    return context;
}

static cl_int return_info(const void *bytes, size_t length, size_t size, void *value,
                          size_t *size_needed)
{
    if (value && size < length)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, bytes, length);
    if (size_needed)
        *size_needed = length;
    return CL_SUCCESS;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t size, void *value,
                              size_t *size_needed)
{
    cl_device_type type = 0;
    if (name == CL_DEVICE_TYPE || name == CL_DEVICE_VENDOR)
        real.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (!(type & CL_DEVICE_TYPE_CPU))
        return real.clGetDeviceInfo(device, name, size, value, size_needed);
    const char *vendor = shared->settings.cpu_as_gpu_vendor;
    type = CL_DEVICE_TYPE_GPU;
    return name == CL_DEVICE_TYPE
               ? return_info(&type, sizeof type, size, value, size_needed)
               : return_info(vendor, strlen(vendor) + 1, size, value, size_needed);
}

void install_cpu_as_gpu(cl_icd_dispatch *table)
{
    real = *table;
    REPLACE(table, clGetDeviceIDs, get_device_ids);
    REPLACE(table, clCreateContextFromType, create_context_from_type);
    REPLACE(table, clGetDeviceInfo, get_device_info);
}
