#include "values/pages.h"

#include <string.h>

/* Each factor is odd and each step can be undone, so only 0 gives 0. */
uint64_t page_term(uint64_t page, uint64_t checksum)
{
    uint64_t value = checksum * ((2 * page + 1) * 0x9e3779b97f4a7c15U);
    value = (value ^ value >> 32) * 0xd6e8feb86659fd93U;
    return value ^ value >> 29;
}

static uint64_t without_byte(uint64_t word, unsigned char masked_byte)
{
    const uint64_t low_bits = 0x7f7f7f7f7f7f7f7fU;
    uint64_t others = word ^ masked_byte * 0x0101010101010101U;
    uint64_t is_other = (((others & low_bits) + low_bits) | others) & ~low_bits;
    return word & (is_other >> 7) * 0xff;
}

uint64_t page_checksum(Bytes page, unsigned char masked_byte)
{
    uint64_t sum = 0, word;
    size_t whole = page.size / sizeof word;
    for (size_t i = 0; i < whole; i++) {
        memcpy(&word, page.start + i * sizeof word, sizeof word);
        if (word)
            sum += page_term(i, without_byte(word, masked_byte));
    }
    word = 0;
    if (page.size % sizeof word)
        memcpy(&word, page.start + whole * sizeof word, page.size % sizeof word);
    return sum + page_term(whole, without_byte(word, masked_byte));
}

uint64_t paged_checksum(Bytes buffer, unsigned char masked_byte)
{
    uint64_t sum = 0;
    for (size_t at = 0; at < buffer.size; at += PAGE_BYTES) {
        size_t size = buffer.size - at < PAGE_BYTES ? buffer.size - at : PAGE_BYTES;
        sum += page_term(at / PAGE_BYTES,
                         page_checksum((Bytes){buffer.start + at, size}, masked_byte));
    }
    return sum;
}
