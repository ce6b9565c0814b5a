/* These are the names and the limits of a recording's files. docs/formats.md gives their layout. */
#pragma once

#include <stdint.h>

#define MANIFEST_FILE "recording.json"
#define ENTRIES_FILE "entries"
#define DATA_FILE "data"

enum {
    RECORDING_FORMAT = 1,

    INLINE_BYTES = 256,    /* Data up to this size is stored in its entry. */
    PIECE_BYTES = 1 << 20, /* Larger data is cut into pieces of this size. */

    MOST_TEXT_BYTES = 1 << 20,
    MOST_LIST_ITEMS = 1 << 16,
    MOST_BLOCK_BYTES = 8 << 20, /* This holds the largest entry, after a block's usual content. */
    MOST_ENTRIES = 200 * 1000 * 1000,
    MOST_OBJECTS = 1 << 24,
    MOST_ARGUMENTS = 1024,

    /* These are for CUDA. */
    MOST_PARAMETER_BYTES = 32 << 10,
    MOST_SETTINGS = 64,
    MOST_TEXTURES = 4096, /* So many can be bound at once. */
    LOWEST_ADDRESS = 4096
};

#define MOST_DATA_BYTES ((uint64_t)64 << 30)
#define MOST_BUFFER_BYTES ((uint64_t)1 << 40)
#define END_OF_ADDRESSES ((uint64_t)1 << 56)
#define MOST_LAUNCHES ((uint64_t)1 << 52)
