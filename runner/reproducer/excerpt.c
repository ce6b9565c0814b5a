#include "reproducer/excerpt.h"

#include <string.h>

size_t excerpt_buffer_index(const Excerpt *excerpt, ObjectId id)
{
    size_t index = 0;
    while (index < excerpt->buffers.count && excerpt->buffers.items[index].id != id)
        index++;
    return index;
}

Excerpt excerpt_copy(Arena *arena, const Excerpt *excerpt)
{
    Excerpt copy = *excerpt;
    copy.arguments = (__typeof__(copy.arguments)){0};
    copy.buffers = (__typeof__(copy.buffers)){0};
    LIST_EXTEND(arena, &copy.arguments, excerpt->arguments);
    LIST_EXTEND(arena, &copy.buffers, excerpt->buffers);
    return copy;
}

bool is_all_zeros(Bytes bytes)
{
    return !bytes.start || !bytes.size ||
           (!bytes.start[0] && !memcmp(bytes.start, bytes.start + 1, bytes.size - 1));
}

bool buffer_may_change(const ExcerptBuffer *buffer)
{
    Bytes before = buffer->before, expected = buffer->expected;
    return !before.start || expected.size != before.size ||
           (expected.start != before.start &&
            memcmp(expected.start, before.start, before.size) != 0);
}
