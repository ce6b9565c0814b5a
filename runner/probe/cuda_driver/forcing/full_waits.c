/* Checks that the app's own waits last as long as they must. There are two witnesses: the driver's
 * answer when it is asked, and a hold that still lasts. */
#include "probe/cuda_driver/forcing/forcing.h"

/* A driver may take a moment to notice that work has ended. */
#define GRACE (200 * MICROSECOND)
#define TIME_TO_OVERTAKE (20 * MILLISECOND)

enum { STREAMS_KEPT = 16 };

static _Atomic uint64_t submissions_begun, submissions_ended;

typedef struct {
    Awaited awaited;
    CUcontext context; /* This is NULL in a free place. */
    uintptr_t thread;
} BusyStream;

/* These got work since the app last waited for their context. A thread that finds them in use goes
 * on without them. */
static BusyStream busy_streams[STREAMS_KEPT];
static atomic_flag are_in_use = ATOMIC_FLAG_INIT;

void begin_submission(void)
{
    submissions_begun++;
}

void end_submission(void)
{
    submissions_ended++;
}

void note_busy_stream(CUstream stream)
{
    static unsigned added;
    if (!is_forced(FORCE_FULL_WAITS) || atomic_flag_test_and_set(&are_in_use))
        return;
    unsigned place = 0;
    while (place < STREAMS_KEPT && busy_streams[place].awaited.stream != stream)
        place++;
    busy_streams[place < STREAMS_KEPT ? place : added++ % STREAMS_KEPT] =
        (BusyStream){{.stream = stream, .known_at = destruction_count() + 1},
                     current_context(),
                     thread_number()};
    atomic_flag_clear(&are_in_use);
}

void begin_check(Work *work, uint64_t hold)
{
    work->forced.hold = hold;
    work->forced.submissions = submissions_ended + (work->kind == WORK_COMMANDS);
}

static bool passed_hold(const Work *work)
{
    return work->forced.hold && work->forced.hold == current_hold();
}

/* Gives true if the wait was too short, and sits out the rest. Work that another thread has added
 * since it began proves nothing. */
static bool complete_wait(const Work *wait, Awaited awaited)
{
    bool is_early = passed_hold(wait) || (watch(awaited, GRACE) == AWAITED_PENDING &&
                                          submissions_begun == wait->forced.submissions);
    if (is_early)
        wait_for(awaited);
    return is_early;
}

static void note_check(bool is_early, _Atomic uint64_t *count)
{
    *count += is_early;
    note_outcome(FORCE_FULL_WAITS, !is_capturing());
}

void check_blocking_call(const Work *command)
{
    if (command->forced.is_selected[FORCE_FULL_WAITS])
        note_check(complete_wait(command, (Awaited){.stream = command->stream}),
                   command->writes ? &shared->forced.early_writes
                                   : &shared->forced.early_other_waits);
}

void check_added_wait(const Work *command)
{
    if (is_forced(FORCE_FULL_WAITS) && passed_hold(command))
        shared->forced.early_other_waits++;
}

/* A default stream can be asked only in its own context, and by its own thread. */
static bool complete_context_wait(const Work *wait)
{
    CUcontext current = current_context();
    bool is_early = passed_hold(wait);
    if (!current || (wait->context && wait->context != current) ||
        atomic_flag_test_and_set(&are_in_use))
        return is_early;
    for (BusyStream *busy = busy_streams; busy < busy_streams + STREAMS_KEPT; busy++) {
        if (busy->context != current ||
            (busy->awaited.stream == CU_STREAM_PER_THREAD && busy->thread != thread_number()))
            continue;
        busy->context = NULL;
        is_early |= complete_wait(wait, busy->awaited);
    }
    atomic_flag_clear(&are_in_use);
    return is_early;
}

void check_wait(const Work *wait)
{
    if (!selects_call(FORCE_FULL_WAITS))
        return;
    Awaited awaited = {wait->kind == WORK_WAIT_FOR_EVENT ? wait->event : NULL,
                       .stream = wait->stream};
    note_check(wait->kind == WORK_WAIT_FOR_CONTEXT ? complete_context_wait(wait)
                                                   : complete_wait(wait, awaited),
               &shared->forced.early_other_waits);
}

/* Gives an event that ends once the stream has got to this point, or NULL. */
static CUevent mark(CUstream stream)
{
    CUevent marker = NULL;
    if (!begin_own_calls())
        return NULL;
    if (cuda.cuEventCreate(&marker, CU_EVENT_DISABLE_TIMING) != CUDA_SUCCESS) {
        marker = NULL;
    } else if (cuda.cuEventRecord(marker, stream) != CUDA_SUCCESS) {
        cuda.cuEventDestroy_v2(marker);
        marker = NULL;
    }
    end_own_calls();
    return marker;
}

/* The app did not ask to wait here itself, so an honest stream is watched only for a short time. */
static bool passes_event(const Work *barrier)
{
    Work wait = {WORK_WAIT_FOR_EVENT, .event = barrier->event};
    Awaited event = {.event = barrier->event};
    begin_check(&wait, hold_before_wait(&wait));
    CUevent marker =
        wait.forced.hold || ask_about(event) == AWAITED_PENDING ? mark(barrier->stream) : NULL;
    if (!marker)
        return false;
    bool is_early = watch((Awaited){.event = marker}, TIME_TO_OVERTAKE) == AWAITED_ENDED &&
                    complete_wait(&wait, event);
    cuda.cuEventDestroy_v2(marker);
    return is_early;
}

/* During a capture, such a call may only add its stream to the graph. */
void check_barrier(const Work *barrier)
{
    if (!is_capturing() && selects_call(FORCE_FULL_WAITS))
        note_check(passes_event(barrier), &shared->forced.early_other_waits);
}
