/* These cases are about host memory and the contents of buffers. */
#include "calls.h"

#include <string.h>
#include <sys/mman.h>

static void *map(cl_mem buffer, bool blocks, cl_map_flags flags)
{
    void *address = clEnqueueMapBuffer(queue, buffer, blocks, flags, 0, BYTES, 0, NULL, NULL, NULL);
    REQUIRE(address);
    return address;
}

static void unmap(cl_mem buffer, void *address)
{
    CHECK(clEnqueueUnmapMemObject(queue, buffer, address, 0, NULL, NULL));
}

/* The driver itself changes a write's source here, and fills it before another write. */
static void one_array(void)
{
    static Numbers numbers = {5};
    cl_mem first = new_buffer(0, NULL), second = new_buffer(0, NULL);
    start_write(queue, first, numbers, NULL);
    change(first);
    start_read(queue, first, numbers, NULL);
    start_write(queue, second, numbers, NULL);
    change(second);
    start_read(queue, first, numbers, NULL);
    start_read(queue, second, numbers, NULL);
}

static void maps(void)
{
    static _Alignas(4096) Numbers host;
    const cl_mem buffers[] = {new_buffer(CL_MEM_USE_HOST_PTR, host),
                              new_buffer(CL_MEM_ALLOC_HOST_PTR, NULL)};
    for (cl_uint i = 0; i < 4; i++) {
        cl_mem buffer = buffers[i / 2];
        cl_uint *numbers = map(buffer, true, CL_MAP_WRITE_INVALIDATE_REGION);
        fill_numbers(numbers, i);
        unmap(buffer, numbers);
        change(buffer);
        unmap(buffer, map(buffer, false, CL_MAP_WRITE));
        change(buffer);
        numbers = map(buffer, false, CL_MAP_READ | CL_MAP_WRITE);
        CHECK(clFinish(queue));
        numbers[3]++;
        change(seeded_buffer(1));
        unmap(buffer, numbers);
        change(buffer);
        read_back(buffer);
    }
}

/* This is the way to update a buffer from its own host memory that OpenCL allows. */
static void written_host_pointer(void)
{
    static _Alignas(4096) Numbers host;
    cl_mem more = new_buffer(CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, host), sum = seeded_buffer(1);
    set_buffer(kernel, 2, more);
    for (cl_uint i = 0; i < 2; i++) {
        fill_numbers(host, i);
        start_write(queue, more, host, NULL);
        change(sum);
        read_back(sum);
    }
    set_buffer(kernel, 2, NULL);
}

static void uninitialised(void)
{
    for (cl_uint i = 0; i < 4; i++)
        CHECK(clReleaseMemObject(seeded_buffer(i)));
    cl_mem plain = new_buffer(0, NULL), hidden = new_buffer(CL_MEM_HOST_NO_ACCESS, NULL);
    cl_mem copy = new_buffer(0, NULL);
    CHECK(clEnqueueFillBuffer(queue, plain, &(cl_uint){9}, 4, 8, 16, 0, NULL, NULL));
    change(hidden);
    CHECK(clEnqueueCopyBuffer(queue, hidden, copy, 0, 0, BYTES, 0, NULL, NULL));
    read_back(plain);
    read_back(copy);
}

static void rectangles(void)
{
    static Numbers from, to, later;
    const size_t origin[] = {4, 1, 0}, corner[] = {0, 0, 0}, region[] = {8, 2, 2};
    cl_mem first = seeded_buffer(1), second = seeded_buffer(2);
    fill_numbers(from, 3);
    CHECK(clEnqueueWriteBufferRect(queue, first, false, origin, corner, region, 16, 64, 0, 0, from,
                                   0, NULL, NULL));
    change(first);
    CHECK(clEnqueueCopyBufferRect(queue, first, second, origin, corner, region, 16, 64, 32, 128, 0,
                                  NULL, NULL));
    CHECK(clEnqueueReadBufferRect(queue, second, true, corner, origin, region, 32, 128, 16, 64, to,
                                  0, NULL, NULL));
    cl_event event;
    Queue unordered = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    CHECK(clEnqueueReadBufferRect(unordered, first, false, origin, corner, region, 16, 64, 0, 0,
                                  later, 0, NULL, &event));
    CHECK(clWaitForEvents(1, &event));
    memset(later, 0, BYTES);
    read_back(first);
    read_back(second);
}

static void refused_rectangles(void)
{
    static Numbers numbers;
    const size_t corner[] = {0, 0, 0}, region[] = {8, 2, 1};
    cl_mem buffer = seeded_buffer(1), hidden = new_buffer(CL_MEM_HOST_NO_ACCESS, NULL);
    REQUIRE(clEnqueueWriteBufferRect(queue, buffer, true, corner, corner, region, 4, 0, 0, 0,
                                     numbers, 0, NULL, NULL));
    REQUIRE(clEnqueueWriteBufferRect(queue, hidden, true, corner, corner, region, 16, 0, 0, 0,
                                     numbers, 0, NULL, NULL));
    change(buffer);
    read_back(buffer);
}

static void crashing_rectangle(void)
{
    const size_t corner[] = {0, 0, 0}, region[] = {8, 3, 1};
    void *page = mmap(NULL, BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(clEnqueueReadBufferRect(queue, seeded_buffer(1), true, corner, corner, region, 16, 0, 0,
                                  0, page, 0, NULL, NULL));
}

static void reused_source(void)
{
    static Numbers numbers;
    start_write(queue, new_buffer(0, NULL), numbers, NULL);
    numbers[5] = 1;
}

/* The app watches the data arrive, and takes the memory away before it waits. */
static void unmapped_target(void)
{
    volatile cl_uint *page =
        mmap(NULL, BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    start_read(queue, seeded_buffer(1), (void *)page, NULL);
    CHECK(clFlush(queue));
    for (cl_uint i = 0; i < COUNT; i++)
        while (!page[i])
            continue;
    REQUIRE(mprotect((void *)page, BYTES, PROT_NONE) == 0);
}

static void changed_host_pointer(void)
{
    static _Alignas(4096) Numbers host;
    cl_mem more = new_buffer(CL_MEM_USE_HOST_PTR | CL_MEM_READ_ONLY, host), sum = seeded_buffer(1);
    set_buffer(kernel, 2, more);
    for (cl_uint i = 2; i < 4; i++) {
        host[i] = 1;
        change(sum);
        read_back(sum);
    }
    set_buffer(kernel, 2, NULL);
}

/* A window that begins with the launch finds one map of each kind still open. */
static void open_maps(void)
{
    cl_mem written = seeded_buffer(1), read = seeded_buffer(2);
    cl_uint *numbers = map(written, true, CL_MAP_WRITE), *others = map(read, true, CL_MAP_READ);
    cl_mem changed = seeded_buffer(3);
    change(changed);
    fill_numbers(numbers, others[1]);
    unmap(written, numbers);
    unmap(read, others);
    read_back(written);
    read_back(changed);
}

/* The app looks at a new buffer and at an input, and never at what the kernel made. */
static void no_results(void)
{
    cl_mem pinned = new_buffer(CL_MEM_ALLOC_HOST_PTR, NULL);
    unmap(pinned, map(pinned, true, CL_MAP_READ | CL_MAP_WRITE));
    change(seeded_buffer(1));
    read_back(seeded_buffer(2));
}

const Case memory_cases[] = {{"one-array", one_array},
                             {"maps", maps},
                             {"written-host-pointer", written_host_pointer},
                             {"uninitialised", uninitialised},
                             {"rectangles", rectangles},
                             {"refused-rectangles", refused_rectangles},
                             {"crashing-rectangle", crashing_rectangle},
                             {"reused-source", reused_source},
                             {"unmapped-target", unmapped_target},
                             {"changed-host-pointer", changed_host_pointer},
                             {"open-maps", open_maps},
                             {"no-results", no_results},
                             {0}};
