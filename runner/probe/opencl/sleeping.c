/* Makes the app sleep while it waits for the device. NVIDIA's driver spins instead, both in a wait
 * and in a launch that finds its queue full.
 *
 * Each call sleeps until the driver should have nothing left to wait for, and is then passed on as
 * it is. So its result and its errors stay the driver's own. */
#include "probe/opencl/probe.h"

#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <time.h>

/* An event costs as much as two launches, so only the last launch of a batch has one. NVIDIA's
 * queue takes at least as many launches as all the batches hold. */
enum { BATCH_LAUNCHES = 128, MOST_BATCHES = 3, MOST_QUEUES = 64 };

/* These are in nanoseconds. A short wait spins, since a sleep would take longer than the wait. */
enum { SPIN = 30000, SHORTEST_SLEEP = 20000, LONGEST_SLEEP = 1000000, SLEEPS_IN_A_WAIT = 24 };
/* After this long the driver waits in its own way, in case the work needs that to get going. */
static const uint64_t longest_wait = 10000000000;

typedef struct {
    Queue queue;
    bool is_in_order, has_launches;
    unsigned launches, batch_count;
    cl_event batches[MOST_BATCHES]; /* The oldest is first. */
} QueueLoad;

static cl_icd_dispatch real;
/* The BOINC API calls exit() from a signal handler, and the app may release its queues then. */
static pthread_mutex_t lock = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static QueueLoad loads[MOST_QUEUES];
/* The work in a queue may then wait for the very thread that enqueues it, so no wait is added. */
static _Atomic bool app_gates_work;

static bool is_pending(cl_event event)
{
    cl_int status;
    return real.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                               NULL) == CL_SUCCESS &&
           status > CL_COMPLETE;
}

static void flush_queue_of(cl_event event)
{
    Queue queue = NULL;
    real.clGetEventInfo(event, CL_EVENT_COMMAND_QUEUE, sizeof(Queue), (void *)&queue, NULL);
    if (queue)
        real.clFlush(queue);
}

/* The sleeps grow with the wait, so that waking late costs only a small share of it. */
static void sleep_until_complete(cl_event event, uint64_t shortest)
{
    if (!is_pending(event))
        return;
    int saved_errno = errno;
    flush_queue_of(event);
    uint64_t began = now_ns(), waited;
    while (is_pending(event) && (waited = now_ns() - began) < longest_wait) {
        uint64_t pause = waited / SLEEPS_IN_A_WAIT;
        pause = pause < shortest ? shortest : pause > LONGEST_SLEEP ? LONGEST_SLEEP : pause;
        if (waited > SPIN || shortest > SPIN)
            nanosleep(&(struct timespec){.tv_nsec = (long)pause}, NULL);
    }
    errno = saved_errno;
}

/* The caller holds the lock. It gives NULL for a queue that is not followed. */
static QueueLoad *load_of(Queue queue)
{
    FOR_EACH_ROW (load, loads)
        if (load->queue == queue)
            return (QueueLoad *)load;
    return NULL;
}

static QueueLoad *follow(Queue queue)
{
    QueueLoad *load = load_of(queue);
    cl_command_queue_properties properties;
    if (!load && (load = load_of(NULL)))
        *load = (QueueLoad){queue, .is_in_order =
                                       real.clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES,
                                                                  sizeof properties, &properties,
                                                                  NULL) == CL_SUCCESS &&
                                       !(properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)};
    return load;
}

/* Gives true for the last launch of a batch. */
static bool count_launch(Queue queue)
{
    pthread_mutex_lock(&lock);
    QueueLoad *load = queue ? follow(queue) : NULL;
    bool ends_batch = load && ++load->launches % BATCH_LAUNCHES == 0;
    if (load)
        load->has_launches = true;
    pthread_mutex_unlock(&lock);
    return ends_batch && !app_gates_work;
}

/* Takes over a reference to the event. The later batches keep the device busy meanwhile, so the
 * sleeps can be long. */
static void end_batch(Queue queue, cl_event event)
{
    pthread_mutex_lock(&lock);
    QueueLoad *load = load_of(queue);
    cl_event oldest = load ? NULL : event;
    if (load && load->batch_count == MOST_BATCHES) {
        oldest = load->batches[0];
        memmove(load->batches, load->batches + 1, --load->batch_count * sizeof(cl_event));
    }
    if (load)
        load->batches[load->batch_count++] = event;
    pthread_mutex_unlock(&lock);
    if (!oldest)
        return;
    sleep_until_complete(oldest, LONGEST_SLEEP);
    real.clReleaseEvent(oldest);
}

static cl_int launch(Queue queue, cl_kernel kernel, cl_uint dimensions, Sizes offset, Sizes global,
                     Sizes local, cl_uint wait_count, Events waits, cl_event *app_event)
{
    bool ends_batch = count_launch(queue);
    if (shared && !shared->waits_block)
        shared->waits_block = true;
    cl_event own = NULL, *event = ends_batch && !app_event ? &own : app_event;
    cl_int status = real.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local,
                                                wait_count, waits, event);
    if (status != CL_SUCCESS || !ends_batch)
        return status;
    if (app_event)
        real.clRetainEvent(*app_event);
    end_batch(queue, *event);
    return status;
}

/* Gives what was known of the queue, and lets go of its events, which would keep it alive. */
static QueueLoad forget(Queue queue)
{
    pthread_mutex_lock(&lock);
    QueueLoad *load = queue ? load_of(queue) : NULL, was = load ? *load : (QueueLoad){0};
    if (load)
        *load = (QueueLoad){0};
    pthread_mutex_unlock(&lock);
    for (unsigned i = 0; i < was.batch_count; i++)
        real.clReleaseEvent(was.batches[i]);
    return was;
}

static void sleep_until_drained(Queue queue)
{
    cl_event marker;
    if (real.clEnqueueMarker(queue, &marker) != CL_SUCCESS)
        return;
    sleep_until_complete(marker, SHORTEST_SLEEP);
    real.clReleaseEvent(marker);
}

static cl_int finish(Queue queue)
{
    if (forget(queue).has_launches)
        sleep_until_drained(queue);
    return real.clFinish(queue);
}

static cl_int wait_for_events(cl_uint count, Events events)
{
    for (cl_uint i = 0; events && i < count; i++)
        sleep_until_complete(events[i], SHORTEST_SLEEP);
    return real.clWaitForEvents(count, events);
}

/* A blocking transfer waits for all that is ahead of it, unless its queue is out of order. */
static void before_transfer(Queue queue, cl_bool blocks)
{
    if (blocks && !app_gates_work && forget(queue).is_in_order)
        sleep_until_drained(queue);
}

/* The parameters are numbered from the last. */
#define TRANSFERS(X)                                                                               \
    X(cl_int, clEnqueueReadBuffer, p9, p7, Queue, cl_mem, cl_bool, size_t, size_t, void *,         \
      cl_uint, Events, cl_event *)                                                                 \
    X(cl_int, clEnqueueWriteBuffer, p9, p7, Queue, cl_mem, cl_bool, size_t, size_t, const void *,  \
      cl_uint, Events, cl_event *)                                                                 \
    X(cl_int, clEnqueueReadBufferRect, p14, p12, Queue, cl_mem, cl_bool, Sizes, Sizes, Sizes,      \
      size_t, size_t, size_t, size_t, void *, cl_uint, Events, cl_event *)                         \
    X(cl_int, clEnqueueReadImage, p11, p9, Queue, cl_mem, cl_bool, Sizes, Sizes, size_t, size_t,   \
      void *, cl_uint, Events, cl_event *)                                                         \
    X(void *, clEnqueueMapBuffer, p10, p8, Queue, cl_mem, cl_bool, cl_map_flags, size_t, size_t,   \
      cl_uint, Events, cl_event *, cl_int *)

#define DEFINE(Result, name, queue, blocks, ...)                                                   \
    static Result sleeping_##name(PARAMETERS(__VA_ARGS__))                                         \
    {                                                                                              \
        before_transfer(queue, blocks);                                                            \
        return real.name(ARGUMENTS(__VA_ARGS__));                                                  \
    }
TRANSFERS(DEFINE)

static cl_int release_queue(Queue queue)
{
    forget(queue);
    return real.clReleaseCommandQueue(queue);
}

static cl_event create_user_event(cl_context context, cl_int *status)
{
    app_gates_work = true;
    return real.clCreateUserEvent(context, status);
}

static cl_int set_event_callback(cl_event event, cl_int state, EventCallback *callback, void *user)
{
    app_gates_work = true;
    return real.clSetEventCallback(event, state, callback, user);
}

#define INSTALL(Result, name, ...) REPLACE(table, name, sleeping_##name);

void install_sleeping(cl_icd_dispatch *table)
{
    real = *table;
    REPLACE(table, clEnqueueNDRangeKernel, launch);
    REPLACE(table, clFinish, finish);
    REPLACE(table, clWaitForEvents, wait_for_events);
    REPLACE(table, clReleaseCommandQueue, release_queue);
    REPLACE(table, clCreateUserEvent, create_user_event);
    REPLACE(table, clSetEventCallback, set_event_callback);
    TRANSFERS(INSTALL)
}
