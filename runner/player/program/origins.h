/* Follows which kernels had a part in each buffer's content. Another order or rounding is an excuse
 * only where code that can cause it had one, directly or through other buffers. */
#pragma once

#include "player/program/play.h"

/* All kernels of one name in one program share this, and it outlives them. */
typedef struct {
    KernelState state; /* It has no arguments. */
    KernelHabits habits;
    const char *arguments; /* This is from `play_describe_arguments`, or NULL until it is needed. */
} KnownKernel;

typedef struct {
    KernelHabits habits;
    KnownKernel *kernel; /* This was the last that could reach the buffer, or it is NULL. */
    size_t argument;
    uint64_t launches; /* This has taken in so many of those that reach all buffers. */
} BufferOrigin;

typedef struct Origins Origins;

Origins *origins_new(Play *play);
/* Give this each entry that did not fail for the app, once it has been played. */
void origins_see_entry(Origins *origins, const Entry *entry);
BufferOrigin origin_of(Origins *origins, ObjectId buffer);
/* Gives NULL before the first launch. */
const KnownKernel *last_kernel(const Origins *origins);
