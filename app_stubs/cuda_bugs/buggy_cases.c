/* Each of these cases has one bug. What the host expects is what its author meant. */
#include "job.h"

#include <string.h>

/* A card's producer takes this long, so that a missing wait always shows there. */
enum { SLOW_MILLISECONDS = 10, HANG_MILLISECONDS = 40000 };

/* Uses both kernels rightly first. That also loads them, which may wait for the device. */
static CUdeviceptr used_buffer(Job *job)
{
    CUdeviceptr numbers = new_buffer(BYTES);
    Word key = next_random(job);
    produce(job, (Production){numbers, .key = key});
    combine(job, NULL, numbers, produced(key));
    CALL(cuCtxSynchronize, );
    return numbers;
}

static void combine_shifted(Job *job, CUdeviceptr from, long long shift)
{
    announce(job, "combine");
    launch(job, (Launch){"combine", .arguments = {&job->data, &from, &shift, &(Word){~0U}}});
}

static void bad_address(Job *job)
{
    combine_shifted(job, used_buffer(job), 1LL << 36);
}

static void write_past_end(Job *job)
{
    CUdeviceptr first = used_buffer(job), neighbour = new_buffer(BYTES);
    Word key = next_random(job);
    produce(job, (Production){neighbour, .key = key});
    announce(job, "produce");
    produce(job, (Production){first, ~key, .extra_elements = 1});
    combine(job, NULL, neighbour, produced(key));
}

static void read_past_end(Job *job)
{
    CUdeviceptr first = used_buffer(job), neighbour = new_buffer(BYTES);
    Word key = next_random(job);
    produce(job, (Production){first, .key = key});
    produce(job, (Production){neighbour, .key = ~key});
    combine_shifted(job, first, 1);
    const Word *numbers = produced(key);
    for (size_t i = 0; i < COUNT; i++)
        job->expected[i] = MIX(job->expected[i], i + 1 < COUNT ? numbers[i + 1] : 0);
}

static void combine_with_new_buffer(Job *job)
{
    static const Word zeros[COUNT];
    announce(job, "combine");
    combine(job, NULL, new_buffer(BYTES), zeros);
}

/* The new buffer takes the place of the freed one, and so has its numbers. */
static void uninitialised(Job *job)
{
    CALL(cuMemFree_v2, used_buffer(job));
    combine_with_new_buffer(job);
}

static void missing_wait(Job *job)
{
    CUstream producer = new_stream(CU_STREAM_NON_BLOCKING);
    CUstream consumer = new_stream(CU_STREAM_NON_BLOCKING);
    CUdeviceptr numbers = used_buffer(job);
    Word key = next_random(job);
    announce(job, "produce");
    produce(job, (Production){numbers, key, SLOW_MILLISECONDS, .stream = producer});
    combine(job, consumer, numbers, produced(key));
    CALL(cuCtxSynchronize, );
}

static void unawaited_read(Job *job)
{
    CUstream stream = new_stream(0);
    Word *received = new_pinned(BYTES), key = next_random(job);
    CUdeviceptr numbers = used_buffer(job);
    announce(job, "produce");
    produce(job, (Production){numbers, key, SLOW_MILLISECONDS, .stream = stream});
    CALL(cuMemcpyDtoHAsync_v2, received, numbers, BYTES, stream);
    report(job, received, produced(key), COUNT);
    CALL(cuStreamSynchronize, stream);
}

/* The driver takes a small source at once, even if it is pinned. */
static void reused_source(Job *job)
{
    enum { SIZE = 128 << 10 };
    CUstream stream = new_stream(0);
    Word *sent = new_pinned(SIZE);
    CUdeviceptr target = new_buffer(SIZE), other = used_buffer(job);
    const Word *numbers = produced(next_random(job));
    memcpy(sent, numbers, BYTES);
    produce(job, (Production){other, 0, SLOW_MILLISECONDS, .stream = stream});
    CALL(cuMemcpyHtoDAsync_v2, target, sent, SIZE, stream);
    announce(job, "combine");
    combine(job, stream, target, numbers);
    memset(sent, 1, BYTES);
    CALL(cuStreamSynchronize, stream);
}

static void shared_race(Job *job)
{
    announce(job, "reverse_hastily");
    launch(job, (Launch){"reverse_hastily", .arguments = {&job->data}});
    expect_reversed(job);
}

static void global_race(Job *job)
{
    Word before[COUNT];
    memcpy(before, job->expected, BYTES);
    announce(job, "mix_neighbours");
    launch(job, (Launch){"mix_neighbours", .arguments = {&job->data}});
    for (size_t i = 0; i < COUNT; i++)
        job->expected[i] = MIX(before[i], before[(i + BLOCK) % COUNT]);
}

/* The kernel ends by itself, so that it cannot keep a card from others. */
static void hang(Job *job)
{
    CUdeviceptr numbers = used_buffer(job);
    announce(job, "produce");
    produce(job, (Production){numbers, .milliseconds = HANG_MILLISECONDS});
    job->is_wrong = true;
}

const Case buggy_cases[] = {{"bad-address", bad_address, AS_DRIVER_APP},
                            {"write-past-end", write_past_end, AS_DRIVER_APP},
                            {"read-past-end", read_past_end, AS_DRIVER_APP},
                            {"uninitialised", uninitialised, AS_DRIVER_APP},
                            {"assumes-zeros", combine_with_new_buffer, AS_DRIVER_APP},
                            {"missing-wait", missing_wait, AS_DRIVER_APP},
                            {"unawaited-read", unawaited_read, AS_DRIVER_APP},
                            {"reused-source", reused_source, AS_DRIVER_APP},
                            {"shared-race", shared_race, AS_DRIVER_APP},
                            {"global-race", global_race, AS_DRIVER_APP},
                            {"hang", hang, AS_DRIVER_APP},
                            {0}};
