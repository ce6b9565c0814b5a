/* Records the ways in which the app learns that commands have ended, and makes the probe's own
 * waits. */
#pragma once

#include "probe/cuda_driver/record/streams.h"

typedef struct {
    CUcontext context;
    uint64_t stream; /* If this is not 0, the app waits for that whole stream. */
    Clock named;     /* These are the commands that it waits for directly. */
    Clock covered;   /* These are all that have ended if the call succeeds. */
    /* The call is not meant as a wait for all of these, so a driver might not make it one. */
    bool is_implied;
    bool is_query; /* It is then sent after the call, and only if it tells the app something new. */
    EntryNumber entry;
} Wait;

void cover_stream(Wait *wait, Stream *stream);
/* This accepts NULL. */
void cover_context(Wait *wait, Context *context);
/* Call this before the app's call. An implied wait with nothing to wait for is left out. */
void begin_wait(Wait *wait);
/* Call this without the lock. It gives `status`. */
CUresult end_wait(Wait *wait, const DriverCall *call, CUresult status);
/* Sends a wait for what is still under way in a context, without learning anything from it. */
void send_context_wait(Context *context);
void learn_of_end(const Clock *ended, bool is_implied);

/* Records that a call with no entry has returned a sticky error. */
void note_sticky_error(CUresult status);
/* Call this once the failure has been sent. It accepts NULL. */
void break_context(Context *context);

/* own_waits.c. Each changes the app's timing, and gives CUDA_ERROR_TIMEOUT if a host function is in
 * its way, since that may be waiting for the app. */
extern _Atomic unsigned host_functions_to_come;
/* With NULL, it waits for the whole context. */
CUresult wait_as_probe(const Context *context, CUstream handle);
CUresult wait_for_stream_as_probe(const Stream *stream);
/* Waits for a transfer, and settles it and the earlier ones of its stream, or else forgets them. */
CUresult finish_transfer(Point transfer);
/* Names what the failure of the probe's own work has cost, unless the app will get it too. */
void note_own_failure(const char *what, const char *function, CUresult status);
