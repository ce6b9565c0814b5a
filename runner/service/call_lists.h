/* Works out what RestrictAddressFamilies= and SystemCallFilter= allow. In both, the first line
 * decides whether all else is allowed or denied, and later ones add or take away. */
#pragma once

#include "service/settings.h"

#include <stdint.h>

/* Gives a bit for each AF_ number. */
uint64_t denied_address_families(Arena *arena, const Service *service);

typedef struct {
    const char *name;
    bool is_allowed;
    int error_number; /* It is 0 to kill the process, and -1 for what the unit does by default. */
} ListedCall;

typedef struct {
    bool allows_only_listed;
    LIST(ListedCall) calls;
} CallList;

/* Groups such as @mount differ between releases of systemd, so the host's is asked for them.
 * Without it, this returns false and marks the lines as not imitated. */
bool listed_system_calls(Arena *arena, const Service *service, CallList *list);
