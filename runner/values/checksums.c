#include "values/difference.h"

#include <string.h>
#include <xxhash.h>

uint64_t exact_checksum(Bytes bytes)
{
    return XXH3_64bits(bytes.start, bytes.size);
}

/* This is the last step of SplitMix64. It keeps errors in two elements from cancelling in a sum. */
static uint64_t mixed(uint64_t value)
{
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9U;
    value = (value ^ value >> 27) * 0x94d049bb133111ebU;
    return value ^ value >> 31;
}

static inline uint64_t sum_of_mixed(Bytes bytes, size_t element_size)
{
    size_t whole = bytes.size - bytes.size % element_size;
    uint64_t sum = bytes.size;
    for (size_t at = 0; at < whole; at += element_size) {
        uint64_t element = 0;
        memcpy(&element, bytes.start + at, element_size);
        sum += mixed(element);
    }
    return whole == bytes.size ? sum : sum + XXH3_64bits(bytes.start + whole, bytes.size - whole);
}

uint64_t unordered_checksum(Bytes bytes, size_t element_size)
{
    /* With a constant size the copy becomes one load, and every read-back comes this way. */
    return element_size == 4 ? sum_of_mixed(bytes, 4) : sum_of_mixed(bytes, element_size);
}

Checksums checksums_of(Bytes bytes)
{
    return (Checksums){exact_checksum(bytes), unordered_checksum(bytes, 4)};
}
