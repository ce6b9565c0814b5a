/* Hands each call that the stand-in describes to the part of the layer that deals with it. */
#include "probe/cuda_driver/forcing/forcing.h"

bool forcing_attach(void)
{
    return recorder_map() && is_forcing_api(FORCED_CUDA);
}

static bool is_wait(const Work *work)
{
    return work->kind == WORK_WAIT_FOR_STREAM || work->kind == WORK_WAIT_FOR_EVENT ||
           work->kind == WORK_WAIT_FOR_CONTEXT;
}

void forcing_before(Work *work)
{
    if (work->kind == WORK_COMMANDS) {
        before_command(work);
    } else if (work->kind == WORK_RECORD_EVENT) {
        begin_submission();
    } else if (work->kind == WORK_BEGIN_CAPTURE) {
        begin_capture_pause();
    } else if (work->kind == WORK_DESTRUCTION) {
        note_destruction();
        forget_handles();
    } else if (is_wait(work)) {
        begin_check(work, hold_before_wait(work));
        if (work->forced.hold)
            release_hold();
    }
}

static void after_success(const Work *work)
{
    if (work->kind == WORK_RECORD_EVENT) {
        note_event(work->event, work->stream);
    } else if (work->kind == WORK_BARRIER) {
        note_barrier(work->stream, work->event);
        check_barrier(work);
    } else if (work->kind == WORK_NEW_STREAM) {
        note_new_stream(work->stream);
    } else if (work->kind == WORK_NEW_BUFFER) {
        fill_new_buffer(work);
    } else if (is_wait(work)) {
        check_wait(work);
    }
}

/* After any other error of cuStreamEndCapture, the capture may go on. */
static bool ends_capture(const Work *work, CUresult status)
{
    if (work->kind == WORK_BEGIN_CAPTURE)
        return status != CUDA_SUCCESS;
    return work->kind == WORK_END_CAPTURE &&
           (status == CUDA_SUCCESS || status == CUDA_ERROR_STREAM_CAPTURE_INVALIDATED);
}

CUresult forcing_after(Work *work, CUresult status)
{
    if (work->kind == WORK_COMMANDS)
        after_command(work, status);
    if (work->kind == WORK_RECORD_EVENT)
        end_submission();
    if (ends_capture(work, status))
        end_capture_pause();
    if (status == CUDA_SUCCESS)
        after_success(work);
    return status;
}
