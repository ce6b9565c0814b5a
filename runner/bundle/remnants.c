#include "bundle/remnants.h"

#include <string.h>

/* Fewer bytes in a row would often be a kernel's own values, which must stay as they are. */
enum { RUN_BYTES = 3, MOST_RUNS = 1 << 22 };

Remnants remnants_new(Arena *arena)
{
    return (Remnants){.replacements = table_new(arena, RUN_BYTES),
                      .first_pairs = arena_alloc(arena, (UINT16_MAX + 1) * sizeof(bool))};
}

static uint32_t run_at(const char *bytes)
{
    const unsigned char *run = (const unsigned char *)bytes;
    return (uint32_t)(run[0] << 16 | run[1] << 8 | run[2]);
}

static uint64_t key_of(uint64_t offset, uint32_t run)
{
    return offset << 8 * RUN_BYTES | run;
}

/* A run with a zero in it is left out, since any small number looks like one. */
void remnants_learn(Remnants *remnants, uint64_t offset, const char *original, const char *scrubbed,
                    size_t size)
{
    for (size_t at = 0; at + RUN_BYTES <= size && !remnants->is_full; at++) {
        uint32_t run = run_at(original + at);
        if (run == run_at(scrubbed + at) || memchr(original + at, 0, RUN_BYTES))
            continue;
        remnants->first_pairs[run >> 8] = true;
        memcpy(table_put(remnants->replacements, key_of(offset + at, run)), scrubbed + at,
               RUN_BYTES);
        remnants->is_full = table_count(remnants->replacements) > MOST_RUNS;
    }
}

/* Runs overlap, so `run` carries the bytes along as they were before any replacement. */
bool remnants_replace(const Remnants *remnants, uint64_t offset, char *bytes, size_t size)
{
    if (!table_count(remnants->replacements) || size < RUN_BYTES)
        return false;
    bool has_changed = false;
    uint32_t run = run_at(bytes) >> 8;
    for (size_t at = 0; at + RUN_BYTES <= size; at++) {
        run = (run & UINT16_MAX) << 8 | (unsigned char)bytes[at + RUN_BYTES - 1];
        const char *replacement = remnants->first_pairs[run >> 8]
                                      ? table_find(remnants->replacements, key_of(offset + at, run))
                                      : NULL;
        if (replacement)
            memcpy(bytes + at, replacement, RUN_BYTES);
        has_changed |= replacement != NULL;
    }
    return has_changed;
}
