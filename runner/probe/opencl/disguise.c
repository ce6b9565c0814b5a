/* --cpu-as-gpu. BOINC's library and stock apps look at a device's type and vendor. */
#include "probe/opencl/probe.h"

#include <string.h>

static cl_icd_dispatch real;

static bool asks_for_gpu(cl_device_type type)
{
    return type != CL_DEVICE_TYPE_ALL && type & CL_DEVICE_TYPE_GPU;
}

/* A task may have been meant for a host's third GPU, so the one device is listed that often. Real
 * GPUs are left out, or the task might run on one while the report says that it did not. */
static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                             cl_device_id *devices, cl_uint *count)
{
    if (!(type & CL_DEVICE_TYPE_GPU) || (devices && !room))
        return real.clGetDeviceIDs(platform, type, room, devices, count);
    cl_device_id processor;
    cl_int status = real.clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &processor, NULL);
    cl_uint copies = status == CL_SUCCESS ? ledger->settings.presented_copies : 0;
    for (cl_uint i = 0; devices && i < copies && i < room; i++)
        devices[i] = processor;
    if (count)
        *count = copies;
    if (copies)
        ledger->presented = true;
    return status;
}

static cl_context create_context_from_type(const cl_context_properties *properties,
                                           cl_device_type type, ContextNotice *notice, void *user,
                                           cl_int *status)
{
    cl_context context = real.clCreateContextFromType(
        properties, asks_for_gpu(type) ? CL_DEVICE_TYPE_CPU : type, notice, user, status);
    if (context && asks_for_gpu(type))
        ledger->presented = true;
    return context;
}

static cl_int answer(const void *bytes, size_t length, size_t room, void *value, size_t *needed)
{
    if (value && room < length)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, bytes, length);
    if (needed)
        *needed = length;
    return CL_SUCCESS;
}

static cl_int get_device_info(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *needed)
{
    cl_device_type type = 0;
    if (name == CL_DEVICE_TYPE || name == CL_DEVICE_VENDOR)
        real.clGetDeviceInfo(device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (!(type & CL_DEVICE_TYPE_CPU))
        return real.clGetDeviceInfo(device, name, room, value, needed);
    const char *vendor = ledger->settings.presented_vendor;
    type = CL_DEVICE_TYPE_GPU;
    return name == CL_DEVICE_TYPE ? answer(&type, sizeof type, room, value, needed)
                                  : answer(vendor, strlen(vendor) + 1, room, value, needed);
}

void install_disguise(cl_icd_dispatch *table)
{
    real = *table;
    REPLACE(table, clGetDeviceIDs, get_device_ids);
    REPLACE(table, clCreateContextFromType, create_context_from_type);
    REPLACE(table, clGetDeviceInfo, get_device_info);
}
