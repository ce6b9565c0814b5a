/* Finds what a handle of the driver's stands for. */
#include "probe/cuda_driver/record/contexts.h"

enum { BUCKET_BITS = 12 };

Handle *oldest_handle;
static Handle *newest_handle, *buckets[1 << BUCKET_BITS];

static Handle **place_of(HandleKind kind, const void *value)
{
    Handle **place =
        &buckets[(uint64_t)(uintptr_t)value * 0x9e3779b97f4a7c15 >> (64 - BUCKET_BITS)];
    while (*place && ((*place)->value != value || (*place)->kind != kind))
        place = &(*place)->next_in_bucket;
    return place;
}

Handle *handle_find(HandleKind kind, const void *value)
{
    return *place_of(kind, value);
}

void *handle_object(HandleKind kind, const void *value)
{
    const Handle *handle = handle_find(kind, value);
    return handle ? handle->object : NULL;
}

void handle_drop(Handle *handle)
{
    if (!handle)
        return;
    *place_of(handle->kind, handle->value) = handle->next_in_bucket;
    *(handle->older ? &handle->older->newer : &oldest_handle) = handle->newer;
    *(handle->newer ? &handle->newer->older : &newest_handle) = handle->older;
    if (handle->free_object)
        handle->free_object(handle->object);
    free(handle);
}

Handle *handle_add(Handle handle)
{
    handle_drop(handle_find(handle.kind, handle.value));
    handle.older = newest_handle;
    Handle *added = copy_of(&handle, sizeof handle);
    if (!added) {
        if (handle.free_object)
            handle.free_object(handle.object);
        return NULL;
    }
    *place_of(handle.kind, handle.value) = added;
    *(newest_handle ? &newest_handle->newer : &oldest_handle) = added;
    return newest_handle = added;
}

void drop_handles_of(const void *context_or_module)
{
    for (Handle *handle = oldest_handle, *newer; handle; handle = newer) {
        newer = handle->newer;
        if (handle->context == context_or_module || handle->module == context_or_module)
            handle_drop(handle);
    }
}
