/* Reads and writes the values of --opencl-force, and reads what the probe did with them. */
#pragma once

#include "base/text.h"
#include "probe/forcing.h"

#define FORCE_OPTION "--opencl-force"

const char *force_name(ForceKind kind);
/* Gives all the names, for a message. */
const char *force_names(Arena *arena);
bool forces_anything(const Forcing *forcing);
/* Adds a value such as "serial", "fill=0xff" or "blocking-writes@3..5". Gives false and changes
 * nothing if it is not one. */
bool forcing_add(const char *value, Forcing *forcing);
/* Gives the values that `forcing_add` would make this from. */
Words forcing_values(Arena *arena, const Forcing *forcing);

typedef struct {
    ForceKind kind;
    uint64_t calls, changed, skipped;
    uint64_t early_writes, early_other_waits; /* Only FORCE_FULL_WAITS has these. */
    Words callers; /* They made the first call that was changed. The innermost comes first. */
} ForceResult;

typedef LIST(ForceResult) ForceResults;

/* Gives a result for each kind that was asked for, and warns of those that fell short. */
ForceResults forcing_results(Arena *arena, const Forcing *forcing, const ForcingRecord *record,
                             Words *warnings);
