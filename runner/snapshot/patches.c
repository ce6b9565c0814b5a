#include "snapshot/patches.h"

#include <string.h>
#include <sys/param.h>

static size_t count_ending_before(Patches patches, ObjectId buffer, uint64_t offset)
{
    size_t low = 0, high = patches.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const Patch *patch = &patches.items[middle];
        if (patch->buffer < buffer ||
            (patch->buffer == buffer && patch->offset + patch->bytes.size <= offset))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Patches patches_of_buffer(Patches patches, ObjectId buffer)
{
    size_t first = count_ending_before(patches, buffer, 0);
    size_t count = count_ending_before(patches, buffer, UINT64_MAX) - first;
    return (Patches){.items = count ? patches.items + first : NULL, .count = count};
}

const unsigned char *patches_find(Patches patches, ObjectId buffer, uint64_t offset)
{
    size_t index = count_ending_before(patches, buffer, offset);
    const Patch *patch = index < patches.count ? &patches.items[index] : NULL;
    return patch && patch->buffer == buffer && patch->offset <= offset
               ? patch->bytes.start + (offset - patch->offset)
               : NULL;
}

uint64_t patches_size(Patches patches)
{
    uint64_t size = 0;
    FOR_EACH (patch, patches)
        size += patch->bytes.size;
    return size;
}

bool patches_equal(Patches one, Patches other)
{
    if (patches_size(one) != patches_size(other))
        return false;
    FOR_EACH (patch, one)
        for (size_t at = 0; at < patch->bytes.size; at += PAGE_BYTES) {
            const unsigned char *page = patch->bytes.start + at;
            const unsigned char *twin = patches_find(other, patch->buffer, patch->offset + at);
            if (!twin ||
                (twin != page && memcmp(twin, page, MIN(PAGE_BYTES, patch->bytes.size - at)) != 0))
                return false;
        }
    return true;
}
