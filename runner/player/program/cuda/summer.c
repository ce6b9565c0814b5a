/* Loads the kernel that computes checksums, tests it, and launches it. */
#include "player/program/cuda/cuda.h"

#include "checksum_ptx.h"

#include <string.h>
#include <sys/param.h>

enum { BLOCK_THREADS = 256, MOST_BLOCKS = 8192, LEAST_SCRATCH_BYTES = 1 << 20 };
enum { TEST_BYTES = 8 * PAGE_BYTES, TEST_PAGES = 32, TEST_BYTE = 0xa5, TEST_ADDRESS = 0x10000 };

typedef struct Summer {
    CUfunction kernel; /* This is NULL if it cannot be used. */
    CUdeviceptr scratch;
    size_t scratch_bytes;
} Summer;

static CUresult reserve_scratch(Cuda *cuda, size_t size)
{
    Summer *summer = cuda->summer;
    if (size <= summer->scratch_bytes)
        return CUDA_SUCCESS;
    CUresult status = summer->scratch ? CALL(cuda, cuMemFree_v2, summer->scratch) : CUDA_SUCCESS;
    summer->scratch = summer->scratch_bytes = 0;
    size = roundup(size, (size_t)LEAST_SCRATCH_BYTES);
    if (!status && !(status = CALL(cuda, cuMemAlloc_v2, &summer->scratch, size)))
        summer->scratch_bytes = size;
    return status;
}

static size_t append(Arena *arena, Buffer *all, const void *items, size_t size)
{
    size_t offset = all->count;
    if (size)
        buffer_add(arena, all, items, size);
    return offset;
}

static CUresult fetch_sums(Cuda *cuda, const Word *on_device, Word *sums, size_t count)
{
    return fetch(cuda, &cuda->own_stream, (uintptr_t)on_device,
                 (ByteRange){0, count * sizeof *sums},
                 (Delivery){.receive = receive_plain, .target = sums});
}

static CUresult launch(Cuda *cuda, ChecksumRequest *request)
{
    Word blocks = MIN(howmany(request->page_count, BLOCK_THREADS / LANES), (Word)MOST_BLOCKS);
    void *parameters[] = {request};
    CUresult status = begin_operation(cuda, 0, NULL);
    if (!status)
        status = CALL(cuda, cuLaunchKernel, cuda->summer->kernel, (unsigned)blocks, 1, 1,
                      BLOCK_THREADS, 1, 1, 0, cuda->own_stream.handle, parameters, NULL);
    return status ? status : add_operation(cuda, &cuda->own_stream, false, (Delivery){0});
}

/* The tables are sent each time, since a kernel of the app may have overwritten them. */
static CUresult run(Cuda *cuda, const ChecksumRequest *request)
{
    SCOPED_ARENA(scratch);
    Buffer all = {0};
    size_t count = request->buffer_count;
    append(&scratch, &all, request->buffers, count * sizeof(SummedBuffer));
    size_t extents = append(&scratch, &all, request->translation.extents,
                            request->translation.count * sizeof(Extent));
    size_t sums = append(&scratch, &all, request->buffer_sums, count * sizeof(Word));
    size_t pages = request->page_sums ? request->page_count : 0;
    CUresult status = reserve_scratch(cuda, all.count + pages * sizeof(Word));
    if (status)
        return status;
    CUdeviceptr start = cuda->summer->scratch;
    ChecksumRequest sent = *request;
    sent.buffers = device_pointer(start);
    sent.translation.extents = device_pointer(start + extents);
    sent.buffer_sums = device_pointer(start + sums);
    sent.page_sums = pages ? device_pointer(start + all.count) : NULL;
    if ((status = send_plain(cuda, &cuda->own_stream, start,
                             (Bytes){(unsigned char *)all.items, all.count})) ||
        (status = launch(cuda, &sent)) ||
        (status = fetch_sums(cuda, sent.buffer_sums, request->buffer_sums, count)) ||
        (status = fetch_sums(cuda, sent.page_sums, request->page_sums, pages)))
        return status;
    return await_all(cuda);
}

/* It has a page of zeros and one of the masked byte, and then numbers, pointers and that byte. */
static void make_pattern(unsigned char pattern[TEST_BYTES])
{
    memset(pattern, 0, PAGE_BYTES);
    memset(pattern + PAGE_BYTES, TEST_BYTE, PAGE_BYTES);
    for (size_t at = (size_t)2 * PAGE_BYTES; at < TEST_BYTES; at += sizeof(Word)) {
        Word word = at % 56 ? page_term(at, at) | (Word)(at % 3 ? 0 : TEST_BYTE) << at % 57
                            : TEST_ADDRESS + at % 1000;
        memcpy(pattern + at, &word, sizeof word);
    }
}

static bool is_right(const ChecksumRequest *request, size_t index, const unsigned char *content)
{
    unsigned char bytes[TEST_BYTES], masked_byte = (unsigned char)request->masked_byte;
    const SummedBuffer *buffer = &request->buffers[index];
    memcpy(bytes, content, buffer->size);
    pointers_from_device(&request->translation, bytes, buffer->size, 0);
    for (size_t at = 0; at < buffer->size; at += PAGE_BYTES)
        if (request->page_sums[buffer->first_page + at / PAGE_BYTES] !=
            page_checksum((Bytes){bytes + at, MIN(buffer->size - at, (size_t)PAGE_BYTES)},
                          masked_byte))
            return false;
    return request->buffer_sums[index] == paged_checksum((Bytes){bytes, buffer->size}, masked_byte);
}

static CUresult test(Cuda *cuda, CUdeviceptr start, unsigned char masked_byte, bool *agrees)
{
    static const ByteRange ranges[] = {{0, TEST_BYTES},
                                       {4, 3 * PAGE_BYTES + 4},
                                       {8200, 2 * PAGE_BYTES + 13},
                                       {9001, 1},
                                       {8195, 5000}};
    static const Extent extents[] = {{TEST_ADDRESS + 100, 200, 1 << 20, 16, 1},
                                     {TEST_ADDRESS + 600, 100, 7, 256, 2}};
    unsigned char pattern[TEST_BYTES];
    SummedBuffer buffers[COUNT_OF(ranges)];
    Word sums[COUNT_OF(ranges)] = {0}, page_sums[TEST_PAGES];
    ChecksumRequest request = {{extents, COUNT_OF(extents), TEST_ADDRESS, TEST_ADDRESS + 900},
                               buffers,
                               .masked_byte = masked_byte,
                               sums,
                               page_sums};
    FOR_EACH_ROW (range, ranges) {
        buffers[request.buffer_count++] =
            (SummedBuffer){device_pointer(start + range->offset), range->size, request.page_count};
        request.page_count += page_count(range->size);
    }
    make_pattern(pattern);
    CUresult status = send_plain(cuda, &cuda->own_stream, start, BYTES_OF(pattern));
    if (!status)
        status = run(cuda, &request);
    for (size_t i = 0; !status && i < COUNT_OF(ranges); i++)
        *agrees &= is_right(&request, i, pattern + ranges[i].offset);
    return status;
}

static CUresult load_and_test(Cuda *cuda, bool *agrees)
{
    CUmodule module;
    play_enter_phase(cuda->play, PHASE_LOADING);
    CUresult status = CALL(cuda, cuModuleLoadData, &module, checksum_ptx);
    if (!status)
        status = CALL(cuda, cuModuleGetFunction, &cuda->summer->kernel, module, CHECKSUM_KERNEL);
    if (!status)
        status = reserve_scratch(cuda, LEAST_SCRATCH_BYTES);
    CUdeviceptr pattern = cuda->summer->scratch + LEAST_SCRATCH_BYTES - TEST_BYTES;
    if (!status && !(status = test(cuda, pattern, 0, agrees)))
        status = test(cuda, pattern, TEST_BYTE, agrees);
    play_enter_phase(cuda->play, PHASE_PLAYING);
    return status;
}

/* The kernel is given up after any trouble, unless that has spoilt the context. */
CUresult sum_on_device(Cuda *cuda, const ChecksumRequest *request, bool *is_done)
{
    CUresult status = CUDA_SUCCESS;
    bool agrees = true;
    if (!cuda->summer) {
        cuda->summer = arena_alloc(cuda->play->arena, sizeof *cuda->summer);
        status = load_and_test(cuda, &agrees);
    } else if (!cuda->summer->kernel) {
        return CUDA_SUCCESS;
    }
    if (!status && agrees)
        *is_done = !(status = run(cuda, request));
    if (*is_done || status < 0 || cuda_error_is_sticky(status))
        return status;
    cuda->summer->kernel = NULL;
    play_remark(cuda->play, "checksums were computed on the host, which is slow, since %s",
                status ? cuda_failure_text(cuda, status) : "the card got a test of them wrong");
    for (uint64_t number = cuda->first_operation; number < cuda->next_operation; number++)
        operation_at(cuda, number)->delivery.receive = NULL;
    memset(request->buffer_sums, 0, request->buffer_count * sizeof(Word));
    return CUDA_SUCCESS;
}
