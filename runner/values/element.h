/* Reads the bytes of a buffer as elements of a kernel's scalar types. */
#pragma once

#include "base/bytes.h"
#include "base/text.h"

#include <stdint.h>

typedef struct {
    const char *name;
    size_t size;
    bool is_signed;
    int fraction_bits; /* This is 0 for an integer. */
    double least_normal;
    /* Rounding may move a value by this many units in its last place. */
    double rounding_ulps;
    /* In a buffer of unknown layout, only a magnitude from 1/`widest` to `widest` is taken to be of
     * this type, since the others are more likely integers. */
    double widest;
} ElementType;

/* Gives the scalar type behind a name such as "const float4*", or NULL for any other type. */
const ElementType *element_type_named(const char *type_name);

uint64_t element_bits(Bytes bytes, const ElementType *type, uint64_t element);
/* These are for floating-point types. */
double real_of_bits(const ElementType *type, uint64_t bits);
bool looks_like_real(const ElementType *type, uint64_t bits);

const char *element_text(Arena *arena, const ElementType *type, uint64_t bits);
