/* This kernel computes the checksums of values/pages.h, with pointers as the recording has them.
 * It is CUDA C, and plain C too, since the player finds pointers with the same code.
 *
 * After a change, run scripts/make-checksum-ptx, which writes checksum_kernel.ptx. */
#pragma once

#ifdef __CUDACC__
#define ON_DEVICE static __device__ __forceinline__
#define UNROLLED _Pragma("unroll")
#define NOT_UNROLLED _Pragma("unroll 1")
#else
#define ON_DEVICE static inline
#define UNROLLED
#define NOT_UNROLLED
#endif

#define CHECKSUM_KERNEL "boinc_replay_checksums"

typedef unsigned long long Word;

enum { KERNEL_PAGE_BYTES = 4096, LANES = 32, WORDS_OF_LANE = KERNEL_PAGE_BYTES / 8 / LANES };
/* A pointer so little before a buffer is most likely one for an array that is counted from 1. */
enum { ELEMENT_BYTES = 64 };

/* A pointer to this buffer is translated by adding `shift`. It may lie up to `reach` outside. */
typedef struct {
    Word start, size, shift;
    unsigned reach, buffer;
} Extent;

/* The extents are sorted. No word outside `low` to `high` is changed. */
typedef struct {
    const Extent *extents;
    Word count, low, high;
} Translation;

/* The pages of all buffers of a request are counted through. */
typedef struct {
    const unsigned char *start;
    Word size, first_page;
} SummedBuffer;

typedef struct {
    Translation translation;
    const SummedBuffer *buffers;
    Word buffer_count, page_count, masked_byte;
    Word *buffer_sums; /* These begin as zeros. */
    Word *page_sums;   /* This may be null. */
} ChecksumRequest;

ON_DEVICE Word extents_up_to(const Translation *translation, Word address)
{
    Word low = 0, high = translation->count;
    while (low < high) {
        Word middle = (low + high) / 2;
        if (translation->extents[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Gives the buffer that a pointer is most likely meant for, or null. */
ON_DEVICE const Extent *extent_of(const Translation *translation, Word word)
{
    if (word < translation->low || word > translation->high)
        return 0;
    Word index = extents_up_to(translation, word);
    const Extent *before = index ? &translation->extents[index - 1] : 0;
    const Extent *next = index < translation->count ? &translation->extents[index] : 0;
    if (before && word - before->start <= before->size)
        return before;
    Word beyond = before ? word - before->start - before->size : 0;
    if (before && beyond > before->reach)
        before = 0;
    if (!next || next->start - word > next->reach)
        return before;
    Word ahead = next->start - word;
    return !before || ahead <= ELEMENT_BYTES || ahead <= beyond ? next : before;
}

ON_DEVICE Word translated(const Translation *translation, Word word)
{
    const Extent *extent = extent_of(translation, word);
    return extent ? word + extent->shift : word;
}

ON_DEVICE Word term_of(Word position, Word value)
{
    value *= 0x9e3779b97f4a7c15U * (2 * position + 1);
    value ^= value >> 32;
    value *= 0xd6e8feb86659fd93U;
    return value ^ value >> 29;
}

ON_DEVICE Word masked(Word word, Word byte)
{
    Word kept = 0;
    UNROLLED
    for (unsigned shift = 0; shift < 64; shift += 8)
        if ((word >> shift & 0xff) != byte)
            kept |= (Word)0xff << shift;
    return word & kept;
}

ON_DEVICE Word word_of_bytes(const unsigned char *bytes, Word size)
{
    Word word = 0;
    NOT_UNROLLED
    for (unsigned i = 0; i < size; i++)
        word |= (Word)bytes[i] << 8 * i;
    return word;
}

/* Most pages hold only zeros or the fill, and for those all loads are under way at once. */
ON_DEVICE int lane_is_unused(const Word *words, unsigned lane, Word masked_byte)
{
    Word any = 0, any_but_fill = 0;
    UNROLLED
    for (unsigned i = 0; i < WORDS_OF_LANE; i++) {
        Word word = words[i * LANES + lane];
        any |= word;
        any_but_fill |= word ^ masked_byte * 0x0101010101010101U;
    }
    return !any || !any_but_fill;
}

/* The lanes of a warp take the words of a page in turn, and their sums add up to its checksum. */
ON_DEVICE Word lane_sum(const ChecksumRequest *request, const SummedBuffer *buffer, Word page,
                        unsigned lane)
{
    Word offset = (page - buffer->first_page) * KERNEL_PAGE_BYTES, sum = 0;
    const unsigned char *bytes = buffer->start + offset;
    const Word *words = (Word)bytes % 8 ? 0 : (const Word *)(const void *)bytes;
    Word size = buffer->size - offset;
    size = size < KERNEL_PAGE_BYTES ? size : (Word)KERNEL_PAGE_BYTES;
    if (words && size == KERNEL_PAGE_BYTES && lane_is_unused(words, lane, request->masked_byte))
        return 0;
    NOT_UNROLLED
    for (Word i = lane; 8 * i < size; i += LANES) {
        Word word;
        if (size - 8 * i < 8)
            word = word_of_bytes(bytes + 8 * i, size - 8 * i);
        else
            word = translated(&request->translation,
                              words ? words[i] : word_of_bytes(bytes + 8 * i, 8));
        sum += term_of(i, request->masked_byte ? masked(word, request->masked_byte) : word);
    }
    return sum;
}

ON_DEVICE Word buffer_of_page(const ChecksumRequest *request, Word page)
{
    Word low = 0, high = request->buffer_count;
    while (high - low > 1) {
        Word middle = (low + high) / 2;
        if (request->buffers[middle].first_page <= page)
            low = middle;
        else
            high = middle;
    }
    return low;
}

#ifdef __CUDACC__
/* The size of a block is a multiple of LANES. */
extern "C" __global__ void boinc_replay_checksums(const ChecksumRequest request)
{
    Word thread = (Word)blockIdx.x * blockDim.x + threadIdx.x;
    Word warps = (Word)gridDim.x * blockDim.x / LANES;
    unsigned lane = threadIdx.x % LANES;
    for (Word page = thread / LANES; page < request.page_count; page += warps) {
        Word index = buffer_of_page(&request, page);
        const SummedBuffer buffer = request.buffers[index];
        Word sum = lane_sum(&request, &buffer, page, lane);
        for (unsigned distance = LANES / 2; distance; distance /= 2)
            sum += __shfl_xor_sync(0xffffffff, sum, distance);
        if (!lane && request.page_sums)
            request.page_sums[page] = sum;
        if (!lane && sum)
            atomicAdd(&request.buffer_sums[index], term_of(page - buffer.first_page, sum));
    }
}
#else
/* This does what the kernel does, one lane after another. */
static inline void compute_checksums(const ChecksumRequest *request)
{
    for (Word page = 0; page < request->page_count; page++) {
        Word index = buffer_of_page(request, page), sum = 0;
        for (unsigned lane = 0; lane < LANES; lane++)
            sum += lane_sum(request, &request->buffers[index], page, lane);
        if (request->page_sums)
            request->page_sums[page] = sum;
        request->buffer_sums[index] += term_of(page - request->buffers[index].first_page, sum);
    }
}
#endif
