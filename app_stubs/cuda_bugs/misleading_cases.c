/* These cases tempt the search for a launch to name the wrong one, or to blame the wrong party. */
#include "job.h"

static CUdeviceptr produced_buffer(Job *job, Word key)
{
    CUdeviceptr numbers = new_buffer(BYTES);
    produce(job, (Production){numbers, .key = key});
    return numbers;
}

/* It is correct, but a wrong value from `claim` makes `gather` fault. */
static void indexed(Job *job)
{
    Word key = next_random(job);
    CUdeviceptr table = produced_buffer(job, key), indexes = new_buffer(BYTES);
    launch(job, (Launch){"claim", .arguments = {&indexes}});
    launch(job, (Launch){"gather", .arguments = {&job->data, &table, &indexes}});
    const Word *numbers = produced(key);
    for (size_t i = 0; i < COUNT; i++)
        job->expected[i] = MIX(job->expected[i], numbers[i]);
}

/* It is correct, but no argument looks like the buffer's address, so the buffer cannot be moved. */
static void hidden_pointer(Job *job)
{
    Word key = next_random(job);
    CUdeviceptr null = 0;
    long long shift = (long long)(produced_buffer(job, key) / sizeof(Word));
    launch(job, (Launch){"combine", .arguments = {&job->data, &null, &shift, &(Word){~0U}}});
    const Word *numbers = produced(key);
    for (size_t i = 0; i < COUNT; i++)
        job->expected[i] = MIX(job->expected[i], numbers[i]);
}

/* It is correct, but the pointer that it walks back from is also that of the next buffer. */
static void end_pointer(Job *job)
{
    Word key = next_random(job);
    CUdeviceptr end = produced_buffer(job, key) + BYTES;
    new_buffer(BYTES);
    launch(job, (Launch){"combine",
                         .arguments = {&job->data, &end, &(long long){-COUNT}, &(Word){~0U}}});
    const Word *numbers = produced(key);
    for (size_t i = 0; i < COUNT; i++)
        job->expected[i] = MIX(job->expected[i], numbers[i]);
}

static void unwritten_indexes(Job *job)
{
    Word key = next_random(job);
    CUdeviceptr table = produced_buffer(job, key), indexes = new_buffer(BYTES);
    announce(job, "gather");
    launch(job, (Launch){"gather", .arguments = {&job->data, &table, &indexes}});
    expect_scrambled(job, produced(key)[0]);
}

/* The overrun spoils an index, and the launch that faults on that is correct. */
static void overrun_then_fault(Job *job)
{
    CUdeviceptr table = new_buffer(BYTES), indexes = new_buffer(BYTES);
    launch(job, (Launch){"claim", .arguments = {&indexes}});
    announce(job, "produce");
    produce(job, (Production){table, 0x40000000, .extra_elements = 1});
    launch(job, (Launch){"gather", .arguments = {&job->data, &table, &indexes}});
    job->is_wrong = true;
}

static void huge_block(Job *job)
{
    announce(job, "scramble");
    CALL(cuLaunchKernel, kernel_named(job, "scramble"), 1, 1, 1, 2 * COUNT, 1, 1, 0, NULL,
         (void *[]){&job->data, &(Word){0}}, NULL);
}

const Case misleading_cases[] = {{"indexed", indexed, AS_DRIVER_APP},
                                 {"hidden-pointer", hidden_pointer, AS_DRIVER_APP},
                                 {"end-pointer", end_pointer, AS_DRIVER_APP},
                                 {"unwritten-indexes", unwritten_indexes, AS_DRIVER_APP},
                                 {"overrun-then-fault", overrun_then_fault, AS_DRIVER_APP},
                                 {"huge-block", huge_block, AS_DRIVER_APP},
                                 {0}};
