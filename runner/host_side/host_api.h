/* Holds what the search on the host side does differently for each API. */
#pragma once

#include "probe/forcing.h"
#include "recording/state.h"

/* A launch names this buffer in an argument, or reads it through a texture of its module. */
typedef struct {
    const BufferState *buffer;
    size_t argument;
    bool is_module_texture, may_write;
} NamedBuffer;

typedef LIST(NamedBuffer) NamedBuffers;

typedef struct {
    const char *name, *queue;
    ForcedApi forced;
    /* Appends them in the order of the arguments. A buffer may come twice. */
    void (*name_buffers)(Arena *arena, const RecordingState *state, const KernelState *kernel,
                         NamedBuffers *named);
    /* A launch can also use buffers that it does not name, and correct apps let launches share a
     * buffer in no order. */
    bool reaches_any_buffer;
    bool names_earlier_launch;   /* Of two unordered commands, the earlier gives the launch. */
    bool calls_transfers_copies; /* A write is a copy to the card, and a read one from it. */
    bool has_early_writes; /* Some drivers return from a blocking write before it is complete. */
    /* If not 0, the effect of a fill on the suspect has to show in each of just so many rounds. */
    unsigned fill_rounds;
} HostApi;

const HostApi *host_api(const Recording *recording);
