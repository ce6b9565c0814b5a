/* Holds what to search for: the labels, and every spelling of the private values that are known. */
#pragma once

#include "privacy/labels.h"

#include <stdint.h>
#include <string.h>

typedef enum { ONE_BYTE, UTF_16_LITTLE, UTF_16_BIG } Encoding;

/* A text that is likely to turn up by chance counts only if it is a whole word. STANDING_ALONE also
 * rules out a word that is part of a path or a file name. */
typedef enum { ANYWHERE, AS_WHOLE_WORD, STANDING_ALONE } Placement;

typedef struct {
    const char *bytes;
    size_t size;
    Encoding encoding;
    Placement placement;
    bool in_any_case;
    unsigned kind;
    const char *replacement;
    const Label *label; /* This is NULL if the pattern is a known value. */
    uint32_t next;      /* This is the next pattern in the bucket, counted from 1, or 0. */
} Pattern;

enum { PATTERN_START_BYTES = 4, BUCKET_BITS = 14 };

typedef struct {
    LIST(Pattern) patterns;
    uint32_t *buckets;    /* Each holds its first pattern, counted from 1, or 0. */
    size_t values;        /* This counts the known values. */
    uint64_t fingerprint; /* This is a hash of the known values. */
} Privacy;

/* Returns a set that has the labels and no known value. */
Privacy privacy_new(Arena *arena);
Privacy privacy_copy(Arena *arena, const Privacy *privacy);
/* These add a value, which may be XML-escaped, unless it is too common a text to search for. */
void privacy_add_secret(Arena *arena, Privacy *privacy, const char *value);
void privacy_add_name(Arena *arena, Privacy *privacy, const char *value, const char *replacement);

/* Hashes the first four bytes, ignoring case. The search calls this at every byte of every file to
 * find the few patterns that may start there, so it must be this cheap. */
static inline uint32_t bucket_of(const char *bytes)
{
    uint32_t start;
    memcpy(&start, bytes, sizeof start);
    return (start | 0x20202020U) * 0x9E3779B1U >> (32 - BUCKET_BITS);
}
