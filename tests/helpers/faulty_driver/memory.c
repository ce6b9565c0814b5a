/* These habits are legal. They show an app's bugs as a card with memory of its own does. */
#include "driver.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { PADDING = 256, MAX_BUFFERS = 4096 };

typedef struct {
    cl_mem handle;
    size_t size; /* It leaves out the padding. */
    char *host;  /* It is the app's memory, of which the buffer is a copy. */
    size_t mapped_size;
    cl_map_flags mapped_for;
} Buffer;

static Buffer buffers[MAX_BUFFERS];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static Buffer *find(cl_mem handle)
{
    for (Buffer *buffer = buffers; buffer < buffers + MAX_BUFFERS; buffer++)
        if (buffer->handle == handle)
            return buffer;
    return NULL;
}

static void forget(cl_mem handle, void *buffer)
{
    (void)handle;
    ((Buffer *)buffer)->handle = NULL;
}

static cl_mem remembered(Buffer made)
{
    if (!made.handle)
        return NULL;
    pthread_mutex_lock(&lock);
    Buffer *buffer = find(NULL);
    if (!buffer)
        refuse("too many buffers", "at most 4096 can be alive");
    *buffer = made;
    pthread_mutex_unlock(&lock);
    real.clSetMemObjectDestructorCallback(made.handle, forget, buffer);
    return made.handle;
}

static void write_garbage(unsigned char *bytes, size_t from, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[i] = (unsigned char)seeded_hash(from + i);
}

static cl_mem create_with_garbage(cl_context context, cl_mem_flags flags, size_t size, void *host,
                                  cl_int *status)
{
    bool copies = flags & CL_MEM_COPY_HOST_PTR;
    if (!size || size > 1UL << 32 || flags & CL_MEM_USE_HOST_PTR || copies != (host != NULL))
        return real.clCreateBuffer(context, flags, size, host, status);
    unsigned char *bytes = allocate(size + PADDING);
    size_t given = host ? size : 0;
    if (host)
        memcpy(bytes, host, size);
    write_garbage(bytes + given, given, size + PADDING - given);
    cl_mem handle =
        real.clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, size + PADDING, bytes, status);
    free(bytes);
    return remembered((Buffer){.handle = handle, .size = size});
}

static cl_int hide_padding(cl_mem handle, cl_mem_info name, size_t size, void *value,
                           size_t *needed)
{
    const Buffer *buffer = handle && name == CL_MEM_SIZE ? find(handle) : NULL;
    return buffer ? answer(&buffer->size, sizeof buffer->size, size, value, needed)
                  : real.clGetMemObjectInfo(handle, name, size, value, needed);
}

static void check_padding(cl_command_queue queue, const Buffer *buffer)
{
    unsigned char expected[PADDING], found[PADDING];
    write_garbage(expected, buffer->size, PADDING);
    if (real.clEnqueueReadBuffer(queue, buffer->handle, CL_TRUE, buffer->size, PADDING, found, 0,
                                 NULL, NULL) ||
        !memcmp(expected, found, PADDING))
        return;
    fputs("Memory access fault by GPU node-1. Reason: Page not present.\n", stderr);
    abort();
}

static cl_int run_within_bounds(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                                const size_t *offset, const size_t *global, const size_t *local,
                                cl_uint count, const cl_event *earlier, cl_event *event)
{
    cl_int status = real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                count, earlier, event);
    real.clFinish(queue);
    for (cl_uint index = 0; index < MAX_ARGUMENTS && status == CL_SUCCESS; index++) {
        cl_mem handle = buffer_argument(kernel, index);
        const Buffer *buffer = handle ? find(handle) : NULL;
        if (buffer)
            check_padding(queue, buffer);
    }
    return status;
}

static cl_mem create_as_copy(cl_context context, cl_mem_flags flags, size_t size, void *host,
                             cl_int *status)
{
    if (!(flags & CL_MEM_USE_HOST_PTR))
        return real.clCreateBuffer(context, flags, size, host, status);
    flags ^= CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR;
    return remembered((Buffer){.handle = real.clCreateBuffer(context, flags, size, host, status),
                               .size = size,
                               .host = host});
}

/* A buffer can have only one map at a time. */
static void *map_by_reading(cl_command_queue queue, cl_mem handle, cl_bool blocking,
                            cl_map_flags flags, size_t offset, size_t size, cl_uint count,
                            const cl_event *earlier, cl_event *event, cl_int *status)
{
    Buffer *buffer = handle ? find(handle) : NULL;
    if (!buffer)
        return real.clEnqueueMapBuffer(queue, handle, blocking, flags, offset, size, count, earlier,
                                       event, status);
    cl_int result = real.clEnqueueReadBuffer(queue, handle, blocking, offset, size,
                                             buffer->host + offset, count, earlier, event);
    buffer->mapped_size = result ? 0 : size;
    buffer->mapped_for = flags;
    if (status)
        *status = result;
    return result ? NULL : buffer->host + offset;
}

static cl_int unmap_by_writing(cl_command_queue queue, cl_mem handle, void *mapped, cl_uint count,
                               const cl_event *earlier, cl_event *event)
{
    Buffer *buffer = handle ? find(handle) : NULL;
    if (!buffer || !buffer->mapped_size)
        return real.clEnqueueUnmapMemObject(queue, handle, mapped, count, earlier, event);
    size_t size = buffer->mapped_size;
    buffer->mapped_size = 0;
    if (buffer->mapped_for == CL_MAP_READ)
        return real.clEnqueueMarkerWithWaitList(queue, count, earlier, event);
    return real.clEnqueueWriteBuffer(queue, handle, CL_TRUE,
                                     (size_t)((char *)mapped - buffer->host), size, mapped, count,
                                     earlier, event);
}

bool install_memory_habit(cl_icd_dispatch *table)
{
    if (fault_is("cached-host-memory")) {
        table->clCreateBuffer = create_as_copy;
        table->clEnqueueMapBuffer = map_by_reading;
        table->clEnqueueUnmapMemObject = unmap_by_writing;
        return true;
    }
    if (!fault_is("garbage") && !fault_is("strict-bounds"))
        return false;
    table->clCreateBuffer = create_with_garbage;
    table->clGetMemObjectInfo = hide_padding;
    if (fault_is("strict-bounds")) {
        follow_arguments(table);
        table->clEnqueueNDRangeKernel = run_within_bounds;
    }
    return true;
}
