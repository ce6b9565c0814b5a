/* Buffers hold pointers, so a play needs the addresses that the app had. */
#include "player/program/cuda/cuda.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>

/* The driver may not heed the wish for an address if a range is smaller than this. */
enum { RANGE_ALIGNMENT = 32 << 20, MOST_RANGES = 4096 };
/* The driver takes its own memory from just below the libraries, and less than this. */
#define DRIVER_BYTES ((uint64_t)2 << 30)

CUresult note_addresses(Cuda *cuda, const EntryFields *buffer)
{
    uint64_t start = buffer->offset / RANGE_ALIGNMENT * RANGE_ALIGNMENT;
    uint64_t end = roundup(buffer->offset + buffer->size, (uint64_t)RANGE_ALIGNMENT);
    ByteRanges *ranges = &cuda->addresses;
    size_t kept = 0;
    note_start_of_buffer(cuda, buffer->offset);
    FOR_EACH (range, *ranges)
        if (range->offset <= end && start <= range->offset + range->size) {
            start = MIN(start, range->offset);
            end = MAX(end, range->offset + range->size);
        } else {
            ranges->items[kept++] = *range;
        }
    ranges->count = kept;
    *LIST_ADD(cuda->play->arena, ranges) = (ByteRange){start, end - start};
    return ranges->count <= MOST_RANGES
               ? CUDA_SUCCESS
               : STOP(cuda, PLAY_CANNOT, "the buffers lie in more than %s ranges of addresses",
                      count_text(cuda->play->arena, MOST_RANGES));
}

/* The driver remembers what is mapped when it starts, so nothing is left mapped here. */
static bool is_taken(uint64_t start, uint64_t size)
{
    void *wanted = device_pointer(start);
    void *given = mmap(wanted, size, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    if (given == MAP_FAILED)
        return errno == EEXIST;
    munmap(given, size);
    return given != wanted;
}

bool addresses_look_free(const Cuda *cuda)
{
    FOR_EACH (range, cuda->addresses)
        if (is_taken(range->offset, range->size) ||
            is_taken(range->offset + range->size, DRIVER_BYTES))
            return false;
    return true;
}

/* Where the addresses are taken, the driver gives others and reports no error. */
CUresult reserve_addresses(Cuda *cuda, bool *are_reserved)
{
    const ByteRange *ranges = cuda->addresses.items;
    CUresult status = CUDA_SUCCESS;
    size_t count = 0;
    for (; count < cuda->addresses.count; count++) {
        CUdeviceptr given = 0;
        status =
            CALL(cuda, cuMemAddressReserve, &given, ranges[count].size, 0, ranges[count].offset, 0);
        if (!status && given != ranges[count].offset)
            cuda->api.cuMemAddressFree(given, ranges[count].size);
        if (status || given != ranges[count].offset)
            break;
    }
    *are_reserved = count == cuda->addresses.count;
    while (!*are_reserved && count--)
        cuda->api.cuMemAddressFree(ranges[count].offset, ranges[count].size);
    return status;
}
