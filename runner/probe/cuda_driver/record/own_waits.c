#include "probe/cuda_driver/record/transfers.h"
#include "probe/cuda_driver/record/waits.h"

#include <sched.h>
#include <stdio.h>

/* In a context that sleeps while it waits, waking up takes longer than one of our copies. */
enum { POLLING_NS = 2000000, PATIENCE_NS = 2000000000, PAUSE_NS = 200000 };

_Atomic unsigned host_functions_to_come;

CUresult wait_as_probe(const Context *context, CUstream handle)
{
    SCOPED_OWN_WORK(context);
    for (uint64_t began = now_ns(); handle || host_functions_to_come;) {
        CUresult status = cuda.cuStreamQuery(handle ? handle : CU_STREAM_LEGACY);
        if (status != CUDA_ERROR_NOT_READY && (status || handle))
            return status;
        uint64_t waited = now_ns() - began;
        if (waited < POLLING_NS)
            sched_yield();
        else if (!host_functions_to_come)
            break;
        else if (waited > PATIENCE_NS)
            return CUDA_ERROR_TIMEOUT;
        else
            nanosleep(&(struct timespec){.tv_nsec = PAUSE_NS}, NULL);
    }
    if (handle)
        return cuda.cuStreamSynchronize(handle);
    /* A wait for the whole context would spoil a capture. */
    return open_captures ? CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED : cuda.cuCtxSynchronize();
}

CUresult wait_for_stream_as_probe(const Stream *stream)
{
    bool has_handle = stream->handle && (!stream->thread || stream->thread == thread_number());
    if (open_captures && has_handle &&
        (stream->handle == CU_STREAM_LEGACY || is_being_captured(stream->handle)))
        return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
    return wait_as_probe(stream->context, has_handle ? stream->handle : NULL);
}

CUresult finish_transfer(Point transfer)
{
    const Stream *stream = stream_numbered(transfer.stream);
    CUresult status = stream ? wait_for_stream_as_probe(stream) : CUDA_ERROR_INVALID_HANDLE;
    if (status)
        abandon_transfers(transfer.stream, 0);
    else
        settle_transfers(&(Clock){&transfer, 1, 1});
    return status;
}

void note_own_failure(const char *what, const char *function, CUresult status)
{
    if (!status || cuda_error_is_sticky(status))
        return;
    char text[256];
    if (status == CUDA_ERROR_TIMEOUT)
        snprintf(text, sizeof text, "%s, since a host function held up its stream", what);
    else
        snprintf(text, sizeof text, "%s, since %s gave %s", what, function,
                 cuda_error_text(status).text);
    note_unsupported(text);
}
