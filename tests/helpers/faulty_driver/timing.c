/* These habits change when a transfer is made. A late one waits for a user event, which is set when
 * the app waits for its queue, flushes it or asks about an event. */
#include "driver.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_QUEUES = 64, LONGEST_DELAY_SECONDS = 5 };

static struct {
    cl_command_queue queue;
    cl_event event;
} delays[MAX_QUEUES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* NULL stands for any queue or event. */
static void end_delays(cl_command_queue queue, cl_event event)
{
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MAX_QUEUES; i++)
        if (delays[i].queue && (!queue || delays[i].queue == queue) &&
            (!event || delays[i].event == event)) {
            real.clSetUserEventStatus(delays[i].event, CL_COMPLETE);
            delays[i].queue = NULL;
        }
    pthread_mutex_unlock(&lock);
}

/* An app may wait in a way that is not followed here, and must not hang for it. */
static void *end_delay_in_time(void *event)
{
    for (unsigned left = LONGEST_DELAY_SECONDS; left;)
        left = sleep(left);
    end_delays(NULL, event);
    real.clReleaseEvent(event);
    return NULL;
}

static void delay(cl_command_queue queue)
{
    size_t unused = MAX_QUEUES;
    cl_context context = NULL;
    pthread_t thread;
    bool delayed = false;
    pthread_mutex_lock(&lock);
    for (size_t i = 0; i < MAX_QUEUES; i++) {
        delayed |= delays[i].queue == queue;
        unused = delays[i].queue ? unused : i;
    }
    if (!delayed && unused < MAX_QUEUES &&
        !real.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL)) {
        cl_event event = real.clCreateUserEvent(context, NULL);
        if (!event || real.clEnqueueBarrierWithWaitList(queue, 1, &event, NULL) ||
            pthread_create(&thread, NULL, end_delay_in_time, event))
            refuse("cannot delay a transfer", "the real driver has no user events");
        pthread_detach(thread);
        delays[unused].queue = queue;
        delays[unused].event = event;
    }
    pthread_mutex_unlock(&lock);
}

static void before_transfer(cl_command_queue queue, cl_bool blocking, cl_uint awaited_events)
{
    if (blocking)
        end_delays(awaited_events ? NULL : queue, NULL);
    else
        delay(queue);
}

static cl_int write_late(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                         size_t size, const void *host, cl_uint count, const cl_event *earlier,
                         cl_event *event)
{
    before_transfer(queue, blocking, count);
    return real.clEnqueueWriteBuffer(queue, buffer, blocking, offset, size, host, count, earlier,
                                     event);
}

static cl_int read_late(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                        size_t size, void *host, cl_uint count, const cl_event *earlier,
                        cl_event *event)
{
    before_transfer(queue, blocking, count);
    return real.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, host, count, earlier,
                                    event);
}

static void *map_late(cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags,
                      size_t offset, size_t size, cl_uint count, const cl_event *earlier,
                      cl_event *event, cl_int *status)
{
    before_transfer(queue, blocking, count);
    return real.clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, count, earlier,
                                   event, status);
}

static cl_int flush(cl_command_queue queue)
{
    end_delays(queue, NULL);
    return real.clFlush(queue);
}

static cl_int finish(cl_command_queue queue)
{
    end_delays(queue, NULL);
    return real.clFinish(queue);
}

static cl_int wait_for_events(cl_uint count, const cl_event *events)
{
    end_delays(NULL, NULL);
    return real.clWaitForEvents(count, events);
}

static cl_int event_info(cl_event event, cl_event_info name, size_t size, void *value,
                         size_t *needed)
{
    if (name == CL_EVENT_COMMAND_EXECUTION_STATUS)
        end_delays(NULL, NULL);
    return real.clGetEventInfo(event, name, size, value, needed);
}

static void free_copy(cl_event event, cl_int status, void *copy)
{
    (void)event, (void)status;
    free(copy);
}

/* This one is a fault: a blocking write must not return before the commands ahead of it end. */
static cl_int write_without_waiting(cl_command_queue queue, cl_mem buffer, cl_bool blocking,
                                    size_t offset, size_t size, const void *host, cl_uint count,
                                    const cl_event *earlier, cl_event *event)
{
    if (!blocking || !host)
        return write_late(queue, buffer, blocking, offset, size, host, count, earlier, event);
    cl_event done;
    void *copy = memcpy(allocate(size), host, size);
    cl_int status = real.clEnqueueWriteBuffer(queue, buffer, CL_FALSE, offset, size, copy, count,
                                              earlier, &done);
    if (status != CL_SUCCESS) {
        free(copy);
        return status;
    }
    real.clSetEventCallback(done, CL_COMPLETE, free_copy, copy);
    if (event)
        *event = done;
    else
        real.clReleaseEvent(done);
    return status;
}

static cl_int write_early(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, const void *host, cl_uint count, const cl_event *earlier,
                          cl_event *event)
{
    (void)blocking;
    return real.clEnqueueWriteBuffer(queue, buffer, CL_TRUE, offset, size, host, count, earlier,
                                     event);
}

static cl_int read_early(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                         size_t size, void *host, cl_uint count, const cl_event *earlier,
                         cl_event *event)
{
    (void)blocking;
    return real.clEnqueueReadBuffer(queue, buffer, CL_TRUE, offset, size, host, count, earlier,
                                    event);
}

bool install_timing_habit(cl_icd_dispatch *table)
{
    if (fault_is("early-transfers")) {
        table->clEnqueueWriteBuffer = write_early;
        table->clEnqueueReadBuffer = read_early;
        return true;
    }
    if (!fault_is("late-transfers") && !fault_is("early-return"))
        return false;
    table->clEnqueueWriteBuffer = fault_is("early-return") ? write_without_waiting : write_late;
    table->clEnqueueReadBuffer = read_late;
    table->clEnqueueMapBuffer = map_late;
    table->clFlush = flush;
    table->clFinish = finish;
    table->clWaitForEvents = wait_for_events;
    table->clGetEventInfo = event_info;
    return true;
}
