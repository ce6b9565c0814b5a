/* A correct OpenCL program that waits in the ways which forced waits and lateness could deadlock or
 * break. It launches no kernel, and exits with 0 if every value arrives. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>

#define REQUIRE(condition) require(condition, #condition)
#define CHECK(call) REQUIRE((call) == CL_SUCCESS)

static cl_context context;
static cl_command_queue queue, second_queue;
static cl_mem buffer;
static sem_t called_back;

static void require(int condition, const char *text)
{
    if (condition)
        return;
    fprintf(stderr, "Error: not so: %s\n", text);
    exit(1);
}

static int value_at(cl_mem memory, size_t offset)
{
    int value = 0;
    CHECK(clEnqueueReadBuffer(queue, memory, CL_TRUE, offset, sizeof value, &value, 0, NULL, NULL));
    return value;
}

static cl_event start_write(const int *value, cl_event after)
{
    cl_event event;
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof *value, value, after != NULL,
                               after ? &after : NULL, &event));
    return event;
}

static void wait_for_user_event(void)
{
    static const int value = 1;
    cl_event go = clCreateUserEvent(context, NULL);
    start_write(&value, go);
    CHECK(clSetUserEventStatus(go, CL_COMPLETE));
    REQUIRE(value_at(buffer, 0) == value);
}

static void write_from_callback(cl_event event, cl_int status, void *value)
{
    (void)event, (void)status;
    start_write(value, NULL);
    sem_post(&called_back);
}

static void wait_for_callback(void)
{
    static int values[] = {2, 3};
    sem_init(&called_back, 0, 0);
    CHECK(clSetEventCallback(start_write(values, NULL), CL_COMPLETE, write_from_callback,
                             &values[1]));
    CHECK(clFlush(queue));
    while (sem_wait(&called_back))
        continue;
    REQUIRE(value_at(buffer, 0) == values[1]);
}

static void poll_second_queue(void)
{
    static const int value = 4;
    int arrived = 0;
    cl_event written = start_write(&value, NULL), read;
    CHECK(clEnqueueReadBuffer(second_queue, buffer, CL_FALSE, 0, sizeof arrived, &arrived, 1,
                              &written, &read));
    CHECK(clFlush(queue));
    CHECK(clFlush(second_queue));
    for (cl_int state = CL_QUEUED; state > CL_COMPLETE;)
        CHECK(clGetEventInfo(read, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
    REQUIRE(arrived == value);
}

static void write_what_a_read_brings(void)
{
    static const int value = 5;
    int passing = 0;
    start_write(&value, NULL);
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, sizeof passing, &passing, 0, NULL, NULL));
    CHECK(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, sizeof passing, sizeof passing, &passing, 0,
                               NULL, NULL));
    REQUIRE(value_at(buffer, sizeof passing) == value);
}

static void map_part_of_host_memory(void)
{
    enum { HALF = 1024 };
    static _Alignas(4096) int host[2 * HALF] = {[HALF] = 6};
    cl_mem whole = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, sizeof host, host, NULL);
    cl_buffer_region region = {sizeof host / 2, sizeof host / 2};
    cl_mem part = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
    void *told = NULL;
    CHECK(clGetMemObjectInfo(whole, CL_MEM_HOST_PTR, sizeof told, &told, NULL));
    REQUIRE(told == host);
    int *mapped = clEnqueueMapBuffer(queue, part, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                     region.size, 0, NULL, NULL, NULL);
    REQUIRE(mapped == host + HALF);
    ++*mapped;
    CHECK(clEnqueueUnmapMemObject(queue, part, mapped, 0, NULL, NULL));
    REQUIRE(value_at(whole, region.origin) == 7);
}

int main(void)
{
    cl_platform_id platform;
    cl_device_id device;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, device, 0, NULL);
    second_queue = clCreateCommandQueue(context, device, 0, NULL);
    buffer = clCreateBuffer(context, 0, 3 * sizeof(int), NULL, NULL);
    wait_for_user_event();
    wait_for_callback();
    poll_second_queue();
    write_what_a_read_brings();
    map_part_of_host_memory();
    FILE *result = fopen("result.txt", "w");
    REQUIRE(result != NULL);
    fprintf(result, "%x\n", value_at(buffer, 2 * sizeof(int)));
    return fclose(result) != 0;
}
