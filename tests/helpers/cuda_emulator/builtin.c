/* Stands in for the player's checksum kernel, whose source is plain C too. Its first thread does
 * all the work, on a copy of each page. */
#include "emulator.h"

#include "../../../runner/player/program/cuda/checksum_kernel.h"

static void fetch_bytes(const Thread *thread, void *to, const void *from, uint64_t size)
{
    for (uint64_t done = 0, part; done < size; done += part) {
        const char *source = (const char *)from + done;
        const void *bytes = thread->access(source, 1, ACCESS_READ, 0);
        part = size - done;
        reach((uintptr_t)source, &part, ACCESS_READ);
        memcpy((char *)to + done, bytes, part);
    }
}

static Word sum_of_page(const Thread *thread, const ChecksumRequest *request, SummedBuffer buffer,
                        Word page)
{
    Word copy[KERNEL_PAGE_BYTES / sizeof(Word)], sum = 0;
    Word offset = (page - buffer.first_page) * KERNEL_PAGE_BYTES;
    Word size = buffer.size - offset < sizeof copy ? buffer.size - offset : sizeof copy;
    const unsigned char *start = buffer.start + offset;
    if (is_untouched((uintptr_t)start) && is_untouched((uintptr_t)start + size - 1))
        return 0;
    fetch_bytes(thread, copy, start, size);
    for (unsigned lane = 0; lane < LANES; lane++)
        sum += lane_sum(request, &(SummedBuffer){(unsigned char *)copy, size, page}, page, lane);
    return sum;
}

static void run_checksums(Thread *thread, const void *parameters)
{
    ChecksumRequest request;
    memcpy(&request, parameters, sizeof request);
    const char *tool = settings.tool;
    settings.tool = ""; /* The real sanitizer is told to leave this kernel out. */
    size_t extents_size = request.translation.count * sizeof(Extent);
    size_t buffers_size = request.buffer_count * sizeof(SummedBuffer);
    Extent *extents = allocate(extents_size);
    SummedBuffer *buffers = allocate(buffers_size);
    fetch_bytes(thread, extents, request.translation.extents, extents_size);
    fetch_bytes(thread, buffers, request.buffers, buffers_size);
    request.translation.extents = extents;
    request.buffers = buffers;
    for (Word page = 0; page < request.page_count; page++) {
        Word index = buffer_of_page(&request, page);
        Word sum = sum_of_page(thread, &request, buffers[index], page);
        if (request.page_sums)
            *(Word *)thread->access(request.page_sums + page, sizeof sum, ACCESS_WRITE, 0) = sum;
        if (sum)
            *(Word *)thread->access(request.buffer_sums + index, sizeof sum, ACCESS_ATOMIC, 0) +=
                term_of(page - buffers[index].first_page, sum);
    }
    free(extents);
    free(buffers);
    settings.tool = tool;
    end_kernel();
}

const ModuleCode *builtin_module(const char *ptx)
{
    static const KernelCode kernel = {
        CHECKSUM_KERNEL, run_checksums, PLAIN, {{0, sizeof(ChecksumRequest), sizeof(Word)}}};
    static const KernelCode *const kernels[] = {&kernel};
    static const ModuleCode module = {kernels, kernels + 1, NULL, NULL};
    return strstr(ptx, ".entry " CHECKSUM_KERNEL "(") ? &module : NULL;
}
