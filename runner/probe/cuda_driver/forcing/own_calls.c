/* Makes the layer's own calls to the driver, so that they neither spoil a capture nor deadlock. */
#include "probe/cuda_driver/forcing/forcing.h"

#include <sched.h>
#include <sys/param.h>
#include <time.h>

#define LONGEST_WAIT (5000 * MILLISECOND)

static _Atomic long captures, own_calls;
static _Atomic uint64_t destructions;
static _Atomic bool has_given_up;

void pause_for(uint64_t nanoseconds)
{
    nanosleep(&(struct timespec){.tv_nsec = (long)nanoseconds}, NULL);
}

bool is_capturing(void)
{
    return captures > 0;
}

bool begin_own_calls(void)
{
    own_calls++;
    if (!is_capturing())
        return true;
    own_calls--;
    return false;
}

void end_own_calls(void)
{
    own_calls--;
}

/* This is bounded, since a signal handler may have interrupted such a call on this very thread. */
static void let_own_calls_end(void)
{
    for (uint64_t end = now_ns() + 1000 * MILLISECOND; own_calls && now_ns() < end;)
        sched_yield();
}

void begin_capture_pause(void)
{
    captures++;
    let_own_calls_end();
}

void end_capture_pause(void)
{
    captures--;
}

void note_destruction(void)
{
    destructions++;
    let_own_calls_end();
}

uint64_t destruction_count(void)
{
    return destructions;
}

CUcontext current_context(void)
{
    CUcontext context = NULL;
    cuda.cuCtxGetCurrent(&context);
    return context;
}

AwaitedState ask_about(Awaited awaited)
{
    if (!begin_own_calls())
        return AWAITED_UNKNOWN;
    bool may_be_gone = awaited.known_at && awaited.known_at != destructions + 1;
    CUresult status = may_be_gone     ? CUDA_SUCCESS
                      : awaited.event ? cuda.cuEventQuery(awaited.event)
                                      : cuda.cuStreamQuery(awaited.stream);
    end_own_calls();
    return status == CUDA_SUCCESS           ? AWAITED_ENDED
           : status == CUDA_ERROR_NOT_READY ? AWAITED_PENDING
                                            : AWAITED_FAILED;
}

/* Most kernels end sooner than the shortest sleep. */
AwaitedState watch(Awaited awaited, uint64_t nanoseconds)
{
    uint64_t began = now_ns(), waited = 0;
    AwaitedState state;
    while ((state = ask_about(awaited)) == AWAITED_PENDING && waited < nanoseconds) {
        if (waited > 100 * MICROSECOND)
            pause_for(MIN(waited / 8, 5 * MILLISECOND));
        waited = now_ns() - began;
    }
    return state;
}

/* A kernel or a host function may wait for what the app does next, which cannot be seen from here.
 * An app that does so once will do it again. */
bool wait_for(Awaited awaited)
{
    AwaitedState state = watch(awaited, has_given_up ? 0 : LONGEST_WAIT);
    if (state == AWAITED_PENDING)
        has_given_up = true;
    return state == AWAITED_ENDED || state == AWAITED_FAILED;
}
