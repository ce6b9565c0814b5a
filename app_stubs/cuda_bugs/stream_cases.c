/* These cases try to mislead the search for a missing wait. Those that announce a launch have a
 * bug, and the others are correct. */
#include "job.h"

#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

enum { SLOW_MILLISECONDS = 10, SOURCE_BYTES = 128 << 10 };

typedef struct {
    CUstream first, second, third;
    CUevent event;
    CUdeviceptr numbers, spare;
    Word key;
} Streams;

/* A kernel's first launch loads it, which may wait for the device. */
static Streams prepare(Job *job)
{
    Streams made = {.first = new_stream(CU_STREAM_NON_BLOCKING),
                    .second = new_stream(CU_STREAM_NON_BLOCKING),
                    .third = new_stream(CU_STREAM_NON_BLOCKING),
                    .numbers = new_buffer(SOURCE_BYTES),
                    .spare = new_buffer(BYTES)};
    CALL(cuEventCreate, &made.event, CU_EVENT_DISABLE_TIMING);
    produce(job, (Production){made.numbers, .key = 0});
    combine(job, NULL, made.numbers, produced(0));
    CALL(cuCtxSynchronize, );
    made.key = next_random(job);
    return made;
}

static void hand_over(const Streams *with)
{
    CALL(cuEventRecord, with->event, with->first);
    CALL(cuStreamWaitEvent, with->second, with->event, 0);
}

static void produce_slowly(Job *job, const Streams *with)
{
    produce(job, (Production){with->numbers, with->key, SLOW_MILLISECONDS, .stream = with->first});
}

static void consume(Job *job, const Streams *with)
{
    combine(job, with->second, with->numbers, produced(with->key));
    CALL(cuCtxSynchronize, );
}

/* This uses another part of the producer's buffer, in no order. */
static void work_beside(Job *job, const Streams *with)
{
    produce(job, (Production){with->numbers + BYTES, .stream = with->third});
}

static void event_beside_hazard(Job *job)
{
    Streams with = prepare(job);
    produce_slowly(job, &with);
    work_beside(job, &with);
    hand_over(&with);
    consume(job, &with);
}

static void wait_among_hazards(Job *job)
{
    Streams with = prepare(job);
    produce(job, (Production){with.numbers + 2ULL * BYTES, .stream = with.first});
    work_beside(job, &with);
    announce(job, "produce");
    produce_slowly(job, &with);
    produce(job, (Production){with.spare, .stream = with.first});
    work_beside(job, &with);
    consume(job, &with);
}

static void stale_event(Job *job)
{
    Streams with = prepare(job);
    hand_over(&with);
    announce(job, "produce");
    produce_slowly(job, &with);
    consume(job, &with);
}

static void wait_in_each_round(Job *job)
{
    Streams with = prepare(job);
    announce(job, "produce");
    for (int round = 0; round < 4; round++, with.key++) {
        produce_slowly(job, &with);
        consume(job, &with);
    }
}

static void source_of_other_stream(Job *job)
{
    Streams with = prepare(job);
    Word *sent = memcpy(new_pinned(SOURCE_BYTES), produced(with.key), BYTES);
    produce(job, (Production){with.spare, 0, SLOW_MILLISECONDS, .stream = with.first});
    CALL(cuMemcpyHtoDAsync_v2, with.numbers, sent, SOURCE_BYTES, with.first);
    hand_over(&with);
    announce(job, "combine");
    combine(job, with.second, with.numbers, produced(with.key));
    memset(sent, 1, BYTES);
    CALL(cuCtxSynchronize, );
}

static void awaited_read(Job *job)
{
    Streams with = prepare(job);
    Word *received = new_pinned(BYTES);
    produce_slowly(job, &with);
    CALL(cuMemcpyDtoHAsync_v2, received, with.numbers, BYTES, with.first);
    CALL(cuStreamSynchronize, with.first);
    report(job, received, produced(with.key), COUNT);
    CALL(cuCtxSynchronize, );
}

/* Any order of the list is right, but the result file shows which it was. */
static void list_of_two_streams(Job *job)
{
    Streams with = prepare(job);
    CUdeviceptr list = with.numbers + BYTES, length = with.spare;
    Word values[COUNT];
    CALL(cuMemsetD32_v2, list, 0, 2UL * COUNT);
    CALL(cuMemsetD32_v2, length, 0, 1);
    CALL(cuCtxSynchronize, );
    launch(job, (Launch){"append", {&list, &length, &job->data}, .stream = with.first});
    launch(job, (Launch){"append", {&list, &length, &with.numbers}, .stream = with.second});
    CALL(cuCtxSynchronize, );
    CALL(cuMemcpyDtoH_v2, values, list, BYTES);
    report(job, values, values, COUNT);
}

static void wait_for_host(void *may_go_on)
{
    while (!*(atomic_bool *)may_go_on)
        usleep(10000);
}

static void stream_waits_for_host(Job *job)
{
    static atomic_bool may_go_on;
    Streams with = prepare(job);
    CALL(cuLaunchHostFunc, with.first, wait_for_host, &may_go_on);
    scramble(job, with.first, 3, 3);
    may_go_on = true;
    CALL(cuCtxSynchronize, );
}

const Case stream_cases[] = {{"event-beside-hazard", event_beside_hazard, AS_DRIVER_APP},
                             {"wait-among-hazards", wait_among_hazards, AS_DRIVER_APP},
                             {"stale-event", stale_event, AS_DRIVER_APP},
                             {"wait-in-each-round", wait_in_each_round, AS_DRIVER_APP},
                             {"source-of-other-stream", source_of_other_stream, AS_DRIVER_APP},
                             {"awaited-read", awaited_read, AS_DRIVER_APP},
                             {"list-of-two-streams", list_of_two_streams, AS_DRIVER_APP},
                             {"stream-waits-for-host", stream_waits_for_host, AS_DRIVER_APP},
                             {0}};
