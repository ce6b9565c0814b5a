/* Holds commands back behind a host function that sleeps, so that what does not wait for them
 * overtakes them. There is one hold at a time: the driver may run host functions one after another,
 * and two streams that are equally late keep their order. */
#include "probe/cuda_driver/forcing/forcing.h"

#define USUAL_HOLD (20 * MILLISECOND)
#define CHOSEN_HOLD (200 * MILLISECOND)
#define HOLD_TICK (500 * MICROSECOND)
/* Holds may take this long, and a tenth of the app's time. Each costs a little even if it is cut
 * short. */
#define FIRST_BUDGET (1000 * MILLISECOND)
#define COST_OF_HOLD (200 * MICROSECOND)

enum { MOST_FOLLOWERS = 32 };

static struct {
    _Atomic bool is_taken;
    _Atomic bool is_chosen; /* The user has named the call, so it is never cut short. */
    _Atomic bool is_released, is_overtaken;
    _Atomic uintptr_t stream;
    _Atomic CUcontext context;
    /* These streams and events cannot get any further until the hold ends. */
    _Atomic uintptr_t followers[MOST_FOLLOWERS];
    _Atomic bool has_blocking_follower;
} hold;

static _Atomic uint64_t holds_made, holds_ended, first_call_at, time_spent;
static _Atomic unsigned streams_made;
static _Atomic bool has_non_blocking_stream;

/* A thread's own stream gets an odd number, which no handle is. */
static uintptr_t identity_of(CUstream stream)
{
    return stream == CU_STREAM_PER_THREAD ? 2 * thread_number() + 1 : (uintptr_t)stream;
}

static bool is_legacy(CUstream stream)
{
    return stream == CU_STREAM_LEGACY;
}

/* Such a stream takes turns with the legacy stream. */
static bool is_blocking(CUstream stream)
{
    unsigned flags = CU_STREAM_NON_BLOCKING;
    if (is_legacy(stream) || stream == CU_STREAM_PER_THREAD || !has_non_blocking_stream)
        return true;
    cuda.cuStreamGetFlags(stream, &flags);
    return !(flags & CU_STREAM_NON_BLOCKING);
}

void note_new_stream(CUstream stream)
{
    unsigned flags = CU_STREAM_NON_BLOCKING;
    if (begin_own_calls()) {
        cuda.cuStreamGetFlags(stream, &flags);
        end_own_calls();
    }
    streams_made++;
    if (flags & CU_STREAM_NON_BLOCKING)
        has_non_blocking_stream = true;
}

bool has_chosen_calls(void)
{
    return is_forced(FORCE_LATE) && shared->settings.forcing.calls[FORCE_LATE].last != UINT64_MAX;
}

static bool is_follower(uintptr_t handle)
{
    for (unsigned i = 0; i < MOST_FOLLOWERS; i++)
        if (hold.followers[i] == handle)
            return true;
    return false;
}

static void replace_follower(uintptr_t old, uintptr_t new)
{
    for (unsigned i = 0; i < MOST_FOLLOWERS; i++) {
        uintptr_t expected = old;
        if (atomic_compare_exchange_strong(&hold.followers[i], &expected, new))
            return;
    }
}

static void add_stream(CUstream stream)
{
    if (!is_follower(identity_of(stream)))
        replace_follower(0, identity_of(stream));
    if (is_blocking(stream))
        hold.has_blocking_follower = true;
}

/* A new stream may get the handle of one that has gone. */
void forget_handles(void)
{
    for (unsigned i = 0; i < MOST_FOLLOWERS; i++)
        hold.followers[i] = 0;
    hold.has_blocking_follower = false;
}

uint64_t current_hold(void)
{
    uint64_t made = holds_made;
    return made > holds_ended ? made : 0;
}

/* Each context has default streams of its own. */
static bool is_in_held_context(void)
{
    return current_hold() && current_context() == hold.context;
}

static bool command_follows_hold(CUstream stream)
{
    if (!is_in_held_context())
        return false;
    if (is_legacy(stream))
        return hold.has_blocking_follower;
    return is_follower(identity_of(stream)) ||
           (is_follower(identity_of(CU_STREAM_LEGACY)) && is_blocking(stream));
}

static bool wait_follows_hold(const Work *wait)
{
    if (wait->kind == WORK_WAIT_FOR_CONTEXT && wait->context)
        return current_hold() && wait->context == hold.context;
    return is_in_held_context() &&
           (wait->kind == WORK_WAIT_FOR_CONTEXT ||
            is_follower(wait->kind == WORK_WAIT_FOR_EVENT ? (uintptr_t)wait->event
                                                          : identity_of(wait->stream)));
}

uint64_t hold_before_wait(const Work *wait)
{
    uint64_t number = current_hold();
    return number && wait_follows_hold(wait) ? number : 0;
}

uint64_t hold_before_command(CUstream stream)
{
    uint64_t number = current_hold();
    if (!number || !begin_own_calls())
        return 0;
    bool follows = command_follows_hold(stream);
    if (follows)
        add_stream(stream);
    if (identity_of(stream) != hold.stream && !(follows && is_legacy(stream)))
        hold.is_overtaken = true;
    end_own_calls();
    return follows ? number : 0;
}

void note_event(CUevent event, CUstream stream)
{
    if (!current_hold())
        return;
    replace_follower((uintptr_t)event, 0);
    if (is_in_held_context() && is_follower(identity_of(stream)))
        replace_follower(0, (uintptr_t)event);
}

void note_barrier(CUstream stream, CUevent event)
{
    if (!is_in_held_context() || !is_follower((uintptr_t)event) || !begin_own_calls())
        return;
    add_stream(stream);
    end_own_calls();
}

/* A wait that is checked has to be tempted to return early. */
void release_hold(void)
{
    if (!hold.is_chosen && !hold.is_overtaken && !is_forced(FORCE_FULL_WAITS))
        hold.is_released = true;
}

static void sleep_in_stream(void *unused)
{
    (void)unused;
    uint64_t began = now_ns(), length = hold.is_chosen ? CHOSEN_HOLD : USUAL_HOLD;
    while (!hold.is_released && now_ns() - began < length)
        pause_for(hold.is_chosen ? USUAL_HOLD : HOLD_TICK);
    time_spent += now_ns() - began + COST_OF_HOLD;
    holds_ended++;
    hold.is_taken = false;
}

static bool begin_hold(CUstream stream, bool is_chosen)
{
    if (!cuda.cuLaunchHostFunc || !begin_own_calls())
        return false;
    hold.is_chosen = is_chosen;
    hold.is_released = hold.is_overtaken = false;
    hold.stream = identity_of(stream);
    hold.context = current_context();
    forget_handles();
    add_stream(stream);
    bool is_held = cuda.cuLaunchHostFunc(stream, sleep_in_stream, NULL) == CUDA_SUCCESS;
    end_own_calls();
    holds_made += is_held;
    return is_held;
}

static bool has_own_streams_in_two_threads(CUstream stream)
{
    static _Atomic uintptr_t first;
    static _Atomic bool has_two;
    uintptr_t known = 0;
    if (stream == CU_STREAM_PER_THREAD &&
        !atomic_compare_exchange_strong(&first, &known, thread_number()) &&
        known != thread_number())
        has_two = true;
    return has_two;
}

/* Without a non-blocking stream, the legacy stream takes turns with all others. */
static bool can_be_overtaken(const Work *command)
{
    CUstream stream = command->stream;
    return command->is_pinned || has_non_blocking_stream ||
           (!is_legacy(stream) && (streams_made + (stream == CU_STREAM_PER_THREAD) > 1 ||
                                   has_own_streams_in_two_threads(stream)));
}

static bool has_budget(void)
{
    uint64_t now = now_ns(), none = 0;
    atomic_compare_exchange_strong(&first_call_at, &none, now);
    return time_spent < FIRST_BUDGET || (time_spent - FIRST_BUDGET) * 10 < now - first_call_at;
}

void make_late(const Work *command)
{
    static _Atomic bool has_chosen;
    bool is_chosen = has_chosen_calls() && !atomic_exchange(&has_chosen, true);
    if ((!is_chosen && !can_be_overtaken(command)) || atomic_exchange(&hold.is_taken, true))
        return;
    bool is_held = has_budget() && begin_hold(command->stream, is_chosen);
    if (!is_held)
        hold.is_taken = false;
    note_outcome(FORCE_LATE, is_held);
}
