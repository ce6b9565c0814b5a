/* Records each way in which the app learns that commands have ended. */
#include "probe/opencl/record/commands.h"

#include <signal.h>
#include <stdlib.h>

typedef struct {
    EntryNumber entry;
    Object *queue;
    EntryNumber last;
    WaitList waits;
} Wait;

static void begin_finish(Wait *wait, Queue handle)
{
    SCOPED_LOCK(is_locked);
    Object *queue = is_locked && session.is_in_window ? object_of(handle, OBJECT_QUEUE) : NULL;
    if (!queue)
        return;
    wait->queue = object_hold(queue);
    wait->last = queue->queue.accepted;
    wait->entry = send_entry(&(Outgoing){.fields = {ENTRY_WAIT, .parent = queue->id}});
}

/* An empty list is not sent, since it says nothing. */
static EntryNumber send_wait(WaitList waits)
{
    static uint64_t list[LONGEST_SENT_LIST];
    Outgoing entry = {.fields.type = ENTRY_WAIT, .list = list};
    EntryNumber number = 0;
    for (size_t i = 0; i < waits.count; i++) {
        if (waits.events[i]->event.command)
            list[entry.list_count++] = waits.events[i]->event.command;
        if (entry.list_count == LONGEST_SENT_LIST || (entry.list_count && i + 1 == waits.count)) {
            number = send_entry(&entry);
            entry.list_count = 0;
        }
    }
    return number;
}

static void begin_wait(Wait *wait, cl_uint count, Events handles)
{
    SCOPED_LOCK(is_locked);
    if (!is_locked || !session.is_in_window || !count || !handles)
        return;
    if (!(wait->waits.events = calloc(count, sizeof(Object *)))) {
        note_status(0, CL_SUCCESS, "clWaitForEvents");
        return;
    }
    for (cl_uint i = 0; i < count; i++) {
        Object *event = object_of(handles[i], OBJECT_EVENT);
        if (event)
            wait->waits.events[wait->waits.count++] = object_hold(event);
    }
    wait->entry = send_wait(wait->waits);
}

static void conclude(const Wait *wait, cl_int status)
{
    if (wait->entry || status != CL_SUCCESS)
        note_status(wait->entry, status, "a wait");
    if (status != CL_SUCCESS) {
        abandon_pending();
        return;
    }
    if (wait->queue)
        mark_queue_ended(wait->queue, wait->last);
    for (size_t i = 0; i < wait->waits.count; i++) {
        wait->waits.events[i]->event.has_ended = true;
        mark_event_ended(wait->waits.events[i]);
    }
    settle_ended();
    watch_read_only_buffers();
}

static cl_int end_wait(Wait *wait, cl_int status)
{
    SCOPED_LOCK(is_locked);
    if (!is_locked) {
        free(wait->waits.events);
        return status;
    }
    if (wait->entry)
        conclude(wait, status);
    wait_list_free(&wait->waits);
    object_let_go(wait->queue);
    return status;
}

static cl_int finish(Queue queue)
{
    Wait wait = {0};
    begin_finish(&wait, queue);
    return end_wait(&wait, onward.clFinish(queue));
}

static cl_int wait_for_events(cl_uint count, Events events)
{
    Wait wait = {0};
    begin_wait(&wait, count, events);
    return end_wait(&wait, onward.clWaitForEvents(count, events));
}

/* A command that runs shows that those before it have ended. Drivers say so loosely, which is
 * reason enough to raise no alarm, but not to take the data of a read. */
static void learn_state(Object *event, cl_int state)
{
    if (!event || !event->event.command || event->event.has_ended || state > CL_RUNNING)
        return;
    if (state == CL_RUNNING) {
        stop_watching_writes(event->event.command - 1);
        return;
    }
    event->event.has_ended = true;
    Wait wait = {.waits = {&event, 1}};
    wait.entry = send_wait(wait.waits);
    conclude(&wait, state);
}

static cl_int get_event_info(cl_event event, cl_event_info name, size_t size, void *value,
                             size_t *size_needed)
{
    cl_int status = onward.clGetEventInfo(event, name, size, value, size_needed);
    if (status != CL_SUCCESS || name != CL_EVENT_COMMAND_EXECUTION_STATUS || !value ||
        size < sizeof(cl_int))
        return status;
    SCOPED_LOCK(is_locked);
    if (is_locked)
        learn_state(object_of(event, OBJECT_EVENT), *(const cl_int *)value);
    return status;
}

/* A command has its times once it has ended, though some drivers give them earlier. */
static cl_int get_profiling_info(cl_event event, cl_profiling_info name, size_t size, void *value,
                                 size_t *size_needed)
{
    cl_int status = onward.clGetEventProfilingInfo(event, name, size, value, size_needed), state;
    if (status != CL_SUCCESS ||
        direct.clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL))
        return status;
    SCOPED_LOCK(is_locked);
    if (is_locked)
        learn_state(object_of(event, OBJECT_EVENT), state);
    return status;
}

typedef struct {
    EventCallback *callback;
    void *user;
    Object *event;
    cl_event handle;
    cl_int state;
} AppCallback;

static void end_callback(AppCallback *app)
{
    SCOPED_LOCK(is_locked);
    if (is_locked)
        object_let_go(app->event);
    free(app);
}

static void call_app(AppCallback *app)
{
    {
        SCOPED_LOCK(is_locked);
        if (is_locked)
            learn_state(app->event, app->state);
    }
    app->callback(app->handle, app->state, app->user);
    end_callback(app);
}

static void *call_app_later(void *saved)
{
    cl_event handle = ((AppCallback *)saved)->handle;
    call_app(saved);
    direct.clReleaseEvent(handle);
    return NULL;
}

static bool hand_to_new_thread(AppCallback *app)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    direct.clRetainEvent(app->handle);
    bool has_started = pthread_create(&thread, NULL, call_app_later, app) == 0;
    if (has_started)
        pthread_detach(thread);
    else
        direct.clReleaseEvent(app->handle);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return has_started;
}

/* While the probe waits for the driver, the driver's thread must not wait for the probe. */
static void on_event(cl_event handle, cl_int state, void *saved)
{
    AppCallback *app = saved;
    app->handle = handle;
    app->state = state;
    if (is_in_own_wait() && hand_to_new_thread(app))
        return;
    bool was_in_callback = is_in_callback();
    set_in_callback(true);
    call_app(app);
    set_in_callback(was_in_callback);
}

static AppCallback *save_callback(cl_event handle, EventCallback *callback, void *user)
{
    SCOPED_LOCK(is_locked);
    AppCallback *app = is_locked && callback ? malloc(sizeof *app) : NULL;
    if (app)
        *app = (AppCallback){callback, user, .event = object_hold(object_of(handle, OBJECT_EVENT))};
    return app;
}

static cl_int set_event_callback(cl_event event, cl_int state, EventCallback *callback, void *user)
{
    AppCallback *app = save_callback(event, callback, user);
    if (!app)
        return onward.clSetEventCallback(event, state, callback, user);
    cl_int status = onward.clSetEventCallback(event, state, on_event, app);
    if (status != CL_SUCCESS)
        end_callback(app);
    return status;
}

/* Such a callback tells the app that all commands on the buffer have ended. */
static cl_int set_buffer_destructor(cl_mem buffer, MemoryCallback *callback, void *user)
{
    {
        SCOPED_LOCK(is_locked);
        if (is_locked)
            never_watch_writes();
    }
    return onward.clSetMemObjectDestructorCallback(buffer, callback, user);
}

void record_waits(cl_icd_dispatch *table)
{
    REPLACE(table, clFinish, finish);
    REPLACE(table, clWaitForEvents, wait_for_events);
    REPLACE(table, clGetEventInfo, get_event_info);
    REPLACE(table, clGetEventProfilingInfo, get_profiling_info);
    REPLACE(table, clSetEventCallback, set_event_callback);
    REPLACE(table, clSetMemObjectDestructorCallback, set_buffer_destructor);
}
