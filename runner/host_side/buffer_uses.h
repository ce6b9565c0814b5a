/* Says which parts of which buffers a command is seen to use. */
#pragma once

#include "host_side/host_api.h"

typedef struct {
    ObjectId buffer;
    uint64_t offset, size;
    bool writes;
} BufferUse;

/* One of these serves for many commands, so that its memory is used again. */
typedef struct {
    LIST(BufferUse) list;
    NamedBuffers named;
} BufferUses;

void find_buffer_uses(Arena *arena, const HostApi *api, const RecordingState *state,
                      const Entry *command, BufferUses *uses);
/* Gives true if they overlap, and one of them may write. */
bool uses_conflict(const BufferUse *a, const BufferUse *b);
