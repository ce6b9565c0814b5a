/* Makes variants of an OpenCL launch, which a correct kernel cannot tell from the original or whose
 * effect is known. Each is a copy, and those that give false need a source that is not there. */
#pragma once

#include "reproducer/excerpt.h"

uint64_t work_item_count(const WorkRange *range);

/* Puts lines before the source, and keeps the numbers of its own lines. */
bool variant_with_preamble(Arena *arena, const Excerpt *excerpt, const char *lines,
                           Excerpt *variant);
/* This builds faster, but it may fail to, and a compiler may make other code of it. */
bool variant_without_other_kernels(Arena *arena, const Excerpt *excerpt, Excerpt *variant);
/* The work-items and the work-groups are numbered from the other end, so that a driver which runs
 * them in a fixed order takes the opposite one. */
bool variant_reversed(Arena *arena, const Excerpt *excerpt, Excerpt *variant);
/* This reverses only the work-items within each group, and can follow `variant_of_groups`. */
bool variant_reversed_in_groups(Arena *arena, const Excerpt *excerpt, Excerpt *variant);
/* Every barrier orders both local and global memory. */
bool variant_with_full_fences(Arena *arena, const Excerpt *excerpt, Excerpt *variant);
/* Functions such as native_sin give way to those whose accuracy is defined. */
bool variant_precise(Arena *arena, const Excerpt *excerpt, Excerpt *variant);

/* Another kernel first leaves this byte all over local and private memory. */
Excerpt variant_with_leftovers(Arena *arena, const Excerpt *excerpt, unsigned char byte);
/* The work-groups have at most `most` work-items. This is for a launch that names no size. */
Excerpt variant_with_group_size(Arena *arena, const Excerpt *excerpt, uint64_t most);
/* Every buffer may be read and written. Gives false if that changes nothing. */
bool variant_unrestricted(Arena *arena, const Excerpt *excerpt, Excerpt *variant);

/* This is a box of work-groups. */
typedef struct {
    uint64_t first[3], count[3];
} GroupBox;

/* The launch must name the size of its work-groups. */
GroupBox all_groups(const WorkRange *range);
uint64_t box_size(GroupBox box);
/* Only these work-groups run, and they see the whole range. The source is the same for any box, so
 * that a driver's cache serves for all. */
bool variant_of_groups(Arena *arena, const Excerpt *excerpt, GroupBox box, Excerpt *variant);
