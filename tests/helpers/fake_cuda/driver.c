/* The environment steers this fake. FAKE_CUDA_VERSION is the version that it claims, and SLOW_CALL
 * names a function that takes 0.6 s longer. Only one thread may call it at a time. */
#include "driver.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define DRIVER_CALL(...) API_CALL(DRIVER_API, __VA_ARGS__)

void (*fake_on_call)(ApiCall *call, bool is_exit);
void (*fake_on_work)(const GpuWork *work);

static uint64_t busy_until;
static unsigned context_flags, event_flags;
static bool capturing;
static GpuWork graph[8];
static size_t graph_size;

uint64_t fake_time_of_day(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void wait_until(uint64_t end, bool sleeps)
{
    struct timespec deadline = {(time_t)(end / 1000000000), (long)(end % 1000000000)};
    while (fake_time_of_day() < end)
        if (sleeps)
            clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, &deadline, NULL);
}

static void wait_for_gpu(void)
{
    wait_until(busy_until, (context_flags & SCHED_MASK) == SCHED_BLOCKING_SYNC);
}

static void delay_if_slow(const char *function)
{
    const char *slow = getenv("SLOW_CALL");
    if (slow && !strcmp(slow, function))
        wait_until(fake_time_of_day() + 600000000, true);
}

void fake_enter(ApiCall *call)
{
    static uint32_t calls_made;
    call->correlation = ++calls_made;
    if (fake_on_call)
        fake_on_call(call, false);
    delay_if_slow(call->name);
}

void fake_leave(ApiCall *call)
{
    if (call->entry_was_reported)
        fake_on_call(call, true);
}

/* The caller gives the work's duration as its `end`. The work starts when the GPU is free. */
static void enqueue(const ApiCall *call, GpuWork work)
{
    uint64_t now = fake_time_of_day();
    work.correlation = call->correlation;
    work.start = now > busy_until ? now : busy_until;
    busy_until = work.end += work.start;
    if (fake_on_work)
        fake_on_work(&work);
}

/* A byte takes a nanosecond. Only a copy to or from the host makes the caller wait. */
static void transfer(const ApiCall *call, uint32_t kind, uint8_t direction, uint64_t bytes)
{
    enqueue(call, (GpuWork){.kind = kind, .direction = direction, .bytes = bytes, .end = bytes});
    if (direction == HTOD || direction == DTOH)
        wait_for_gpu();
}

/* The injected library is loaded in the middle of this call, so it sees only the call's end. */
int cuInit(void)
{
    static bool initialised;
    if (initialised)
        return 0;
    initialised = true;
    const char *path = getenv("CUDA_INJECTION64_PATH");
    void *library = path ? dlopen(path, RTLD_NOW) : NULL;
    int (*initialise)(void);
    if (library && (*(void **)&initialise = dlsym(library, "InitializeInjection")))
        initialise();
    delay_if_slow("cuInit");
    if (fake_on_call)
        fake_on_call(&(ApiCall){.domain = RESOURCE, .id = INIT_FINISHED}, false);
    return 0;
}

int cuDriverGetVersion(int *version)
{
    const char *claimed = getenv("FAKE_CUDA_VERSION");
    *version = claimed ? (int)strtol(claimed, NULL, 10) : 12080;
    return 0;
}

int cuGetErrorName(int status, const char **name)
{
    *name = status == INVALID_VALUE   ? "CUDA_ERROR_INVALID_VALUE"
            : status == OUT_OF_MEMORY ? "CUDA_ERROR_OUT_OF_MEMORY"
            : status == STUB_LIBRARY  ? "CUDA_ERROR_STUB_LIBRARY"
                                      : NULL;
    return *name ? 0 : INVALID_VALUE;
}

int cuDevicePrimaryCtxGetState(int device, unsigned *flags, int *active)
{
    *flags = context_flags;
    *active = 0;
    return device ? INVALID_VALUE : 0;
}

/* CUPTI shows a call's arguments as a structure. NVIDIA does not promise that the driver reads them
 * from there afterwards, but --gpu-wait block relies on it, and scripts/gpu-check tests it. */
int cuDevicePrimaryCtxSetFlags_v2(int device, unsigned flags)
{
    struct {
        int device;
        unsigned flags;
    } arguments = {device, flags};
    DRIVER_CALL(cuDevicePrimaryCtxSetFlags_v2, .arguments = &arguments);
    context_flags = arguments.flags;
    return 0;
}

void cuDevicePrimaryCtxRetain(void **context, int device)
{
    struct {
        void **context;
        int device;
    } arguments = {context, device};
    DRIVER_CALL(cuDevicePrimaryCtxRetain, .arguments = &arguments);
}

void cuCtxCreate_v2(void **context, unsigned flags, int device)
{
    struct {
        void **context;
        unsigned flags;
        int device;
    } arguments = {context, flags, device};
    DRIVER_CALL(cuCtxCreate_v2, .arguments = &arguments);
    context_flags = arguments.flags;
}

void cuCtxCreate_v3(void **context, void *affinities, int count, unsigned flags, int device)
{
    struct {
        void **context;
        void *affinities;
        int count;
        unsigned flags;
        int device;
    } arguments = {context, affinities, count, flags, device};
    DRIVER_CALL(cuCtxCreate_v3, .arguments = &arguments);
    context_flags = arguments.flags;
}

void cuCtxCreate_v4(void **context, void *parameters, unsigned flags, int device)
{
    struct {
        void **context;
        void *parameters;
        unsigned flags;
        int device;
    } arguments = {context, parameters, flags, device};
    DRIVER_CALL(cuCtxCreate_v4, .arguments = &arguments);
    context_flags = arguments.flags;
}

void cuCtxSetFlags(unsigned flags)
{
    DRIVER_CALL(cuCtxSetFlags, .arguments = &flags);
    context_flags = flags;
}

void cuEventCreate(void **event, unsigned flags)
{
    struct {
        void **event;
        unsigned flags;
    } arguments = {event, flags};
    DRIVER_CALL(cuEventCreate, .arguments = &arguments);
    event_flags = arguments.flags;
}

void cuModuleLoadData(void)
{
    DRIVER_CALL(cuModuleLoadData, .status = 0);
}

int cuMemAlloc_v2(uint64_t bytes)
{
    DRIVER_CALL(cuMemAlloc_v2, .status = bytes >> 40 ? OUT_OF_MEMORY : 0);
    return call.status;
}

void cuMemcpyHtoD_v2(uint64_t bytes)
{
    DRIVER_CALL(cuMemcpyHtoD_v2, .status = 0);
    transfer(&call, MEMCPY, HTOD, bytes);
}

void cuMemcpyDtoH_v2(uint64_t bytes)
{
    DRIVER_CALL(cuMemcpyDtoH_v2, .status = 0);
    transfer(&call, MEMCPY, DTOH, bytes);
}

void cuMemcpyDtoD_v2(uint64_t bytes)
{
    DRIVER_CALL(cuMemcpyDtoD_v2, .status = 0);
    transfer(&call, MEMCPY, DTOD, bytes);
}

void cuMemsetD8_v2(uint64_t bytes)
{
    DRIVER_CALL(cuMemsetD8_v2, .status = 0);
    transfer(&call, MEMSET, 0, bytes);
}

int cuLaunchKernel(const char *kernel, uint64_t nanoseconds)
{
    LaunchParameters arguments = {kernel, {nanoseconds != 0, 1, 1}, {1, 1, 1}};
    DRIVER_CALL(cuLaunchKernel, .arguments = &arguments, .kernel = kernel,
                .status = nanoseconds ? 0 : INVALID_VALUE);
    GpuWork work = {.kind = CONCURRENT_KERNEL, .kernel = kernel, .end = nanoseconds};
    if (capturing)
        graph[graph_size++] = work;
    else if (!call.status)
        enqueue(&call, work);
    if (getenv("CUDA_LAUNCH_BLOCKING"))
        wait_for_gpu();
    return call.status;
}

void cuStreamBeginCapture_v2(void)
{
    DRIVER_CALL(cuStreamBeginCapture_v2, .status = 0);
    capturing = true;
    graph_size = 0;
}

void cuStreamEndCapture(void)
{
    DRIVER_CALL(cuStreamEndCapture, .status = 0);
    capturing = false;
}

void cuGraphLaunch(void)
{
    DRIVER_CALL(cuGraphLaunch, .status = 0);
    for (size_t i = 0; i < graph_size; i++)
        enqueue(&call, graph[i]);
}

int cuStreamQuery(void)
{
    DRIVER_CALL(cuStreamQuery, .status = fake_time_of_day() < busy_until ? NOT_READY : 0);
    return call.status;
}

void cuCtxSynchronize(void)
{
    DRIVER_CALL(cuCtxSynchronize, .status = 0);
    wait_for_gpu();
}

/* An event's own flag decides how it is waited for, whatever the context's flags say. */
void cuEventSynchronize(void)
{
    DRIVER_CALL(cuEventSynchronize, .status = 0);
    wait_until(busy_until, event_flags & BLOCKING_EVENT);
}
