/* Writes an excerpt as a small recording. The buffers' contents are left out, since it is quicker
 * to hand them to the player than to pack and unpack them. */
#pragma once

#include "reproducer/excerpt.h"

typedef struct {
    /* The excerpt's buffers have the numbers from this one on, in their order. */
    ObjectId first_buffer;
    EntryNumber ready; /* After this entry the buffers can be written. */
    /* The unchecked launches follow it in stretches, which end at these entries. */
    LIST(EntryNumber) stretches;
    LIST(EntryNumber) rounds; /* Each round ends at one of these. */
} ExcerptLayout;

enum { STRETCH_LAUNCHES = 64 };
/* The kernel that makes leftovers has enough work-groups to reach each part of a large GPU. */
enum { LEFTOVER_GROUP = 64, LEFTOVER_ITEMS = 1024 * LEFTOVER_GROUP };
extern const char *const leftovers_source;

bool excerpt_write_recording(Arena *arena, const Excerpt *excerpt, const Repetition *repetition,
                             const char *folder, ExcerptLayout *layout, Error *error);
