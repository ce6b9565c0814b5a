/* Divides each thread's time among the calls that it makes. */
#include "probe/recorder.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static pthread_key_t lane_key;
static const char no_lane;

static void forget_parents_lane(void)
{
    pthread_setspecific(lane_key, NULL);
}

bool lanes_begin(void)
{
    return pthread_key_create(&lane_key, NULL) == 0 &&
           pthread_atfork(NULL, NULL, forget_parents_lane) == 0;
}

static Lane *claim_lane(void)
{
    int32_t thread = (int32_t)syscall(SYS_gettid);
    for (Lane *lane = ledger->lanes; lane < ledger->lanes + LEDGER_LANES; lane++) {
        int32_t owner = lane->thread;
        if (owner == thread) /* the other probe has claimed it */
            return lane;
        if ((!owner || (kill(owner, 0) != 0 && errno == ESRCH)) &&
            atomic_compare_exchange_strong(&lane->thread, &owner, thread)) {
            lane->depth = 0;
            return lane;
        }
    }
    ledger->lanes_ran_out = true;
    return NULL;
}

Lane *own_lane(void)
{
    void *known = pthread_getspecific(lane_key);
    if (known)
        return known == &no_lane ? NULL : known;
    int number = errno;
    Lane *lane = claim_lane();
    pthread_setspecific(lane_key, lane ? (const void *)lane : &no_lane);
    errno = number;
    return lane;
}

OpenCall *current_call(Lane *lane)
{
    if (!lane || !lane->depth)
        return NULL;
    return &lane->calls[(lane->depth < LANE_DEPTH ? lane->depth : LANE_DEPTH) - 1];
}

static Part current_part(Lane *lane)
{
    const OpenCall *call = current_call(lane);
    return call && call->part < PART_COUNT ? call->part : PART_HOST;
}

static uint64_t settle(Lane *lane)
{
    uint64_t now = now_ns();
    if (lane->first)
        lane->ns[current_part(lane)] += now - lane->since;
    else
        lane->first = now;
    lane->since = now;
    return now;
}

/* This clock takes a system call, so it is read only around calls that may wait. */
static uint64_t cpu_ns_for(Call call)
{
    struct timespec used = {0};
    if (!call.wraps_others && (call.part == PART_WAIT || call.part == PART_COPY))
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec;
}

void call_begin(Lane *lane, Call call)
{
    if (!lane)
        return;
    uint64_t now = settle(lane);
    if (lane->depth < LANE_DEPTH)
        lane->calls[lane->depth] =
            (OpenCall){.call = call.name,
                       .part = call.part == PART_HOST ? current_part(lane) : call.part,
                       .began = now,
                       .cpu_before = cpu_ns_for(call)};
    lane->depth++;
}

void call_end(Lane *lane, Call call)
{
    const OpenCall *open = current_call(lane);
    if (open && lane->depth > LANE_DEPTH) {
        lane->depth--;
        return;
    }
    if (!open || open->call != call.name) /* it began before the probe was loaded */
        return;
    lane->cpu_ns[call.part] += cpu_ns_for(call) - open->cpu_before;
    uint64_t now = settle(lane);
    if (!call.wraps_others && call.part != PART_HOST)
        record_span(call.name, open->began, now, (uint32_t)lane->thread, call.part, false);
    lane->depth--;
}

void first_call_ended(const char *name)
{
    Lane *lane = own_lane();
    if (!lane || !lane->first || lane->depth || lane->ns[PART_HOST])
        return;
    Call call = {tally_named(TALLY_CALL, name), PART_CONTEXT, false};
    lane->calls[lane->depth++] =
        (OpenCall){.call = call.name, .part = call.part, .began = lane->since};
    call_end(lane, call);
}

void record_launch(Lane *lane, ProbeKind probe, TallyId kernel)
{
    ledger->tallies[kernel].count++;
    ledger->probes[probe].launches++;
    if (lane)
        lane->launches++;
}
