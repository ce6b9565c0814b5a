/* A fatbin holds the same module several times: as machine code and as PTX, each for one target. */
#pragma once

#include "cuda_image/contents.h"

enum { FATBIN_PTX = 1, FATBIN_CUBIN = 2, MOST_UNPACKED_BYTES = 256 << 20 };
typedef enum { PACKED_NOT, PACKED_LZ4, PACKED_ZSTD, PACKED_UNKNOWN } Packing;

typedef struct {
    unsigned kind;
    Target target;
    Packing packing;
    Bytes header, payload; /* The payload ends with padding, which `packed_size` leaves out. */
    uint64_t packed_size, unpacked_size;
} FatbinEntry;

/* These read no further than a NUL in a text that is something else. */
bool is_fatbin(const void *start);
bool is_fatbin_wrapper(const void *start);
/* These two trust their input. The first gives NULL for an unknown version. */
const void *fatbin_in_wrapper(const void *wrapper);
size_t fatbin_size(const void *start);

/* Gives false if this is no fatbin, or it is cut short. */
bool fatbin_entries(Bytes fatbin, Bytes *entries);
/* Takes the first entry off. Gives false at the end, and at damage, which leaves some bytes. */
bool fatbin_next(Bytes *entries, FatbinEntry *entry);
/* Gives `unpacked_size` bytes and a NUL on the heap, or NULL. */
unsigned char *fatbin_unpack(const FatbinEntry *entry);

/* These change the headers of a copy. An entry's header has texts after its numbers. */
enum { FATBIN_NUMBERS_BYTES = 64, FATBIN_ALIGNMENT = 8 };
void fatbin_mark_unpacked(void *entry_header, uint64_t payload_size);
void fatbin_set_size(void *fatbin, size_t size);
