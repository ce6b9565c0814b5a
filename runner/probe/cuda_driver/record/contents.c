/* Reads a buffer from the device in pieces. One piece is copied while the one before is scanned. */
#include "probe/cuda_driver/record/memory.h"
#include "probe/cuda_driver/record/waits.h"

#include <sys/mman.h>
#include <sys/param.h>

/* Pinning takes about a millisecond for each megabyte, so a small app gets small pieces. */
enum { SMALL_PIECE_BYTES = 512 << 10, LARGE_PIECE_BYTES = 8 << 20, LARGE_BUFFER_BYTES = 128 << 20 };

/* The memory is our own, so that it takes none of the addresses that the app would get. */
typedef struct {
    size_t piece_size;
    char *pieces; /* There are two. */
    const Context *pinned_by;
} Staging;

static Staging stagings[] = {{.piece_size = SMALL_PIECE_BYTES}, {.piece_size = LARGE_PIECE_BYTES}};

void forget_staging_of(const Context *context)
{
    FOR_EACH_ROW (staging, stagings)
        if (staging->pinned_by == context)
            staging->pinned_by = NULL;
}

/* Memory that cannot be pinned serves too, but more slowly. */
static bool prepare(Staging *staging, const Context *context)
{
    size_t size = 2 * staging->piece_size;
    if (!staging->pieces) {
        void *mapped = mmap(NULL, size, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        if (mapped == MAP_FAILED)
            return false;
        staging->pieces = mapped;
    }
    if (!staging->pinned_by && cuda.cuMemHostRegister_v2)
        cuda.cuMemHostRegister_v2(staging->pieces, size, CU_MEMHOSTREGISTER_PORTABLE);
    staging->pinned_by = staging->pinned_by ? staging->pinned_by : context;
    return true;
}

static void send_used_pages(const Buffer *buffer, EntryFields part, const char *bytes, size_t size)
{
    static bool is_used[LARGE_PIECE_BYTES / SCANNED_PAGE_BYTES];
    size_t pages = howmany(size, SCANNED_PAGE_BYTES);
    uint64_t start = part.offset;
    if (!buffer->program)
        find_used_pages(bytes, size, is_used);
    for (size_t first = 0, end; first < pages; first = end + 1) {
        end = first;
        while (end < pages && (buffer->program || is_used[end]))
            end++;
        size_t offset = first * SCANNED_PAGE_BYTES;
        part.offset = start + offset;
        if (end > first)
            send_entry(&(Outgoing){.fields = part,
                                   .data = bytes + offset,
                                   .data_size = MIN(end * SCANNED_PAGE_BYTES, size) - offset});
    }
}

static char *place_of(const Staging *staging, uint64_t offset)
{
    return staging->pieces + offset % (2 * staging->piece_size);
}

static CUresult begin_copy(const Range *range, const Staging *staging, uint64_t offset)
{
    return cuda.cuMemcpyDtoHAsync_v2(place_of(staging, offset), range->start + offset,
                                     MIN(staging->piece_size, range->size - offset),
                                     range->context->own_stream);
}

static CUresult send_pieces(const Buffer *buffer, const Staging *staging, uint64_t flags)
{
    const Range *range = &buffer->range;
    CUresult status = begin_copy(range, staging, 0);
    for (uint64_t offset = 0; !status && offset < range->size; offset += staging->piece_size) {
        uint64_t next = offset + staging->piece_size;
        status = wait_as_probe(range->context, range->context->own_stream);
        if (status || sender_is_closed())
            break;
        if (next < range->size)
            status = begin_copy(range, staging, next);
        send_used_pages(buffer,
                        (EntryFields){ENTRY_PART, buffer->id, .flags = flags, .offset = offset},
                        place_of(staging, offset), MIN(next, range->size) - offset);
    }
    return status;
}

void send_contents(const Buffer *buffer, uint64_t flags)
{
    static const char what[] = "the contents of a buffer";
    Context *context = buffer->range.context;
    bool is_large = buffer->range.size >= LARGE_BUFFER_BYTES;
    SCOPED_OWN_WORK(context);
    CUresult status = CUDA_SUCCESS;
    if (!context->own_stream)
        status = cuda.cuStreamCreate(&context->own_stream, CU_STREAM_NON_BLOCKING);
    note_own_failure(what, "cuStreamCreate", status);
    if (status)
        return;
    if (!prepare(&stagings[is_large], context)) {
        note_own_failure(what, "mmap", CUDA_ERROR_OUT_OF_MEMORY);
        return;
    }
    if (is_large)
        begin_helped_scans();
    note_own_failure(what, "cuMemcpyDtoHAsync", send_pieces(buffer, &stagings[is_large], flags));
    end_helped_scans();
}
