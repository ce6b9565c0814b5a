#include "cuda_image/fatbin.h"

#include <lz4.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

typedef struct {
    uint32_t magic, version;
    const void *fatbin;
} Wrapper;

typedef struct {
    uint32_t magic;
    uint16_t version, header_size;
    uint64_t size;
} Header;

/* A header that is older ends after `flags`. */
typedef struct {
    uint16_t kind, version;
    uint32_t header_size;
    uint64_t payload_size;
    uint32_t packed_size, options_offset;
    uint16_t minor, major;
    uint32_t capability, name_offset, name_size;
    uint64_t flags, reserved, unpacked_size;
} EntryHeader;

enum {
    IS_PACKED_IN_OLD_WAY = 0x1000,
    IS_LZ4 = 0x2000,
    IS_PACKED_IN_OTHER_WAY = 0x4000,
    IS_ZSTD = 0x8000,
    IS_FOR_ONE_CAPABILITY = 0x100000,
    IS_FOR_ONE_FAMILY = 0x200000
};

bool is_fatbin(const void *start)
{
    return !strncmp(start, "\x50\xed\x55\xba", 4);
}

bool is_fatbin_wrapper(const void *start)
{
    return !strncmp(start, "\xb1\x43\x62\x46", 4);
}

/* Version 2 also lists the files from before device linking, which the linked one replaces. */
const void *fatbin_in_wrapper(const void *wrapper)
{
    Wrapper fields;
    memcpy(&fields, wrapper, sizeof fields);
    return fields.version == 1 || fields.version == 2 ? fields.fatbin : NULL;
}

size_t fatbin_size(const void *start)
{
    Header header;
    memcpy(&header, start, sizeof header);
    return header.header_size + header.size;
}

bool fatbin_entries(Bytes fatbin, Bytes *entries)
{
    Header header;
    if (fatbin.size < sizeof header || !is_fatbin(fatbin.start))
        return false;
    memcpy(&header, fatbin.start, sizeof header);
    if (header.header_size < sizeof header || header.header_size > fatbin.size ||
        header.size > fatbin.size - header.header_size)
        return false;
    *entries = (Bytes){fatbin.start + header.header_size, header.size};
    return true;
}

static Packing packing_of(uint64_t flags)
{
    if (flags & IS_ZSTD)
        return PACKED_ZSTD;
    if (flags & IS_LZ4)
        return PACKED_LZ4;
    return flags & (IS_PACKED_IN_OLD_WAY | IS_PACKED_IN_OTHER_WAY) ? PACKED_UNKNOWN : PACKED_NOT;
}

static char suffix_of(uint64_t flags)
{
    if (flags & IS_FOR_ONE_CAPABILITY)
        return 'a';
    return flags & IS_FOR_ONE_FAMILY ? 'f' : 0;
}

bool fatbin_next(Bytes *entries, FatbinEntry *entry)
{
    EntryHeader header = {0};
    size_t least = offsetof(EntryHeader, reserved);
    if (entries->size < least)
        return false;
    memcpy(&header, entries->start, least);
    if (header.header_size < least || header.header_size > entries->size ||
        header.payload_size > entries->size - header.header_size)
        return false;
    if (header.header_size >= sizeof header)
        memcpy(&header, entries->start, sizeof header);
    Packing packing = packing_of(header.flags);
    if (packing != PACKED_NOT && header.packed_size > header.payload_size)
        return false;
    *entry = (FatbinEntry){
        .kind = header.kind,
        .target = {header.capability, suffix_of(header.flags)},
        .packing = packing,
        .header = {entries->start, header.header_size},
        .payload = {entries->start + header.header_size, header.payload_size},
        .packed_size = packing == PACKED_NOT ? header.payload_size : header.packed_size,
        .unpacked_size = packing == PACKED_NOT ? header.payload_size : header.unpacked_size};
    entries->start += header.header_size + header.payload_size;
    entries->size -= header.header_size + header.payload_size;
    return true;
}

static bool unpack_into(const FatbinEntry *entry, unsigned char *target)
{
    const unsigned char *packed = entry->payload.start;
    size_t size = entry->unpacked_size;
    switch (entry->packing) {
    case PACKED_NOT:
        memcpy(target, packed, size);
        return true;
    case PACKED_LZ4:
        return LZ4_decompress_safe((const char *)packed, (char *)target, (int)entry->packed_size,
                                   (int)size) == (int)size;
    case PACKED_ZSTD:
        return ZSTD_decompress(target, size, packed, entry->packed_size) == size;
    default:
        return false;
    }
}

unsigned char *fatbin_unpack(const FatbinEntry *entry)
{
    if (entry->unpacked_size > MOST_UNPACKED_BYTES || entry->packed_size > MOST_UNPACKED_BYTES)
        return NULL;
    unsigned char *bytes = malloc(entry->unpacked_size + 1);
    if (!bytes || !unpack_into(entry, bytes)) {
        free(bytes);
        return NULL;
    }
    bytes[entry->unpacked_size] = 0;
    return bytes;
}

void fatbin_mark_unpacked(void *entry_header, uint64_t payload_size)
{
    EntryHeader header = {0};
    memcpy(&header, entry_header, offsetof(EntryHeader, reserved));
    size_t size = header.header_size < sizeof header ? header.header_size : sizeof header;
    memcpy(&header, entry_header, size);
    header.payload_size = payload_size;
    header.unpacked_size = header.packed_size = 0;
    header.flags &= ~(uint64_t)(IS_LZ4 | IS_ZSTD);
    memcpy(entry_header, &header, size);
}

void fatbin_set_size(void *fatbin, size_t size)
{
    Header header;
    memcpy(&header, fatbin, sizeof header);
    header.size = size - header.header_size;
    memcpy(fatbin, &header, sizeof header);
}
