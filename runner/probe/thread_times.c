/* Divides each thread's time among the calls that it makes. */
#include "probe/recorder.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static pthread_key_t thread_key;
static const char untimed_thread;

static void forget_parent_thread(void)
{
    pthread_setspecific(thread_key, NULL);
}

bool thread_times_init(void)
{
    return pthread_key_create(&thread_key, NULL) == 0 &&
           pthread_atfork(NULL, NULL, forget_parent_thread) == 0;
}

static ThreadTimes *claim_thread_times(void)
{
    int32_t tid = (int32_t)syscall(SYS_gettid);
    for (ThreadTimes *thread = shared->threads; thread < shared->threads + MOST_TIMED_THREADS;
         thread++) {
        int32_t owner = thread->tid;
        if (owner == tid) /* The other probe has claimed it for this thread. */
            return thread;
        if ((!owner || (kill(owner, 0) != 0 && errno == ESRCH)) &&
            atomic_compare_exchange_strong(&thread->tid, &owner, tid)) {
            thread->depth = 0;
            return thread;
        }
    }
    shared->too_many_threads = true;
    return NULL;
}

ThreadTimes *this_thread(void)
{
    void *known = pthread_getspecific(thread_key);
    if (known)
        return known == &untimed_thread ? NULL : known;
    int saved_errno = errno;
    ThreadTimes *thread = claim_thread_times();
    pthread_setspecific(thread_key, thread ? (const void *)thread : &untimed_thread);
    errno = saved_errno;
    return thread;
}

OpenCall *current_call(ThreadTimes *thread)
{
    if (!thread || !thread->depth)
        return NULL;
    return &thread->calls[(thread->depth < MOST_OPEN_CALLS ? thread->depth : MOST_OPEN_CALLS) - 1];
}

static CallKind current_kind(ThreadTimes *thread)
{
    const OpenCall *call = current_call(thread);
    return call && call->kind < CALL_KINDS ? call->kind : CALL_HOST;
}

static uint64_t count_elapsed_time(ThreadTimes *thread)
{
    uint64_t now = now_ns();
    if (thread->first_call_at)
        thread->ns[current_kind(thread)] += now - thread->counted_until;
    else
        thread->first_call_at = now;
    thread->counted_until = now;
    return now;
}

/* This clock takes a system call, so it is read only around calls that may wait. */
static uint64_t cpu_ns_for(Call call)
{
    struct timespec used = {0};
    if (!call.wraps_others && (call.kind == CALL_WAIT || call.kind == CALL_COPY))
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

void call_begin(ThreadTimes *thread, Call call)
{
    if (call.kind > CALL_CONTEXT && call.kind != CALL_PROBE && !own_state->is_used)
        own_state->is_used = true;
    if (!thread)
        return;
    thread->calls_made++;
    uint64_t now = count_elapsed_time(thread);
    if (thread->depth < MOST_OPEN_CALLS)
        thread->calls[thread->depth] =
            (OpenCall){.call = call.name,
                       .kind = call.kind == CALL_HOST ? current_kind(thread) : call.kind,
                       .began = now,
                       .cpu_before = cpu_ns_for(call)};
    thread->depth++;
}

void call_end(ThreadTimes *thread, Call call)
{
    const OpenCall *open = current_call(thread);
    if (open && thread->depth > MOST_OPEN_CALLS) {
        thread->depth--;
        return;
    }
    if (!open || open->call != call.name) /* The call began before the probe was loaded. */
        return;
    thread->cpu_ns[call.kind] += cpu_ns_for(call) - open->cpu_before;
    uint64_t now = count_elapsed_time(thread);
    if (!call.wraps_others && call.kind != CALL_HOST)
        record_span(call.name, open->began, now, (uint32_t)thread->tid, call.kind, false);
    thread->depth--;
}

void first_call_ended(const char *name)
{
    ThreadTimes *thread = this_thread();
    if (!thread || !thread->first_call_at || thread->depth || thread->ns[CALL_HOST])
        return;
    Call call = {counter_named(COUNTER_CALL, name), CALL_CONTEXT, false};
    thread->calls[thread->depth++] =
        (OpenCall){.call = call.name, .kind = call.kind, .began = thread->counted_until};
    call_end(thread, call);
}

void record_launch(ThreadTimes *thread, CounterId kernel)
{
    shared->counters[kernel].count++;
    own_state->launches++;
    atomic_store_explicit(&shared->last_kernel, kernel, memory_order_relaxed);
    if (thread)
        thread->launches++;
}

/* The quickest round counts, since the thread may be interrupted in any other. */
void measure_cost_of_a_call(void)
{
    enum { ROUNDS = 8, CALLS = 16 };
    ThreadTimes scratch = {0};
    Call call = {COUNTER_CALL, CALL_HOST, false};
    uint64_t least = UINT64_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t began = now_ns();
        for (int i = 0; i < CALLS; i++) {
            call_begin(&scratch, call);
            call_end(&scratch, call);
        }
        uint64_t took = now_ns() - began;
        least = took < least ? took : least;
    }
    shared->cost.ns_per_call = least / CALLS;
}
