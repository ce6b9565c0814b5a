/* The kernels and the host code both use this. */
#pragma once

enum { COUNT = 1024, BLOCK = 128, BYTES = 4 * COUNT };
typedef unsigned Word;

/* No difference in `value` is ever lost, so one wrong bit reaches the result. */
#define MIX(value, key) ((((value) << 13 | (value) >> 19) ^ (key)) * 2654435761u)

typedef struct {
    Word *numbers;
    Word *from_one; /* Its first element has the index 1. */
    Word *total;
} Part;

typedef struct {
    unsigned char small;
    double large;
    Word keys[3];
} Step;
