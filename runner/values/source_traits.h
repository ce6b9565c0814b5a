/* Tells from a kernel's source text what it may do. The text is not preprocessed, so a trait may be
 * set for code that is never compiled. */
#pragma once

enum {
    TRAIT_ATOMICS = 1,
    TRAIT_FLOAT = 2,
    TRAIT_DOUBLE = 4,
    TRAIT_REAL_LITERAL = 8,
    TRAIT_LOOSE_MATH = 16,  /* It calls functions whose accuracy is up to the driver. */
    TRAIT_GROUP_SHAPE = 32, /* It can tell the size of its work-group. */
    TRAIT_SUB_GROUPS = 64,
    TRAIT_VOLATILE = 128, /* It has volatile memory or fences, as work-groups that talk do. */
    TRAIT_LOOPS = 256,
    TRAIT_ASSEMBLY = 512,
    TRAIT_TOKEN_PASTING = 1024,
    TRAIT_LOCAL_MEMORY = 2048,
    TRAIT_EXCHANGES = 4096,    /* It has the atomics that locks are made of. */
    TRAIT_ATOMIC_ORDER = 8192, /* The order of its atomics can show in what it computes. */
    TRAIT_DIVISION = 16384,
    TRAIT_POINTER_CASTS = 32768,
    ALL_TRAITS = 65535
};

/* The arguments are those of `hints_of_source`. */
unsigned traits_of_source(const char *source, const char *options, const char *kernel);
