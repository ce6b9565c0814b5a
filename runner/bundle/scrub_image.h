/* Takes private text out of a CUDA module so that it still loads. The compiler puts the paths of
 * the sources into it. */
#pragma once

#include "base/bytes.h"
#include "privacy/scrub.h"

typedef struct {
    Scrubber *scrubber;
    const Treatment *treatment;
    const char *name; /* The warnings call the image this. */
    unsigned removed; /* These are the kinds that were taken out. */
} ImageScrub;

/* Gives a copy. A compressed part that had to be changed is stored without compression. */
Bytes scrub_image(Arena *arena, ImageScrub *scrub, Bytes image);
