/* Describes a host by the few facts that most often explain why a task fails on one and not on
 * another. */
#pragma once

#include "base/json.h"

typedef enum {
    HOST_SYSTEM,
    HOST_KERNEL,
    HOST_C_LIBRARY,
    HOST_PROCESSOR,
    HOST_MEMORY,
    HOST_GPUS,
    HOST_DRIVERS,
    HOST_RELEASE,
    HOST_FACT_COUNT
} HostFact;

typedef struct {
    Words facts[HOST_FACT_COUNT]; /* Each is a few lines for people, or none if it is not known. */
    bool is_learnt_later[HOST_FACT_COUNT]; /* It was not noted at the run, and may have changed. */
} HostFacts;

typedef struct {
    const char *key, *label;
    Words reported, here; /* These are the lines that the other side lacks. */
} HostDifference;
typedef LIST(HostDifference) HostDifferences;

const char *host_fact_label(HostFact fact);
json_t *host_json(const HostFacts *host);
/* Fails if a fact is not a list of texts. `object` may be NULL. */
bool host_of_json(Arena *arena, const json_t *object, HostFacts *host);

/* Adds nothing if both sides have the same lines. */
void add_difference(Arena *arena, HostDifferences *differences, HostDifference whole);
/* What only one side knows is no difference. */
HostDifferences host_differences(Arena *arena, const HostFacts *reported, const HostFacts *here);
