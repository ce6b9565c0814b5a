/* The stand-in describes the app's calls to --cuda-force, whether or not it records them. A call
 * that only adds to a graph under capture is not described. No lock is held meanwhile. */
#pragma once

#include "probe/cuda_driver/call.h"
#include "probe/forcing.h"

typedef enum {
    WORK_COMMANDS, /* This is a copy, a memset, a launch or a graph's launch. */
    WORK_RECORD_EVENT,
    WORK_BARRIER, /* A stream is made to wait for an event. */
    WORK_WAIT_FOR_STREAM,
    WORK_WAIT_FOR_EVENT,
    WORK_WAIT_FOR_CONTEXT,
    WORK_BEGIN_CAPTURE,
    WORK_END_CAPTURE,
    /* A stream or a context is about to be destroyed, released or reset. It has no `forcing_after`.
     */
    WORK_DESTRUCTION,
    /* These two have no `forcing_before`, and are described only if they succeed. */
    WORK_NEW_STREAM,
    WORK_NEW_BUFFER
} WorkKind;

typedef struct {
    WorkKind kind;
    /* A default stream is CU_STREAM_LEGACY or CU_STREAM_PER_THREAD. NULL means none, as for a
     * buffer that is not allocated in a stream's order. */
    CUstream stream;
    CUevent event;
    CUcontext context; /* This is the one that is waited for, or NULL for the current one. */
    /* A recording of the whole run has so many entries for the call. */
    uint64_t writes, reads, fills, copies, launches;
    bool is_blocking; /* Its entries have FLAG_BLOCKING. */
    bool is_pinned;   /* It copies from or to pinned memory. */
    CUdeviceptr address;
    size_t size;
    /* These are 0 at first, and are for the forcing's own use. */
    struct {
        bool is_selected[FORCE_KINDS];
        uint64_t hold, submissions;
    } forced;
} Work;

/* Gives false if nothing is forced. The other two are then never called. */
bool forcing_attach(void);
void forcing_before(Work *work);
/* Gives the status that the app gets. */
CUresult forcing_after(Work *work, CUresult status);
