#include "emulator.h"

enum { LEGACY_STREAM = 1, PER_THREAD_STREAM = 2 };

static Stream *new_stream(unsigned flags)
{
    static uint64_t count;
    Stream *stream = new_object(sizeof *stream, (Object){STREAM, .context = current_context()});
    stream->flags = flags;
    stream->order = (Order){current_context(), ++count, .is_blocking = !flags};
    return stream;
}

static Stream *default_stream(bool is_per_thread)
{
    for (Stream *stream = NULL; (stream = next_object(stream, STREAM));)
        if (stream->object.context == current_context() &&
            (is_per_thread ? stream->thread == pthread_self() : stream->order.is_legacy))
            return stream;
    Stream *stream = new_stream(0);
    stream->order.is_legacy = !is_per_thread;
    if (is_per_thread)
        stream->thread = pthread_self();
    return stream;
}

CUresult find_stream(CUstream handle, Stream **stream)
{
    uintptr_t number = (uintptr_t)handle;
    if (number <= PER_THREAD_STREAM)
        handle = default_stream(number ? number == PER_THREAD_STREAM : is_per_thread_call);
    REQUIRE(object_is(handle, STREAM), INVALID_HANDLE);
    *stream = handle;
    return CUDA_SUCCESS;
}

static CUresult enqueue_after(Stream *stream, uint64_t number, const Work *work)
{
    if (stream->capture)
        return capture_work(stream, work);
    if (stream->order.is_legacy)
        TRY(check_legacy_stream(stream->object.context));
    Order order = stream->order;
    order.follows = number;
    stream->last = submit(order, work);
    return CUDA_SUCCESS;
}

CUresult enqueue(CUstream handle, const Work *work)
{
    Stream *stream;
    TRY(find_stream(handle, &stream));
    REQUIRE(work->type != CU_GRAPH_NODE_TYPE_KERNEL ||
                work->launch.function->object.context == stream->object.context,
            INVALID_HANDLE);
    return enqueue_after(stream, 0, work);
}

CUresult on_cuStreamCreate(CUstream *stream, unsigned flags)
{
    REQUIRE(stream && flags <= CU_STREAM_NON_BLOCKING, INVALID_VALUE);
    *stream = new_stream(flags);
    return CUDA_SUCCESS;
}

CUresult on_cuStreamCreateWithPriority(CUstream *stream, unsigned flags, UNUSED int priority)
{
    return on_cuStreamCreate(stream, flags);
}

CUresult on_cuStreamDestroy_v2(CUstream stream)
{
    REQUIRE(object_is(stream, STREAM), INVALID_HANDLE);
    end_object(stream);
    return CUDA_SUCCESS;
}

CUresult on_cuStreamGetFlags(CUstream stream, unsigned *flags)
{
    TRY(find_stream(stream, &stream));
    *flags = stream->flags;
    return CUDA_SUCCESS;
}

CUresult on_cuStreamGetCtx(CUstream stream, CUcontext *context)
{
    TRY(find_stream(stream, &stream));
    *context = stream->object.context;
    return CUDA_SUCCESS;
}

/* To wait for the legacy stream is to wait for all blocking streams too. */
static CUresult order_of_wait(CUstream stream, Order *order)
{
    TRY(find_stream(stream, &stream));
    if (stream->capture)
        return spoil_capture(stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    *order = stream->order;
    order->is_blocking = order->is_legacy;
    return order->is_legacy ? check_legacy_stream(order->context) : CUDA_SUCCESS;
}

CUresult on_cuStreamQuery(CUstream stream)
{
    Order order = {0};
    TRY(order_of_wait(stream, &order));
    return query(order);
}

CUresult on_cuStreamSynchronize(CUstream stream)
{
    Order order = {0};
    TRY(order_of_wait(stream, &order));
    return wait_for(order);
}

CUresult on_cuLaunchHostFunc(CUstream stream, CUhostFn function, void *data)
{
    REQUIRE(function, INVALID_VALUE);
    return enqueue(stream, &(Work){.type = CU_GRAPH_NODE_TYPE_HOST, .host = {function, data}});
}

typedef struct {
    CUstreamCallback function;
    CUstream stream;
    const Context *context;
    void *data;
} Callback;

static void call_back(void *data)
{
    const Callback *callback = data;
    callback->function(callback->stream, callback->context->error, callback->data);
}

CUresult on_cuStreamAddCallback(CUstream handle, CUstreamCallback function, void *data,
                                unsigned flags)
{
    Order order = {0};
    REQUIRE(function && !flags, INVALID_VALUE);
    TRY(order_of_wait(handle, &order));
    Callback *callback = allocate(sizeof *callback);
    *callback = (Callback){function, handle, order.context, data};
    return enqueue(handle, &(Work){.type = CU_GRAPH_NODE_TYPE_HOST,
                                   .host = {call_back, callback},
                                   .staged = callback,
                                   .runs_after_error = true});
}

CUresult on_cuEventCreate(CUevent *event, unsigned flags)
{
    REQUIRE(event && flags < 8, INVALID_VALUE);
    *event = new_object(sizeof **event, (Object){EVENT, .context = current_context()});
    (*event)->flags = flags;
    return CUDA_SUCCESS;
}

CUresult on_cuEventDestroy_v2(CUevent event)
{
    REQUIRE(object_is(event, EVENT), INVALID_HANDLE);
    end_object(event);
    return CUDA_SUCCESS;
}

CUresult on_cuEventRecord(CUevent event, CUstream stream)
{
    TRY(find_stream(stream, &stream));
    REQUIRE(object_is(event, EVENT) && event->object.context == stream->object.context,
            INVALID_HANDLE);
    event->capture = stream->capture;
    event->captured = stream->captured;
    if (stream->capture)
        return CUDA_SUCCESS;
    TRY(enqueue_after(stream, 0, &(Work){.type = CU_GRAPH_NODE_TYPE_EMPTY}));
    event->marker = stream->last;
    event->time = now();
    return CUDA_SUCCESS;
}

CUresult on_cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags)
{
    REQUIRE(!flags, NOT_SUPPORTED);
    return on_cuEventRecord(event, stream);
}

CUresult on_cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags)
{
    TRY(find_stream(stream, &stream));
    REQUIRE(object_is(event, EVENT), INVALID_HANDLE);
    REQUIRE(!flags, INVALID_VALUE);
    if (stream->capture || event->capture)
        return capture_wait(stream, event);
    return enqueue_after(stream, event->marker, &(Work){.type = CU_GRAPH_NODE_TYPE_EMPTY});
}

static CUresult check_event_wait(CUevent event)
{
    REQUIRE(object_is(event, EVENT), INVALID_HANDLE);
    if (event->capture)
        return spoil_capture(event->capture, CUDA_ERROR_CAPTURED_EVENT);
    return check_unsafe_call();
}

CUresult on_cuEventQuery(CUevent event)
{
    TRY(check_event_wait(event));
    return query((Order){event->object.context, .follows = event->marker});
}

CUresult on_cuEventSynchronize(CUevent event)
{
    TRY(check_event_wait(event));
    return wait_for((Order){event->object.context, .follows = event->marker});
}

CUresult on_cuEventElapsedTime_v2(float *milliseconds, CUevent start, CUevent end)
{
    TRY(on_cuEventQuery(start));
    TRY(on_cuEventQuery(end));
    REQUIRE(start->marker && end->marker, INVALID_HANDLE);
    REQUIRE(!((start->flags | end->flags) & CU_EVENT_DISABLE_TIMING), INVALID_HANDLE);
    *milliseconds = (float)(int64_t)(end->time - start->time) / 1e6F;
    return CUDA_SUCCESS;
}
