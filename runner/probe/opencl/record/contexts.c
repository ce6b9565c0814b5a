/* Records contexts and queues. */
#include "probe/opencl/record/objects.h"

#include <stdio.h>
#include <string.h>

enum { LONGEST_LINE = 256, MOST_DEVICES = 64 };

typedef char Line[LONGEST_LINE];

static Object *define_context(cl_device_id device)
{
    cl_platform_id platform = NULL;
    Line lines[5] = {""}, version = "";
    direct.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    direct.clGetPlatformInfo(platform, CL_PLATFORM_NAME, LONGEST_LINE - 1, lines[0], NULL);
    direct.clGetPlatformInfo(platform, CL_PLATFORM_VERSION, LONGEST_LINE - 1, lines[1], NULL);
    direct.clGetDeviceInfo(device, CL_DEVICE_NAME, LONGEST_LINE - 1, lines[2], NULL);
    direct.clGetDeviceInfo(device, CL_DEVICE_VENDOR, LONGEST_LINE - 1, lines[3], NULL);
    direct.clGetDeviceInfo(device, CL_DRIVER_VERSION, LONGEST_LINE - 1, lines[4], NULL);
    direct.clGetDeviceInfo(device, CL_DEVICE_VERSION, LONGEST_LINE - 1, version, NULL);
    FOR_EACH_ROW (line, lines)
        for (char *at = *line; (at = strchr(at, '\n'));)
            *at = ' ';
    char text[sizeof lines];
    snprintf(text, sizeof text, "%.255s\n%.255s\n%.255s\n%.255s\n%.255s", lines[0], lines[1],
             lines[2], lines[3], lines[4]);
    Object *context = object_new(OBJECT_CONTEXT, NULL);
    if (!context)
        return NULL;
    note_process();
    context->context.device = device;
    context->context.is_at_least_1_2 = strcmp(version, "OpenCL 1.2") >= 0;
    define(context, (Outgoing){.fields.type = ENTRY_CONTEXT, .text = text}, (Parts){0});
    return context;
}

static Object *begin_context(cl_uint count, const cl_device_id *devices)
{
    SCOPED_LOCK(is_locked);
    if (!is_locked || !count || !devices || !*devices)
        return NULL;
    for (cl_uint i = 1; i < count; i++)
        if (devices[i] != *devices)
            note_unsupported("several devices in one context");
    return define_context(*devices);
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices, ContextCallback *callback, void *user,
                                 cl_int *status)
{
    NEEDS_STATUS(status);
    Object *context = begin_context(count, devices);
    return creation_returned(
        context, onward.clCreateContext(properties, count, devices, callback, user, status), status,
        "clCreateContext");
}

/* The device is not known beforehand, so this entry comes after its call. */
static cl_context create_context_from_type(const cl_context_properties *properties,
                                           cl_device_type type, ContextCallback *callback,
                                           void *user, cl_int *status)
{
    NEEDS_STATUS(status);
    cl_context handle = onward.clCreateContextFromType(properties, type, callback, user, status);
    cl_device_id devices[MOST_DEVICES] = {0};
    size_t size = 0;
    if (handle && direct.clGetContextInfo(handle, CL_CONTEXT_DEVICES, sizeof devices, devices,
                                          &size) != CL_SUCCESS)
        size = 0;
    return creation_returned(begin_context((cl_uint)(size / sizeof(cl_device_id)), devices), handle,
                             status, "clCreateContextFromType");
}

static Object *begin_queue(cl_context handle, cl_command_queue_properties flags)
{
    SCOPED_LOCK(is_locked);
    Object *context = is_locked ? object_of(handle, OBJECT_CONTEXT) : NULL;
    if (context && flags & CL_QUEUE_ON_DEVICE) {
        note_unsupported("queues on the device");
        return NULL;
    }
    Object *queue = context ? object_new(OBJECT_QUEUE, context) : NULL;
    if (!queue)
        return NULL;
    queue->queue.is_out_of_order = flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;
    define(queue, (Outgoing){.fields = {ENTRY_QUEUE, .flags = flags}}, (Parts){0});
    return queue;
}

static Queue create_queue(cl_context context, cl_device_id device, cl_bitfield flags,
                          cl_int *status)
{
    NEEDS_STATUS(status);
    Object *queue = begin_queue(context, flags);
    return creation_returned(queue, onward.clCreateCommandQueue(context, device, flags, status),
                             status, "clCreateCommandQueue");
}

/* The other properties are hints, such as a priority, and change no result. */
static Queue create_queue_with_properties(cl_context context, cl_device_id device,
                                          const cl_queue_properties *properties, cl_int *status)
{
    NEEDS_STATUS(status);
    cl_command_queue_properties flags = 0;
    for (const cl_queue_properties *at = properties; at && at[0]; at += 2)
        if (at[0] == CL_QUEUE_PROPERTIES)
            flags = at[1];
    Object *queue = begin_queue(context, flags);
    return creation_returned(
        queue, onward.clCreateCommandQueueWithProperties(context, device, properties, status),
        status, "clCreateCommandQueueWithProperties");
}

void close_own_queue(Object *context)
{
    if (context->context.own_queue)
        direct.clReleaseCommandQueue(context->context.own_queue);
    context->context.own_queue = NULL;
}

void record_contexts(cl_icd_dispatch *table)
{
    REPLACE(table, clCreateContext, create_context);
    REPLACE(table, clCreateContextFromType, create_context_from_type);
    REPLACE(table, clCreateCommandQueue, create_queue);
    REPLACE(table, clCreateCommandQueueWithProperties, create_queue_with_properties);
}
