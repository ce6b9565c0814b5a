/* These cases are about the order of commands, and about how the app learns of their end. */
#include "calls.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <string.h>

static void by_finish(cl_event event)
{
    (void)event;
    CHECK(clFinish(queue));
}

static void by_waiting(cl_event event)
{
    CHECK(clWaitForEvents(1, &event));
}

static void by_polling(cl_event event)
{
    CHECK(clFlush(queue));
    for (cl_int state = CL_QUEUED; state != CL_COMPLETE; sched_yield())
        CHECK(clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL));
}

static void by_later_read(cl_event event)
{
    (void)event;
    read_back(seeded_buffer(1));
}

static void by_later_marker(cl_event event)
{
    CHECK(clEnqueueMarker(queue, &event));
    by_polling(event);
}

static void by_other_queues(cl_event event)
{
    Queue second = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE), third = new_queue(0);
    cl_event marker;
    CHECK(clFlush(queue));
    CHECK(clEnqueueBarrierWithWaitList(second, 1, &event, NULL));
    cl_event launched = launch(second, kernel, NULL);
    CHECK(clFlush(second));
    CHECK(clEnqueueMarkerWithWaitList(third, 1, &launched, &marker));
    CHECK(clFinish(third));
}

static void post(cl_event event, cl_int state, void *semaphore)
{
    (void)event, (void)state;
    sem_post(semaphore);
}

static void call_and_wait(cl_event event, EventCallback *callback)
{
    static sem_t called;
    sem_init(&called, 0, 0);
    CHECK(clSetEventCallback(event, CL_COMPLETE, callback, &called));
    CHECK(clReleaseEvent(event));
    CHECK(clFlush(queue));
    sem_wait(&called);
}

static void by_callback(cl_event event)
{
    call_and_wait(event, post);
}

/* The app overwrites both arrays as soon as it may. */
static void learning(void)
{
    static void (*const ways[])(cl_event) = {by_finish,     by_waiting,      by_polling,
                                             by_later_read, by_later_marker, by_other_queues,
                                             by_callback};
    static Numbers given, taken;
    cl_mem buffer = new_buffer(0, NULL);
    for (cl_uint i = 0; i < sizeof ways / sizeof *ways; i++) {
        fill_numbers(given, i);
        start_write(queue, buffer, given, NULL);
        change(buffer);
        ways[i](start_read(queue, buffer, taken, NULL));
        memset(given, 0xff, BYTES);
        memset(taken, 0xff, BYTES);
        CHECK(clFinish(queue));
    }
}

/* Since OpenCL 2.2, a blocking write returns only after the commands in front of it. */
static void blocking_write(void)
{
    static Numbers given, taken, other;
    cl_mem buffer = new_buffer(0, NULL), second = new_buffer(0, NULL);
    for (cl_uint i = 0; i < 20; i++) {
        fill_numbers(given, i);
        start_write(queue, buffer, given, NULL);
        change(buffer);
        start_read(queue, buffer, taken, NULL);
        CHECK(clEnqueueWriteBuffer(queue, second, true, 0, BYTES, other, 0, NULL, NULL));
        memset(taken, 0xff, BYTES);
    }
}

static void out_of_order(void)
{
    static Numbers given[2], taken[2];
    Queue unordered = new_queue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    cl_event reads[2];
    for (cl_uint i = 0; i < 2; i++) {
        cl_mem buffer = new_buffer(0, NULL);
        fill_numbers(given[i], i);
        set_buffer(kernel, 0, buffer);
        cl_event launched =
            launch(unordered, kernel, start_write(unordered, buffer, given[i], NULL));
        reads[i] = start_read(unordered, buffer, taken[i], launched);
    }
    for (cl_uint i = 2; i--;) {
        by_waiting(reads[i]);
        memset(given[i], 0xff, BYTES);
        memset(taken[i], 0xff, BYTES);
    }
    CHECK(clFinish(unordered));
    CHECK(clReleaseCommandQueue(unordered));
}

static void *keep_changing(void *buffer)
{
    cl_kernel own = new_kernel();
    set_buffer(own, 0, buffer);
    CHECK(clSetKernelArg(own, 1, sizeof(cl_ulong), &(cl_ulong){(uintptr_t)own >> 4}));
    for (int i = 0; i < 200; i++) {
        CHECK(clReleaseEvent(launch(queue, own, NULL)));
        if (i % 5 == 0)
            read_back(buffer);
    }
    CHECK(clReleaseKernel(own));
    return NULL;
}

/* What each thread reads depends on the order in which the driver got the commands of all. */
static void threads(void)
{
    cl_mem buffer = seeded_buffer(1);
    pthread_t others[3];
    for (size_t i = 0; i < 3; i++)
        REQUIRE(pthread_create(&others[i], NULL, keep_changing, buffer) == 0);
    for (size_t i = 0; i < 3; i++)
        pthread_join(others[i], NULL);
}

static cl_mem made_in_callback;

static void launch_and_post(cl_event event, cl_int state, void *semaphore)
{
    made_in_callback = new_buffer(0, NULL);
    CHECK(clEnqueueFillBuffer(queue, made_in_callback, &(cl_uint){4}, 4, 0, 8, 0, NULL, NULL));
    CHECK(clEnqueueFillBuffer(queue, made_in_callback, &(cl_uint){5}, 4, 8, BYTES - 8, 0, NULL,
                              NULL));
    change(made_in_callback);
    post(event, state, semaphore);
}

static void reentering(void)
{
    set_buffer(kernel, 0, seeded_buffer(1));
    cl_event event = NULL;
    for (int i = 0; i < 50; i++)
        event = launch(queue, kernel, NULL);
    call_and_wait(event, launch_and_post);
    read_back(made_in_callback);
}

const Case order_cases[] = {{"learning", learning},         {"blocking-write", blocking_write},
                            {"out-of-order", out_of_order}, {"threads", threads},
                            {"reentering", reentering},     {0}};
