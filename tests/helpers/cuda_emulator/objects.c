/* Handles are pointers from malloc, so an ended one comes back for a later object, as NVIDIA's do.
 */
#include "emulator.h"

static Spans objects;

void *new_object(size_t size, Object header)
{
    Object *object = allocate(size);
    *object = header;
    spans_add(&objects, (Span){(uintptr_t)object, 1, object});
    return object;
}

bool object_is(const void *handle, Kind kind)
{
    return spans_find(&objects, (uintptr_t)handle) && ((const Object *)handle)->kind == kind;
}

void end_objects_of(const void *owner)
{
    uint64_t address = 0;
    for (const Span *span; (span = spans_from(&objects, address));) {
        Object *object = span->data;
        address = span->address + 1;
        if (object->owner == owner || (const void *)object->context == owner)
            end_object(object);
    }
}

void end_object(void *handle)
{
    Object *object = handle;
    spans_remove(&objects, spans_find(&objects, (uintptr_t)handle));
    if (object->end)
        object->end(object);
    end_objects_of(object);
    free(object);
}

void *next_object(const void *previous, Kind kind)
{
    const Span *span = spans_from(&objects, (uintptr_t)previous + 1);
    for (; span && span < objects.items + objects.count; span++)
        if (((Object *)span->data)->kind == kind)
            return span->data;
    return NULL;
}
