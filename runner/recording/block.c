#include "recording/block.h"

#include "recording/format.h"

#include <endian.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>
#include <zstd.h>

static const char magic[4] = {'B', 'R', 'E', 'C'};

/* The checksum covers the rest of the header and the frame. */
enum { AT_CHECKSUM = 4, AT_FIELDS = 12, MOST_FALSE_STARTS = 100 };

size_t most_block_size(size_t raw_size)
{
    return BLOCK_HEADER_BYTES + ZSTD_compressBound(raw_size);
}

static unsigned char *put(unsigned char *to, uint64_t value, size_t size)
{
    value = htole64(value);
    return mempcpy(to, &value, size);
}

static uint64_t take(const unsigned char **from, size_t size)
{
    uint64_t value = 0;
    memcpy(&value, *from, size);
    *from += size;
    return le64toh(value);
}

static uint64_t checksum_of(const unsigned char *block, const BlockHeader *header)
{
    return XXH3_64bits(block + AT_FIELDS, BLOCK_HEADER_BYTES - AT_FIELDS + header->stored_size);
}

void block_seal(unsigned char *block, const BlockHeader *header)
{
    memcpy(block, magic, sizeof magic);
    unsigned char *to = put(block + AT_FIELDS, header->stored_size, 4);
    to = put(to, header->raw_size, 4);
    to = put(to, header->entry_count, 4);
    to = put(to, header->is_last, 4);
    to = put(to, header->entries_before, 8);
    to = put(to, header->data_end, 8);
    put(to, header->data_hash, 8);
    put(block + AT_CHECKSUM, checksum_of(block, header), 8);
}

bool read_at(int file, uint64_t offset, void *target, size_t size)
{
    for (size_t done = 0; done < size;) {
        ssize_t length = pread(file, (char *)target + done, size - done, (off_t)(offset + done));
        if (length <= 0)
            return false;
        done += (size_t)length;
    }
    return true;
}

const unsigned char *block_read(int file, uint64_t offset, BlockHeader *header, Room *room)
{
    unsigned char *block = room_for(room, BLOCK_HEADER_BYTES);
    if (!read_at(file, offset, block, BLOCK_HEADER_BYTES) ||
        memcmp(block, magic, sizeof magic) != 0)
        return NULL;
    const unsigned char *from = block + AT_CHECKSUM;
    uint64_t checksum = take(&from, 8);
    header->stored_size = (uint32_t)take(&from, 4);
    header->raw_size = (uint32_t)take(&from, 4);
    header->entry_count = (uint32_t)take(&from, 4);
    header->is_last = (uint32_t)take(&from, 4);
    header->entries_before = take(&from, 8);
    header->data_end = take(&from, 8);
    header->data_hash = take(&from, 8);
    if (header->raw_size > MOST_BLOCK_BYTES ||
        header->stored_size > ZSTD_compressBound(header->raw_size))
        return NULL;
    block = room_for(room, BLOCK_HEADER_BYTES + header->stored_size);
    unsigned char *frame = block + BLOCK_HEADER_BYTES;
    bool is_whole = read_at(file, offset + BLOCK_HEADER_BYTES, frame, header->stored_size) &&
                    checksum_of(block, header) == checksum;
    return is_whole ? frame : NULL;
}

/* Many things that only look like a block are taken for one, so that the search stays short. */
bool block_follows(int file, uint64_t offset, Room *room)
{
    char chunk[64 << 10];
    unsigned false_starts = 0;
    for (offset++;;) {
        ssize_t length = pread(file, chunk, sizeof chunk, (off_t)offset);
        if (length < BLOCK_HEADER_BYTES)
            return false;
        const char *found = memmem(chunk, (size_t)length, magic, sizeof magic);
        offset += found ? (size_t)(found - chunk) : (size_t)length - sizeof magic;
        if (found && (block_read(file, offset++, &(BlockHeader){0}, room) ||
                      ++false_starts > MOST_FALSE_STARTS))
            return true;
    }
}
