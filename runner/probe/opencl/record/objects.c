#include "probe/opencl/record/objects.h"

#include "probe/opencl/record/pending.h"

#include <stdlib.h>

enum { FIRST_BUCKETS = 1024, REMEMBERED_BUFFERS = 64 };

Object *oldest_object, *newest_queue;
static Object *newest_object, *first_buckets[FIRST_BUCKETS], **buckets = first_buckets;
static size_t bucket_count = FIRST_BUCKETS, handle_count;
static const void *released_buffers[REMEMBERED_BUFFERS];
static size_t released_count;

static Object **bucket_of(const void *handle)
{
    return &buckets[((uintptr_t)handle * 0x9e3779b97f4a7c15 >> 32) & (bucket_count - 1)];
}

static Object **place_of(const void *handle)
{
    Object **place = bucket_of(handle);
    while (*place && (*place)->handle != handle)
        place = &(*place)->next_in_bucket;
    return place;
}

static void add_to_bucket(Object *object)
{
    Object **bucket = bucket_of(object->handle);
    object->next_in_bucket = *bucket;
    *bucket = object;
}

static void grow_table(void)
{
    Object **larger = calloc(bucket_count * 4, sizeof(Object *));
    if (!larger)
        return;
    if (buckets != first_buckets)
        free(buckets);
    buckets = larger;
    bucket_count *= 4;
    FOR_EACH_OBJECT (object)
        if (object->handle)
            add_to_bucket(object);
}

static void remove_handle(Object *object)
{
    if (!object->handle)
        return;
    *place_of(object->handle) = object->next_in_bucket;
    object->handle = NULL;
    handle_count--;
}

Object *object_new(ObjectKind kind, Object *parent)
{
    Object *object = calloc(1, sizeof *object);
    if (!object)
        return NULL;
    object->kind = kind;
    object->app_references = 1;
    object->parent = object_hold(parent);
    object->older = newest_object;
    *(newest_object ? &newest_object->newer : &oldest_object) = object;
    if (kind == OBJECT_QUEUE) {
        object->queue.next_queue = newest_queue;
        newest_queue = object;
    }
    return newest_object = object;
}

static void remove_queue(const Object *queue)
{
    Object **place = &newest_queue;
    while (*place && *place != queue)
        place = &(*place)->queue.next_queue;
    if (*place)
        *place = queue->queue.next_queue;
}

static void end_if_unused(Object *object)
{
    if (object->app_references || object->holders)
        return;
    if (object->id)
        send_entry(&(Outgoing){.fields = {ENTRY_RELEASE, .object = object->id}});
    if (object->kind == OBJECT_BUFFER)
        released_buffers[released_count++ % REMEMBERED_BUFFERS] = object->handle;
    remove_handle(object);
    *(object->older ? &object->older->newer : &oldest_object) = object->newer;
    *(object->newer ? &object->newer->older : &newest_object) = object->older;
    if (object->kind == OBJECT_CONTEXT)
        close_own_queue(object);
    else if (object->kind == OBJECT_QUEUE)
        remove_queue(object);
    else if (object->kind == OBJECT_PROGRAM)
        free(object->program.source);
    else if (object->kind == OBJECT_KERNEL)
        kernel_clear(object);
    else if (object->kind == OBJECT_BUFFER)
        buffer_clear(object);
    drop_definitions(object, 0, SIZE_MAX);
    object_let_go(object->parent);
    free(object);
}

void object_set_handle(Object *object, void *handle)
{
    Object *former = *place_of(handle);
    if (former == object)
        return;
    if (former) {
        remove_handle(former);
        former->app_references = 0;
        end_if_unused(former);
    }
    if (++handle_count > bucket_count)
        grow_table();
    object->handle = handle;
    add_to_bucket(object);
}

Object *object_of(const void *handle, ObjectKind kind)
{
    Object *object = *place_of(handle);
    return object && object->kind == kind ? object : NULL;
}

Object *object_hold(Object *object)
{
    if (object)
        object->holders++;
    return object;
}

void object_let_go(Object *object)
{
    if (!object)
        return;
    object->holders--;
    end_if_unused(object);
}

void object_left_out(void *handle)
{
    Object *object = handle ? object_new(OBJECT_LEFT_OUT, NULL) : NULL;
    if (object)
        object_set_handle(object, handle);
}

void object_made(Object *object, void *handle, cl_int status, const char *function)
{
    if (!handle && status == CL_SUCCESS)
        status = CL_OUT_OF_HOST_MEMORY;
    if (!object || object->latest_entry)
        note_status(object ? object->latest_entry : 0, status, function);
    if (object && status == CL_SUCCESS) {
        object_set_handle(object, handle);
        return;
    }
    if (object) {
        object->id = object->app_references = 0;
        end_if_unused(object);
    }
    object_left_out(handle);
}

void *creation_returned(Object *object, void *handle, const cl_int *status, const char *function)
{
    SCOPED_LOCK(is_locked);
    if (is_locked)
        object_made(object, handle, *status, function);
    return handle;
}

bool was_buffer_lately(const void *handle)
{
    FOR_EACH_ROW (released, released_buffers)
        if (*released == handle)
            return true;
    return false;
}

void forget_objects(void)
{
    oldest_object = newest_object = newest_queue = NULL;
    FOR_EACH_ROW (bucket, first_buckets)
        *bucket = NULL;
    buckets = first_buckets;
    bucket_count = FIRST_BUCKETS;
    handle_count = 0;
}

static cl_int retained(const void *handle, cl_int status)
{
    SCOPED_LOCK(is_locked);
    Object *object = is_locked && status == CL_SUCCESS ? *place_of(handle) : NULL;
    if (object)
        object->app_references++;
    return status;
}

/* This comes before the driver's release, after which another thread may get the same handle. */
static void releasing(const void *handle, ObjectKind kind)
{
    SCOPED_LOCK(is_locked);
    Object *object = is_locked ? *place_of(handle) : NULL;
    if (!object || (object->kind != kind && object->kind != OBJECT_LEFT_OUT) ||
        !object->app_references || --object->app_references)
        return;
    if (object->kind == OBJECT_CONTEXT)
        close_own_queue(object);
    if (object->kind == OBJECT_QUEUE)
        stop_watching_writes(object->queue.accepted); /* Some drivers wait for the queue here. */
    end_if_unused(object);
}

/* A window that begins later could not wait for a queue that has been released. */
static void finish_before_window(Queue queue)
{
    bool must_finish = false;
    {
        SCOPED_LOCK(is_locked);
        const Object *object = is_locked ? object_of(queue, OBJECT_QUEUE) : NULL;
        must_finish = object && object->app_references == 1 && !session.is_in_window &&
                      !session.is_incomplete;
    }
    if (must_finish)
        onward.clFinish(queue);
}

#define COUNTED_TYPES(F)                                                                           \
    F(Context, cl_context, OBJECT_CONTEXT)                                                         \
    F(CommandQueue, Queue, OBJECT_QUEUE)                                                           \
    F(Program, cl_program, OBJECT_PROGRAM)                                                         \
    F(Kernel, cl_kernel, OBJECT_KERNEL)                                                            \
    F(MemObject, cl_mem, OBJECT_BUFFER)                                                            \
    F(Event, cl_event, OBJECT_EVENT)                                                               \
    F(Sampler, cl_sampler, OBJECT_LEFT_OUT)

#define COUNT_REFERENCES(Name, Handle, kind)                                                       \
    static cl_int retain_##Name(Handle handle)                                                     \
    {                                                                                              \
        return retained(handle, onward.clRetain##Name(handle));                                    \
    }                                                                                              \
    static cl_int release_##Name(Handle handle)                                                    \
    {                                                                                              \
        releasing(handle, kind);                                                                   \
        return onward.clRelease##Name(handle);                                                     \
    }

COUNTED_TYPES(COUNT_REFERENCES)

static cl_int release_queue(Queue queue)
{
    finish_before_window(queue);
    return release_CommandQueue(queue);
}

#define INSTALL(Name, Handle, kind)                                                                \
    REPLACE(table, clRetain##Name, retain_##Name);                                                 \
    REPLACE(table, clRelease##Name, release_##Name);

void record_references(cl_icd_dispatch *table)
{
    COUNTED_TYPES(INSTALL)
    REPLACE(table, clReleaseCommandQueue, release_queue);
}
