/* Captures the work of streams in a graph, and refuses what CUDA forbids meanwhile. */
#include "emulator.h"

static _Thread_local CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUresult spoil_capture(Graph *graph, CUresult error)
{
    graph->is_spoilt = true;
    return error;
}

CUresult check_unsafe_call(void)
{
    if (thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED)
        return CUDA_SUCCESS;
    for (Graph *graph = NULL; (graph = next_object(graph, GRAPH));) {
        bool is_global = graph->mode == CU_STREAM_CAPTURE_MODE_GLOBAL && thread_mode == graph->mode;
        if (graph->origin && graph->mode != CU_STREAM_CAPTURE_MODE_RELAXED &&
            (is_global || graph->thread == pthread_self()))
            return spoil_capture(graph, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    }
    return CUDA_SUCCESS;
}

CUresult check_context_wait(const Context *context)
{
    for (Stream *stream = NULL; (stream = next_object(stream, STREAM));)
        if (stream->capture && stream->object.context == context)
            return spoil_capture(stream->capture, CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED);
    return CUDA_SUCCESS;
}

CUresult check_legacy_stream(const Context *context)
{
    for (Stream *stream = NULL; (stream = next_object(stream, STREAM));)
        if (stream->capture && stream->object.context == context && stream->order.is_blocking)
            return spoil_capture(stream->capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    return CUDA_SUCCESS;
}

CUresult capture_work(Stream *stream, const Work *work)
{
    REQUIRE(!stream->capture->is_spoilt, STREAM_CAPTURE_INVALIDATED);
    stream->captured = (Nodes){{add_node(stream->capture, stream->captured, work)}, 1};
    return CUDA_SUCCESS;
}

static bool holds(const Nodes *nodes, const Node *node)
{
    for (size_t i = 0; i < nodes->count; i++)
        if (nodes->items[i] == node)
            return true;
    return false;
}

CUresult capture_wait(Stream *stream, const Event *event)
{
    if (stream->capture && stream->capture != event->capture)
        return spoil_capture(stream->capture, CUDA_ERROR_STREAM_CAPTURE_ISOLATION);
    if (stream->order.is_legacy)
        return spoil_capture(event->capture, CUDA_ERROR_STREAM_CAPTURE_IMPLICIT);
    stream->capture = event->capture;
    Nodes *nodes = &stream->captured;
    for (size_t i = 0; i < event->captured.count; i++) {
        REQUIRE(nodes->count < MOST_DEPENDENCIES, NOT_SUPPORTED);
        if (!holds(nodes, event->captured.items[i]))
            nodes->items[nodes->count++] = event->captured.items[i];
    }
    return CUDA_SUCCESS;
}

CUresult on_cuStreamBeginCapture_v2(CUstream stream, CUstreamCaptureMode mode)
{
    TRY(find_stream(stream, &stream));
    REQUIRE(mode <= CU_STREAM_CAPTURE_MODE_RELAXED, INVALID_VALUE);
    REQUIRE(!stream->order.is_legacy, STREAM_CAPTURE_UNSUPPORTED);
    REQUIRE(!stream->capture, ILLEGAL_STATE);
    TRY(on_cuGraphCreate(&stream->capture, 0));
    stream->capture->origin = stream;
    stream->capture->mode = mode;
    stream->capture->thread = pthread_self();
    return CUDA_SUCCESS;
}

static bool is_joined(const Graph *graph)
{
    for (const Node *node = graph->first; node; node = node->next) {
        bool is_followed = holds(&graph->origin->captured, node);
        for (const Node *later = node->next; later && !is_followed; later = later->next)
            is_followed = holds(&later->follows, node);
        if (!is_followed)
            return false;
    }
    return true;
}

CUresult on_cuStreamEndCapture(CUstream origin, CUgraph *result)
{
    TRY(find_stream(origin, &origin));
    Graph *graph = origin->capture;
    REQUIRE(graph && graph->origin == origin, ILLEGAL_STATE);
    CUresult error = is_joined(graph) ? CUDA_SUCCESS : CUDA_ERROR_STREAM_CAPTURE_UNJOINED;
    if (graph->is_spoilt)
        error = CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
    for (Stream *stream = NULL; (stream = next_object(stream, STREAM));) {
        if (stream->capture == graph) {
            stream->capture = NULL;
            stream->captured.count = 0;
        }
    }
    for (Event *event = NULL; (event = next_object(event, EVENT));)
        if (event->capture == graph)
            event->capture = NULL;
    graph->origin = NULL;
    *result = error ? NULL : graph;
    if (error)
        end_object(graph);
    return error;
}

CUresult on_cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status)
{
    TRY(find_stream(stream, &stream));
    *status = CU_STREAM_CAPTURE_STATUS_NONE;
    if (stream->capture)
        *status = stream->capture->is_spoilt ? CU_STREAM_CAPTURE_STATUS_INVALIDATED
                                             : CU_STREAM_CAPTURE_STATUS_ACTIVE;
    return CUDA_SUCCESS;
}

CUresult on_cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode)
{
    CUstreamCaptureMode before = thread_mode;
    REQUIRE(*mode <= CU_STREAM_CAPTURE_MODE_RELAXED, INVALID_VALUE);
    thread_mode = *mode;
    *mode = before;
    return CUDA_SUCCESS;
}
