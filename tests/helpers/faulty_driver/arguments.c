#include "driver.h"

#include <pthread.h>
#include <search.h>
#include <string.h>

typedef struct {
    void *handle;
    bool alive;                      /* This is for a buffer. */
    cl_mem arguments[MAX_ARGUMENTS]; /* These are for a kernel. */
} Object;

static void *objects;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int by_handle(const void *left, const void *right)
{
    return memcmp(left, right, sizeof(void *));
}

/* Objects are never freed, since a driver soon gives the same handle again. */
static Object *object_of(void *handle, bool create)
{
    pthread_mutex_lock(&lock);
    Object **found = tfind(&handle, &objects, by_handle);
    if (!found && create) {
        Object *object = allocate(sizeof *object);
        object->handle = handle;
        found = tsearch(object, &objects, by_handle);
    }
    Object *object = found ? *found : NULL;
    pthread_mutex_unlock(&lock);
    return object;
}

static void forget_buffer(cl_mem buffer, void *object)
{
    (void)buffer;
    ((Object *)object)->alive = false;
}

static cl_mem remembered(cl_mem buffer)
{
    if (!buffer)
        return NULL;
    Object *object = object_of(buffer, true);
    object->alive = true;
    real.clSetMemObjectDestructorCallback(buffer, forget_buffer, object);
    return buffer;
}

static cl_api_clCreateBuffer next_create_buffer;

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    return remembered(next_create_buffer(context, flags, size, host, status));
}

static cl_mem create_sub_buffer(cl_mem whole, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *region, cl_int *status)
{
    return remembered(real.clCreateSubBuffer(whole, flags, type, region, status));
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    cl_int status = real.clSetKernelArg(kernel, index, size, value);
    if (status == CL_SUCCESS && index < MAX_ARGUMENTS) {
        cl_mem buffer = NULL;
        if (value && size == sizeof(cl_mem))
            memcpy(&buffer, value, sizeof(cl_mem));
        object_of(kernel, true)->arguments[index] = buffer;
    }
    return status;
}

cl_mem buffer_argument(cl_kernel kernel, cl_uint index)
{
    cl_uint count = 0;
    real.clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    const Object *owner = index < count ? object_of(kernel, false) : NULL;
    const Object *buffer = owner ? object_of(owner->arguments[index], false) : NULL;
    return buffer && buffer->alive ? buffer->handle : NULL;
}

void follow_arguments(cl_icd_dispatch *table)
{
    next_create_buffer = table->clCreateBuffer;
    table->clCreateBuffer = create_buffer;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clSetKernelArg = set_argument;
}
