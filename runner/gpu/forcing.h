/* Reads and writes the values of --opencl-force and --cuda-force, and reads what the probe did with
 * them. */
#pragma once

#include "base/text.h"
#include "probe/forcing.h"

#define FORCE_OPTION "--opencl-force"

const char *force_option(ForcedApi api);
const char *force_name(ForceKind kind);
/* Gives all the names that an API has, for a message. */
const char *force_names(Arena *arena, ForcedApi api);
bool forces_anything(const Forcing *forcing);
bool forces_api(const Forcing *forcing, ForcedApi api);
/* Adds what the app's environment needs for the forcing to have its effect. */
void add_forcing_variables(Arena *arena, const Forcing *forcing, const Words *base,
                           Words *variables);
/* Adds a value such as "serial", "fill=0xff" or "blocking-writes@3..5". Gives false and changes
 * nothing if it is not one for `forcing->api`. */
bool forcing_add(const char *value, Forcing *forcing);
/* Gives the values that `forcing_add` would make this from. */
Words forcing_values(Arena *arena, const Forcing *forcing);

typedef struct {
    ForceKind kind;
    uint64_t calls, changed, skipped;
    uint64_t early_writes, early_other_waits; /* Only FORCE_FULL_WAITS has these. */
    Words callers; /* They made the first call that was changed. The innermost comes first. */
    bool counts_launches;
    uint64_t launches; /* This counts them up to and including that call. */
} ForceResult;

typedef LIST(ForceResult) ForceResults;

/* Gives a result for each kind that was asked for, and warns of those that fell short. */
ForceResults forcing_results(Arena *arena, const Forcing *forcing, const ForcingRecord *record,
                             Words *warnings);
