/* A patch is what some whole pages of a buffer hold. Lists are sorted by buffer and offset, and two
 * equal lists may be cut into patches in different ways. */
#pragma once

#include "probe/entry.h"
#include "values/pages.h"

typedef struct {
    ObjectId buffer;
    uint64_t offset;
    Bytes bytes;
} Patch;

typedef LIST(Patch) Patches;

bool patches_equal(Patches one, Patches other);
uint64_t patches_size(Patches patches);
/* Gives the part of the list that is about this buffer. Nothing may be added to it. */
Patches patches_of_buffer(Patches patches, ObjectId buffer);
/* Gives the patches' copy of this byte, or NULL. The rest of its page follows it. */
const unsigned char *patches_find(Patches patches, ObjectId buffer, uint64_t offset);
