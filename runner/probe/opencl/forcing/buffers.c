/* Fills new buffers, and keeps CL_MEM_USE_HOST_PTR buffers apart from the app's memory, as a card
 * with memory of its own does. A map of such a buffer becomes a read, and its unmap a write. */
#include "probe/opencl/forcing/forcing.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* This is either a whole private buffer or one map of it. */
typedef struct HostRange {
    struct HostRange *next;
    cl_mem buffer;
    bool is_map;
    char *address;
    size_t offset, size;
    cl_bitfield flags; /* These are the app's flags for the buffer or for the map. */
} HostRange;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static HostRange *ranges;

static void add_range(HostRange *range)
{
    pthread_mutex_lock(&lock);
    range->next = ranges;
    ranges = range;
    pthread_mutex_unlock(&lock);
}

/* Removes a map at `address` from the list, or else any range of the buffer if that is NULL. */
static HostRange *take_range(cl_mem buffer, const void *address)
{
    pthread_mutex_lock(&lock);
    HostRange **link = &ranges;
    while (*link && ((*link)->buffer != buffer ||
                     (address && (!(*link)->is_map || (*link)->address != address))))
        link = &(*link)->next;
    HostRange *range = *link;
    if (range)
        *link = range->next;
    pthread_mutex_unlock(&lock);
    return range;
}

/* The result has no address unless the buffer is private, or a sub-buffer of one that is. */
static HostRange private_range(cl_mem buffer)
{
    HostRange found = {0};
    if (!is_forced(FORCE_PRIVATE_BUFFERS) || !buffer)
        return found;
    cl_mem parent = NULL;
    size_t offset = 0;
    driver.clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL);
    if (parent)
        driver.clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof offset, &offset, NULL);
    pthread_mutex_lock(&lock);
    for (const HostRange *range = ranges; range; range = range->next)
        if (!range->is_map && range->buffer == (parent ? parent : buffer))
            found = (HostRange){.address = range->address + offset, .flags = range->flags};
    pthread_mutex_unlock(&lock);
    return found;
}

static void forget_buffer(cl_mem buffer, void *unused)
{
    (void)unused;
    for (HostRange *range; (range = take_range(buffer, NULL));)
        free(range);
}

/* Gives NULL if the buffer has to be made as the app asked. */
static cl_mem create_private(cl_context context, cl_mem_flags flags, size_t size, void *host)
{
    cl_mem_flags dropped = CL_MEM_USE_HOST_PTR | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY;
    if (flags & (CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR))
        return NULL;
    cl_mem buffer =
        driver.clCreateBuffer(context, (flags & ~dropped) | CL_MEM_COPY_HOST_PTR, size, host, NULL);
    HostRange *range = buffer ? malloc(sizeof *range) : NULL;
    if (range && driver.clSetMemObjectDestructorCallback(buffer, forget_buffer, NULL) == 0) {
        *range = (HostRange){.buffer = buffer, .address = host, .flags = flags};
        add_range(range);
        return buffer;
    }
    free(range);
    if (buffer)
        driver.clReleaseMemObject(buffer);
    return NULL;
}

/* The app may have no queue yet, and the ones that it has may be held up. */
static bool fill_buffer(cl_context context, cl_mem buffer, size_t size)
{
    enum { MOST_DEVICES = 64, LONGEST_PATTERN = 128 };
    cl_device_id devices[MOST_DEVICES];
    if (driver.clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof devices, devices, NULL))
        return false;
    Queue queue = driver.clCreateCommandQueue(context, devices[0], 0, NULL);
    if (!queue)
        return false;
    unsigned char pattern[LONGEST_PATTERN];
    memset(pattern, shared->settings.forcing.fill, sizeof pattern);
    size_t length = sizeof pattern;
    while (size % length)
        length /= 2;
    bool is_filled =
        !driver.clEnqueueFillBuffer(queue, buffer, pattern, length, 0, size, 0, NULL, NULL) &&
        !driver.clFinish(queue);
    driver.clReleaseCommandQueue(queue);
    return is_filled;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    bool fills = selects_call(FORCE_FILL) && !host;
    if (selects_call(FORCE_PRIVATE_BUFFERS) && flags & CL_MEM_USE_HOST_PTR && host) {
        cl_mem private = create_private(context, flags, size, host);
        note_outcome(FORCE_PRIVATE_BUFFERS, private);
        if (private && status)
            *status = CL_SUCCESS;
        if (private)
            return private;
    }
    cl_mem buffer = unforced.clCreateBuffer(context, flags, size, host, status);
    if (buffer && fills)
        note_outcome(FORCE_FILL, fill_buffer(context, buffer, size));
    return buffer;
}

void *map_any_buffer(Queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                     size_t offset, size_t size, cl_uint count, Events earlier, cl_event *event,
                     cl_int *status)
{
    char *host = private_range(buffer).address;
    if (!host)
        return unforced.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, count,
                                           earlier, event, status);
    HostRange *map = malloc(sizeof *map);
    cl_int result = map ? unforced.clEnqueueReadBuffer(queue, buffer, blocking, offset, size,
                                                       host + offset, count, earlier, event)
                        : CL_OUT_OF_HOST_MEMORY;
    if (status)
        *status = result;
    if (result != CL_SUCCESS) {
        free(map);
        return NULL;
    }
    *map = (HostRange){NULL, buffer, true, host + offset, offset, size, flags};
    add_range(map);
    return host + offset;
}

cl_int unmap_any_buffer(Queue queue, cl_mem buffer, void *address, cl_uint count, Events earlier,
                        cl_event *event)
{
    HostRange *map = address ? take_range(buffer, address) : NULL;
    if (!map)
        return unforced.clEnqueueUnmapMemObject(queue, buffer, address, count, earlier, event);
    cl_int status = map->flags == CL_MAP_READ
                        ? unforced.clEnqueueMarkerWithWaitList(queue, count, earlier, event)
                        : unforced.clEnqueueWriteBuffer(queue, buffer, CL_FALSE, map->offset,
                                                        map->size, address, count, earlier, event);
    if (status == CL_SUCCESS)
        free(map);
    else
        add_range(map);
    return status;
}

static cl_int get_buffer_info(cl_mem buffer, cl_mem_info name, size_t size, void *value,
                              size_t *size_needed)
{
    cl_int status = unforced.clGetMemObjectInfo(buffer, name, size, value, size_needed);
    HostRange range = status == CL_SUCCESS && value ? private_range(buffer) : (HostRange){0};
    if (range.address && name == CL_MEM_HOST_PTR)
        memcpy(value, &range.address, sizeof range.address);
    if (range.address && name == CL_MEM_FLAGS)
        memcpy(value, &range.flags, sizeof range.flags);
    return status;
}

void install_forced_buffers(cl_icd_dispatch *table)
{
    REPLACE(table, clCreateBuffer, create_buffer);
    REPLACE(table, clGetMemObjectInfo, get_buffer_info);
}
