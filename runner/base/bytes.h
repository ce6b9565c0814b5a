/* Bytes are data of any kind, which belongs to someone else. */
#pragma once

#include <stddef.h>

typedef struct {
    const unsigned char *start;
    size_t size;
} Bytes;
