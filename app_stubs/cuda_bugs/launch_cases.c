/* These cases are correct, and launch and order their kernels in various ways. */
#include "job.h"

#include <string.h>

enum { BLOCKS = COUNT / BLOCK };

static CUevent new_event(void)
{
    CUevent event = NULL;
    CALL(cuEventCreate, &event, CU_EVENT_DISABLE_TIMING);
    return event;
}

static void hand_over(CUstream from, CUstream to, CUevent event)
{
    CALL(cuEventRecord, event, from);
    CALL(cuStreamWaitEvent, to, event, 0);
}

static void streams(Job *job)
{
    CUstream producer = new_stream(CU_STREAM_NON_BLOCKING);
    CUstream consumer = new_stream(CU_STREAM_NON_BLOCKING);
    CUdeviceptr numbers = new_buffer(BYTES);
    CUevent event = new_event();
    Word key = next_random(job);
    /* A kernel's first launch loads it, which may wait for the device. */
    produce(job, (Production){numbers, .key = key});
    combine(job, NULL, numbers, produced(key));
    CALL(cuCtxSynchronize, );
    key = next_random(job);
    produce(job, (Production){numbers, key, 10, .stream = producer});
    hand_over(producer, consumer, event);
    combine(job, consumer, numbers, produced(key));
    CALL(cuEventRecord, event, consumer);
    CALL(cuEventSynchronize, event);
    CALL(cuEventDestroy_v2, event);
    CALL(cuStreamDestroy_v2, producer);
    CALL(cuStreamDestroy_v2, consumer);
}

/* Only the default stream's own rule puts these in order. */
static void default_stream(Job *job)
{
    CUstream first = new_stream(0), second = new_stream(0);
    CUdeviceptr numbers = new_buffer(BYTES);
    Word key = next_random(job);
    produce(job, (Production){numbers, key, 2, .stream = first});
    combine(job, NULL, numbers, produced(key));
    scramble(job, second, 1, 2);
}

static void concurrent(Job *job)
{
    Word key = next_random(job);
    for (size_t half = 0; half < 2; half++) {
        CUstream stream = new_stream(0);
        CUdeviceptr part = job->data + half * BYTES / 2;
        launch(job, (Launch){"scramble", {&part, &key}, stream, .threads = COUNT / 2});
        CALL(cuStreamDestroy_v2, stream);
    }
    expect_scrambled(job, key);
    CALL(cuCtxSynchronize, );
}

static void old_launches(Job *job)
{
    CUfunction with_word = kernel_named(job, "scramble");
    CUfunction with_float = kernel_named(job, "take_float");
    Word key = next_random(job) >> 12;
    for (size_t i = 0; i < 2; i++) {
        CUfunction function = i ? with_float : with_word;
        CALL(cuParamSetv, function, 0, &job->data, sizeof job->data);
        CALL(cuParamSetSize, function, 12);
        CALL(cuFuncSetBlockShape, function, BLOCK, 1, 1);
    }
    CALL(cuParamSeti, with_word, 8, key);
    CALL(cuParamSetf, with_float, 8, (float)key);
    CALL(cuLaunchGrid, with_word, BLOCKS / 2, 2);
    CALL(cuLaunchGridAsync, with_float, BLOCKS, 1, new_stream(0));
    CALL(cuFuncSetBlockShape, with_word, COUNT, 1, 1);
    CALL(cuLaunch, with_word);
    for (int i = 0; i < 3; i++, job->launches++)
        expect_scrambled(job, key);
}

static void new_launches(Job *job)
{
    CUfunction function = kernel_named(job, "take_step");
    struct {
        CUdeviceptr data;
        unsigned char which;
        Step step;
    } packed;
    memset(&packed, 0, sizeof packed);
    packed.data = job->data;
    packed.which = 2;
    packed.step.small = 3;
    packed.step.large = 40;
    packed.step.keys[2] = next_random(job);
    size_t size = sizeof packed;
    void *arguments[] = {&packed.data, &packed.which, &packed.step};
    void *extra[] = {(void *)1, &packed, (void *)2, &size, NULL}; // NOLINT(*-no-int-to-ptr)
    CALL(cuLaunchKernel, function, BLOCKS, 1, 1, BLOCK, 1, 1, 0, NULL, NULL, extra);
    CALL(cuLaunchCooperativeKernel, function, BLOCKS, 1, 1, BLOCK, 1, 1, 0, NULL, arguments);
    int major = 0;
    CALL(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 0);
    CUlaunchAttribute cluster = {CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION, {.clusterDim = {2, 1, 1}}};
    CUlaunchConfig config = {BLOCKS, 1, 1, BLOCK, 1, 1, .attrs = &cluster, .numAttrs = major >= 9};
    CALL(cuLaunchKernelEx, &config, function, arguments, NULL);
    for (int i = 0; i < 3; i++, job->launches++)
        expect_scrambled(job, packed.step.keys[2] + 43);
}

void expect_reversed(Job *job)
{
    Word before[COUNT];
    memcpy(before, job->expected, BYTES);
    for (size_t i = 0; i < COUNT; i++)
        job->expected[i] = before[i ^ (BLOCK - 1)];
}

/* The launch asks for more shared memory than it may have without the attribute. */
static void shared_memory(Job *job)
{
    enum { SIZE = 60 << 10 };
    CALL(cuCtxSetLimit, CU_LIMIT_STACK_SIZE, 2048);
    CALL(cuCtxSetCacheConfig, CU_FUNC_CACHE_PREFER_SHARED);
    CALL(cuFuncSetAttribute, kernel_named(job, "reverse"),
         CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, SIZE);
    launch(job, (Launch){"reverse", {&job->data}, .shared_size = SIZE});
    expect_reversed(job);
}

static void graph(Job *job)
{
    CUstream main = new_stream(0), side = new_stream(0);
    CUdeviceptr numbers = new_buffer(BYTES), copied = new_buffer(BYTES);
    Word *sent = new_pinned(BYTES), *received = new_pinned(BYTES), key = next_random(job);
    CUevent event = new_event();
    CUgraph captured = NULL;
    CUgraphExec executable = NULL;
    CALL(cuStreamBeginCapture_v2, main, CU_STREAM_CAPTURE_MODE_GLOBAL);
    hand_over(main, side, event);
    CALL(cuMemcpyHtoDAsync_v2, numbers, sent, BYTES, side);
    CALL(cuMemcpyDtoDAsync_v2, copied, numbers, BYTES, side);
    CALL(cuMemsetD32Async, copied, key, 1, side);
    launch(job, (Launch){"scramble", {&job->data, &key}, .stream = main});
    hand_over(side, main, event);
    launch(job, (Launch){"combine", {&job->data, &copied, &(long long){0}, &key}, .stream = main});
    CALL(cuMemcpyDtoHAsync_v2, received, job->data, BYTES, main);
    CALL(cuStreamEndCapture, main, &captured);
    CALL(cuGraphInstantiateWithFlags, &executable, captured, 0);
    CALL(cuGraphDestroy, captured);
    for (int round = 0; round < 3; round++) {
        memcpy(sent, produced(next_random(job)), BYTES);
        CALL(cuGraphLaunch, executable, main);
        CALL(cuStreamSynchronize, main);
        expect_scrambled(job, key);
        for (size_t i = 0; i < COUNT; i++)
            job->expected[i] = MIX(job->expected[i], i ? sent[i] & key : key);
        report(job, received, job->expected, COUNT);
        job->launches += round ? 2 : 0;
    }
    CALL(cuGraphExecDestroy, executable);
}

static void atomic_list(Job *job)
{
    CUdeviceptr list = new_buffer(BYTES), length = new_buffer(sizeof(Word));
    Word values[COUNT], found[2] = {0}, expected[2] = {0};
    CALL(cuMemsetD32_v2, length, 0, 1);
    launch(job, (Launch){"append", .arguments = {&list, &length, &job->data}});
    CALL(cuMemcpyDtoH_v2, found, length, sizeof(Word));
    size_t count = found[0] < COUNT ? found[0] : COUNT;
    CALL(cuMemcpyDtoH_v2, values, list, count * sizeof(Word));
    for (size_t i = 0; i < COUNT; i++) {
        found[1] += i < count ? values[i] : 0;
        expected[0] += job->expected[i] % 4 == 0;
        expected[1] += job->expected[i] % 4 == 0 ? job->expected[i] : 0;
    }
    report(job, found, expected, 2);
}

static void harmless_race(Job *job)
{
    CUdeviceptr owners = new_buffer(BYTES);
    launch(job, (Launch){"claim", {&owners}, .threads = 4 * COUNT});
    launch(job, (Launch){"combine",
                         .arguments = {&job->data, &owners, &(long long){0}, &(Word){COUNT - 1}}});
    for (Word i = 0; i < COUNT; i++)
        job->expected[i] = MIX(job->expected[i], i);
}

/* As BRP4 does, this computes with memory that nothing has written, and never uses that part. */
static void harmless_read(Job *job)
{
    CUdeviceptr numbers = new_buffer(BYTES + BLOCK * sizeof(Word));
    Word key = next_random(job), scrambled[COUNT];
    memcpy(scrambled, produced(key), BYTES);
    produce(job, (Production){numbers, .key = key});
    launch(job, (Launch){"scramble", {&numbers, &key}, .threads = COUNT + BLOCK});
    for (size_t i = 0; i < COUNT; i++)
        scrambled[i] = MIX(scrambled[i], key);
    combine(job, NULL, numbers, scrambled);
}

const Case launch_cases[] = {{"streams", streams, AS_DRIVER_APP},
                             {"default-stream", default_stream, AS_DRIVER_APP},
                             {"concurrent", concurrent, AS_DRIVER_APP},
                             {"old-launches", old_launches, AS_DRIVER_APP},
                             {"new-launches", new_launches, AS_DRIVER_APP},
                             {"shared-memory", shared_memory, AS_DRIVER_APP},
                             {"graph", graph, AS_DRIVER_APP},
                             {"atomic-list", atomic_list, AS_DRIVER_APP},
                             {"atomic-list-no-ptx", atomic_list, WITHOUT_PTX},
                             {"harmless-race", harmless_race, AS_DRIVER_APP},
                             {"harmless-read", harmless_read, AS_DRIVER_APP},
                             {0}};
