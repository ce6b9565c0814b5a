/* The file of entries is a row of blocks. Each is a header and one zstd frame of whole entries. */
#pragma once

#include "recording/room.h"

#include <stdint.h>

typedef struct {
    uint32_t stored_size, raw_size, entry_count;
    uint32_t is_last;        /* The block ends with ENTRY_END. */
    uint64_t entries_before; /* With this, a block that is missing or out of place is noticed. */
    /* The data file was this long when the block was written. The hash is the XXH3-64 of what it
     * had gained since the block before. */
    uint64_t data_end, data_hash;
} BlockHeader;

enum { BLOCK_HEADER_BYTES = 52 };

/* Gives the most that a block with so many bytes of entries can take. */
size_t most_block_size(size_t raw_size);
/* Writes the header in front of the frame, which must be at `block + BLOCK_HEADER_BYTES`. */
void block_seal(unsigned char *block, const BlockHeader *header);

/* Gives the block's frame, which is in `room`. It gives NULL unless a whole block with the right
 * checksum is at that offset of the file. */
const unsigned char *block_read(int file, uint64_t offset, BlockHeader *header, Room *room);
/* Tells whether a whole block begins anywhere after that offset. */
bool block_follows(int file, uint64_t offset, Room *room);

/* Fails unless all the bytes are there. */
bool read_at(int file, uint64_t offset, void *target, size_t size);
