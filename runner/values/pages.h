/* A CUDA app may allocate gigabytes and use little of them, so its buffers are compared and copied
 * by pages. These checksums are simple enough for a kernel to compute. Recordings store them, so
 * they can never change. */
#pragma once

#include "base/bytes.h"
#include "base/text.h"

#include <stdint.h>

/* Pages are counted from the start of their buffer, and the last may be shorter. */
enum { PAGE_BYTES = 4096 };

typedef struct {
    uint64_t offset, size;
} ByteRange;

typedef LIST(ByteRange) ByteRanges;

static inline uint64_t page_count(uint64_t size)
{
    return size / PAGE_BYTES + (size % PAGE_BYTES != 0);
}

/* It is 0 for zeros, and changes with any one word. Each `masked_byte` counts as 0. */
uint64_t page_checksum(Bytes page, unsigned char masked_byte);
/* A buffer's checksum is the sum of these terms. That of a page of zeros is 0. */
uint64_t page_term(uint64_t page, uint64_t checksum);
uint64_t paged_checksum(Bytes buffer, unsigned char masked_byte);
