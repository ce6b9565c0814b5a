/* Checks that a blocking clEnqueueWriteBuffer is complete when it returns. README says more.
 *
 *     cc reproduce.c -lOpenCL && ./a.out
 *
 * It exits with 0 if so, 1 if not, and 2 if it could not try. */
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The blocking write has the size of the app's. The one ahead of it is long, so that the outcome
 * does not hang on a race. */
static const size_t blocking_bytes = 4;
static const size_t earlier_bytes = 16 << 20;
enum { TRIES = 10, MOST_PLATFORMS = 64 };

static void check(cl_int status, const char *call)
{
    if (status == CL_SUCCESS)
        return;
    printf("%.*s failed with %d\n", (int)strcspn(call, "("), call, status);
    exit(2);
}

#define CHECK(call) check(call, #call)

static cl_device_id first_device(cl_device_type type)
{
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint count = 0;
    cl_device_id device;
    CHECK(clGetPlatformIDs(MOST_PLATFORMS, platforms, &count));
    for (cl_uint i = 0; i < count && i < MOST_PLATFORMS; i++)
        if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS)
            return device;
    return NULL;
}

static cl_context open_device(cl_command_queue *queue)
{
    char name[1024] = "", version[1024] = "";
    cl_int status;
    cl_device_id device = first_device(CL_DEVICE_TYPE_GPU);
    device = device ? device : first_device(CL_DEVICE_TYPE_ALL);
    CHECK(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
    CHECK(clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version, version, NULL));
    printf("Device: %s (%s)\n", name, version);
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    *queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "clCreateCommandQueue");
    return context;
}

int main(void)
{
    cl_int status;
    cl_command_queue queue;
    cl_context context = open_device(&queue);
    unsigned char *earlier = calloc(earlier_bytes, 1), *later = calloc(blocking_bytes, 1);
    check(earlier && later ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "calloc");
    cl_mem first = clCreateBuffer(context, CL_MEM_READ_ONLY, earlier_bytes, NULL, &status);
    check(status, "clCreateBuffer");
    cl_mem second = clCreateBuffer(context, CL_MEM_READ_ONLY, blocking_bytes, NULL, &status);
    check(status, "clCreateBuffer");

    int incomplete = 0, wrong = 0;
    for (int i = 0; i < TRIES; i++) {
        size_t last = earlier_bytes - 1;
        unsigned char arrived = 0;
        cl_event event;
        earlier[last] = 1;
        CHECK(clEnqueueWriteBuffer(queue, first, CL_FALSE, 0, last + 1, earlier, 0, NULL, NULL));
        CHECK(clEnqueueWriteBuffer(queue, second, CL_TRUE, 0, blocking_bytes, later, 0, NULL,
                                   &event));
        /* The queue keeps order, so both writes have ended, and their memory is ours again. */
        earlier[last] = 2;
        CHECK(
            clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL));
        CHECK(clEnqueueReadBuffer(queue, first, CL_TRUE, last, 1, &arrived, 0, NULL, NULL));
        CHECK(clReleaseEvent(event));
        incomplete += status != CL_COMPLETE;
        wrong += arrived != 1;
    }
    printf("In %d of %d tries, the blocking write was not complete when it returned.\n", incomplete,
           TRIES);
    printf("In %d, the write ahead of it sent a byte that was stored after that.\n", wrong);
    puts(incomplete || wrong ? "FAIL" : "PASS");
    free(earlier);
    free(later);
    return incomplete || wrong;
}
