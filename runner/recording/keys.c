#include "recording/keys.h"

#include <string.h>
#include <xxhash.h>

uint64_t data_key(DataRef data)
{
    return XXH3_64bits_withSeed(data.stored.start, data.stored.size, data.size) | 1;
}

uint64_t texture_key(const Entry *entry)
{
    uint64_t parts[] = {entry->fields.object, *entry->text ? 0 : entry->fields.offset,
                        XXH3_64bits(entry->text, strlen(entry->text))};
    return XXH3_64bits(parts, sizeof parts) | 1;
}
