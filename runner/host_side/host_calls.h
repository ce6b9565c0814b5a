/* Puts a call of a recording into words, with the launch that it bears on. */
#pragma once

#include "host_side/hazards.h"

typedef struct {
    EntryType type;
    uint64_t size;
    const char *text; /* This reads like "write 3 (88 bytes, non-blocking)". */
    /* This is the call itself if it is a launch, the last launch before a read that has the buffer
     * as an argument, and otherwise the first such launch after the call. If no launch names the
     * buffer and launches can reach any, it is the nearest in that direction. Otherwise it is 0. */
    uint64_t launch;
    const char *kernel;
    /* This reads like "argument 0 of launch 7 (kernel k)", or else is "a buffer". */
    const char *buffer;
} HostCall;

/* `buffer` is the one that matters, or 0 for the call's own. */
HostCall describe_call(Arena *arena, const Recording *recording, EntryNumber wanted,
                       ObjectId buffer);
/* Finds the call that forcing gives this number, or gives 0. */
EntryNumber entry_of_call(const Recording *recording, ForceKind kind, uint64_t number);
/* Gives a sentence about the first hazard of a kind, and the call whose launch it bears on. */
const char *describe_hazard(Arena *arena, const Recording *recording, const Hazards *hazards,
                            HazardKind kind, HostCall *call);
