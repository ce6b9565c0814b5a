#include "host_side/buffer_uses.h"

void find_buffer_uses(Arena *arena, const HostApi *api, const RecordingState *state,
                      const Entry *command, BufferUses *uses)
{
    const EntryFields *fields = &command->fields;
    uses->list.count = uses->named.count = 0;
    if (fields->type == ENTRY_LAUNCH) {
        const KernelState *kernel = state_kernel(state, fields->object);
        if (kernel)
            api->name_buffers(arena, state, kernel, &uses->named);
        FOR_EACH (named, uses->named)
            *LIST_ADD(arena, &uses->list) =
                (BufferUse){named->buffer->id, 0, named->buffer->size, named->may_write};
        return;
    }
    bool is_mapping = fields->type == ENTRY_MAP || fields->type == ENTRY_UNMAP;
    uint64_t size = fields->type == ENTRY_WRITE ? command->data.size : fields->size;
    if (fields->object)
        *LIST_ADD(arena, &uses->list) =
            (BufferUse){fields->object, fields->offset, size,
                        is_mapping ? fields->flags & FLAG_WRITES : fields->type != ENTRY_READ};
    if (fields->type == ENTRY_COPY && fields->other)
        *LIST_ADD(arena, &uses->list) =
            (BufferUse){fields->other, fields->other_offset, size, false};
}

bool uses_conflict(const BufferUse *a, const BufferUse *b)
{
    return a->buffer == b->buffer && (a->writes || b->writes) &&
           (a->offset < b->offset ? b->offset - a->offset < a->size
                                  : a->offset - b->offset < b->size);
}
