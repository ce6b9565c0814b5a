#include "job.h"

#include <err.h>
#include <string.h>

Word next_random(Job *job)
{
    job->random = job->random * 1664525 + 1013904223;
    return MIX(job->random, job->random >> 16);
}

CUdeviceptr new_buffer(size_t size)
{
    CUdeviceptr buffer = 0;
    CALL(cuMemAlloc_v2, &buffer, size);
    return buffer;
}

CUstream new_stream(unsigned flags)
{
    CUstream stream = NULL;
    CALL(cuStreamCreate, &stream, flags);
    return stream;
}

void *new_pinned(size_t size)
{
    void *memory = NULL;
    CALL(cuMemAllocHost_v2, &memory, size);
    return memset(memory, 0, size);
}

void job_start(Job *job, Style style, Word seed)
{
    *job = (Job){.style = style, .random = seed, .result = fopen("result.txt", "w")};
    if (!job->result)
        err(1, "result.txt");
    open_driver(style);
    load_kernels(job);
    job->data = new_buffer(BYTES);
    for (size_t i = 0; i < COUNT; i++)
        job->expected[i] = next_random(job);
    CALL(cuMemcpyHtoD_v2, job->data, job->expected, BYTES);
}

void job_finish(Job *job)
{
    report_data(job);
    CALL(cuMemFree_v2, job->data);
    if (job->style == AS_DRIVER_APP || job->style == WITHOUT_PTX)
        CALL(cuCtxDestroy_v2, job->context);
    if (fclose(job->result))
        err(1, "result.txt");
    printf("launches %u\n", job->launches);
}

void launch(Job *job, Launch launch)
{
    unsigned threads = launch.threads ? launch.threads : COUNT;
    unsigned block = threads < BLOCK ? threads : BLOCK;
    CALL(cuLaunchKernel, kernel_named(job, launch.kernel), threads / block, 1, 1, block, 1, 1,
         launch.shared_size, launch.stream, launch.arguments[0] ? launch.arguments : NULL, NULL);
    job->launches++;
}

void announce(Job *job, const char *kernel)
{
    printf("bug in launch %u kernel %s\n", job->launches + 1, kernel);
    fflush(stdout);
}

void expect_scrambled(Job *job, Word key)
{
    for (size_t i = 0; i < COUNT; i++)
        job->expected[i] = MIX(job->expected[i], key);
}

void scramble(Job *job, CUstream stream, unsigned least, unsigned most)
{
    for (unsigned count = least + (next_random(job) >> 8) % (most - least + 1); count; count--) {
        Word key = next_random(job);
        launch(job, (Launch){"scramble", {&job->data, &key}, .stream = stream});
        expect_scrambled(job, key);
    }
}

const Word *produced(Word key)
{
    static Word numbers[COUNT];
    for (Word i = 0; i < COUNT; i++)
        numbers[i] = MIX(i, key);
    return numbers;
}

void produce(Job *job, Production made)
{
    Word last = COUNT - 1 + made.extra_elements;
    launch(job, (Launch){"produce",
                         {&made.to, &made.key, &last, &made.milliseconds},
                         made.stream,
                         .threads = COUNT + BLOCK});
}

void combine(Job *job, CUstream stream, CUdeviceptr from, const Word *numbers)
{
    launch(
        job,
        (Launch){"combine", {&job->data, &from, &(long long){0}, &(Word){~0U}}, .stream = stream});
    for (size_t i = 0; i < COUNT; i++)
        job->expected[i] = MIX(job->expected[i], numbers[i]);
}

void report(Job *job, const Word *numbers, const Word *expected, size_t count)
{
    Word digest = 0;
    for (size_t i = 0; i < count; i++)
        digest = MIX(digest, numbers[i]);
    fprintf(job->result, "%08x\n", digest);
    job->is_wrong |= memcmp(numbers, expected, count * sizeof(Word)) != 0;
}

void report_data(Job *job)
{
    Word numbers[COUNT];
    CALL(cuMemcpyDtoH_v2, numbers, job->data, BYTES);
    report(job, numbers, job->expected, COUNT);
}
