/* Takes the checksums of buffers, on the device where that may be done and is worth it. */
#include "player/program/cuda/cuda.h"

#include <string.h>
#include <sys/param.h>

/* So few bytes are copied sooner than a kernel is launched, and need none to be compiled. */
enum { MOST_BYTES_FOR_HOST = 64 << 10 };

_Static_assert((int)KERNEL_PAGE_BYTES == (int)PAGE_BYTES, "The kernel has other pages.");

typedef struct {
    Word *sum, *page_sums;
} Sums;

static bool holds_only(Bytes page, unsigned char byte)
{
    return *page.start == byte && !memcmp(page.start, page.start + 1, page.size - 1);
}

static void sum_piece(Cuda *cuda, const Delivery *piece)
{
    const Sums *sums = piece->target;
    unsigned char masked_byte = cuda->play->options.masked_byte;
    for (size_t at = 0; at < piece->size; at += PAGE_BYTES) {
        Bytes page = {piece->bytes + at, MIN(piece->size - at, (size_t)PAGE_BYTES)};
        uint64_t number = (piece->offset + at) / PAGE_BYTES, sum = 0;
        if (!holds_only(page, 0) && !holds_only(page, masked_byte)) {
            pointers_from_device(&cuda->actual.translation, piece->bytes + at, page.size, 0);
            sum = page_checksum(page, masked_byte);
        }
        *sums->sum += page_term(number, sum);
        if (sums->page_sums)
            sums->page_sums[number] = sum;
    }
}

static CUresult sum_on_host(Cuda *cuda, const ChecksumRequest *request)
{
    SCOPED_ARENA(scratch);
    Sums *sums = arena_alloc(&scratch, request->buffer_count * sizeof *sums);
    CUresult status = CUDA_SUCCESS;
    for (size_t i = 0; !status && i < request->buffer_count; i++) {
        const SummedBuffer *buffer = &request->buffers[i];
        sums[i] = (Sums){&request->buffer_sums[i], request->page_sums};
        status =
            fetch(cuda, &cuda->own_stream, (uintptr_t)buffer->start, (ByteRange){0, buffer->size},
                  (Delivery){.receive = sum_piece, .target = &sums[i]});
    }
    return status ? status : await_all(cuda);
}

CUresult take_checksums(Cuda *cuda, ObjectIds buffers, uint64_t *sums, uint64_t *page_sums)
{
    SCOPED_ARENA(scratch);
    const Play *play = cuda->play;
    SummedBuffer *summed = arena_alloc(&scratch, buffers.count * sizeof *summed);
    ChecksumRequest request = {.buffers = summed,
                               .masked_byte = play->options.masked_byte,
                               .buffer_sums = arena_alloc(&scratch, buffers.count * sizeof(Word)),
                               .page_sums = (void *)page_sums};
    uint64_t bytes = 0;
    FOR_EACH (id, buffers) {
        CUdeviceptr address;
        CUresult status = buffer_address(cuda, *id, &address);
        if (status)
            return status;
        uint64_t size = state_buffer(play->state, *id)->size;
        summed[request.buffer_count++] =
            (SummedBuffer){device_pointer(address), size, request.page_count};
        request.page_count += page_count(size);
        bytes += size;
    }
    request.translation = cuda->actual.translation;
    bool is_done = false;
    /* A tool must see only the app's kernels. */
    bool may_launch = !play->keeps_order && !play->options.has_launcher;
    CUresult status = may_launch && bytes > MOST_BYTES_FOR_HOST
                          ? sum_on_device(cuda, &request, &is_done)
                          : CUDA_SUCCESS;
    if (!status && !is_done)
        status = sum_on_host(cuda, &request);
    for (size_t i = 0; i < buffers.count; i++)
        sums[i] = request.buffer_sums[i];
    return status;
}
