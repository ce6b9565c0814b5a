#include "snapshot/memory_pages.h"

#include <string.h>
#include <sys/param.h>

/* A page keeps its bytes when it goes out of use, as it is likely to be used again. */
typedef struct {
    unsigned char *bytes;
    uint64_t checksum;
} Page;

typedef struct {
    ObjectId id;
    uint64_t size;
    bool is_variable;
    uint64_t unused_last; /* This is the checksum of the last page if that is unused. */
    Page *pages;          /* This is NULL until one is stored. */
    Arena arena;
} BufferCopy;

struct DeviceMemory {
    unsigned char background[PAGE_BYTES];
    uint64_t unused_checksum;
    Arena list_arena;
    LIST(BufferCopy) buffers; /* They are sorted by their numbers. */
};

static void release_memory(void *resource)
{
    DeviceMemory *memory = resource;
    FOR_EACH (buffer, memory->buffers)
        arena_release(&buffer->arena);
    arena_release(&memory->list_arena);
}

DeviceMemory *memory_new(Arena *arena, unsigned char background)
{
    DeviceMemory *memory = arena_alloc(arena, sizeof *memory);
    memset(memory->background, background, PAGE_BYTES);
    memory->unused_checksum = page_checksum((Bytes){memory->background, PAGE_BYTES}, 0);
    arena_on_release(arena, release_memory, memory);
    return memory;
}

unsigned char memory_background(const DeviceMemory *memory)
{
    return memory->background[0];
}

static int compare_with_buffer(const void *id, const void *buffer)
{
    ObjectId first = *(const ObjectId *)id, second = ((const BufferCopy *)buffer)->id;
    return (first > second) - (first < second);
}

static BufferCopy *find_buffer(const DeviceMemory *memory, ObjectId id)
{
    return memory->buffers.count ? bsearch(&id, memory->buffers.items, memory->buffers.count,
                                           sizeof(BufferCopy), compare_with_buffer)
                                 : NULL;
}

static size_t page_size(const BufferCopy *buffer, uint64_t page)
{
    return MIN(PAGE_BYTES, buffer->size - page * PAGE_BYTES);
}

static BufferCopy new_copy(const DeviceMemory *memory, const BufferState *buffer)
{
    return (BufferCopy){
        buffer->id, buffer->size, buffer->module != NULL,
        .unused_last = page_checksum((Bytes){memory->background, buffer->size % PAGE_BYTES}, 0)};
}

void memory_track(DeviceMemory *memory, const RecordingState *state)
{
    Arena arena = {0};
    __typeof__(memory->buffers) buffers = {0};
    FOR_EACH (id, state_buffers(&arena, state)) {
        BufferCopy *known = find_buffer(memory, *id);
        *LIST_ADD(&arena, &buffers) = known ? *known : new_copy(memory, state_buffer(state, *id));
        if (known)
            known->arena = (Arena){0};
    }
    release_memory(memory);
    memory->list_arena = arena;
    memory->buffers = buffers;
}

ObjectIds memory_buffers(Arena *arena, const DeviceMemory *memory)
{
    ObjectIds ids = {0};
    FOR_EACH (buffer, memory->buffers)
        *LIST_ADD(arena, &ids) = buffer->id;
    return ids;
}

static const Page *stored_page(const BufferCopy *buffer, uint64_t page)
{
    return buffer && buffer->pages && page < page_count(buffer->size) && buffer->pages[page].bytes
               ? &buffer->pages[page]
               : NULL;
}

static uint64_t unused_checksum(const DeviceMemory *memory, const BufferCopy *buffer, uint64_t page)
{
    return page_size(buffer, page) == PAGE_BYTES ? memory->unused_checksum : buffer->unused_last;
}

static void store_patch(BufferCopy *buffer, const Patch *patch)
{
    if (!buffer->pages)
        buffer->pages = arena_alloc(&buffer->arena, page_count(buffer->size) * sizeof(Page));
    Page *pages = buffer->pages + patch->offset / PAGE_BYTES;
    size_t count = page_count(patch->bytes.size), lacking = 0;
    for (size_t i = 0; i < count; i++)
        lacking += pages[i].bytes ? 0 : MIN(PAGE_BYTES, patch->bytes.size - i * PAGE_BYTES);
    unsigned char *fresh = arena_alloc(&buffer->arena, lacking);
    for (size_t i = 0; i < count; i++) {
        Bytes content = {patch->bytes.start + i * PAGE_BYTES,
                         MIN(PAGE_BYTES, patch->bytes.size - i * PAGE_BYTES)};
        if (!pages[i].bytes) {
            pages[i].bytes = fresh;
            fresh += content.size;
        }
        memmove(pages[i].bytes, content.start, content.size);
        pages[i].checksum = page_checksum(content, 0);
    }
}

void memory_apply(DeviceMemory *memory, Patches changes)
{
    FOR_EACH (patch, changes) {
        BufferCopy *buffer = find_buffer(memory, patch->buffer);
        if (buffer)
            store_patch(buffer, patch);
    }
}

/* A page joins the last patch if it follows that in the buffer, and in our memory if it has bytes.
 */
static void add_page(Arena *arena, Patches *patches, Patch page)
{
    Patch *last = patches->count ? &patches->items[patches->count - 1] : NULL;
    if (last && last->buffer == page.buffer && last->offset + last->bytes.size == page.offset &&
        last->bytes.size < MOST_TRANSFER_BYTES &&
        (!page.bytes.start || last->bytes.start + last->bytes.size == page.bytes.start))
        last->bytes.size += page.bytes.size;
    else
        *LIST_ADD(arena, patches) = page;
}

Patches memory_used(Arena *arena, const DeviceMemory *memory)
{
    Patches used = {0};
    FOR_EACH (buffer, memory->buffers)
        for (uint64_t i = 0; buffer->pages && i < page_count(buffer->size); i++) {
            const Page *page = &buffer->pages[i];
            if (page->bytes &&
                (buffer->is_variable || page->checksum != unused_checksum(memory, buffer, i)))
                add_page(arena, &used,
                         (Patch){buffer->id, i * PAGE_BYTES, {page->bytes, page_size(buffer, i)}});
        }
    return used;
}

static bool has_checksum(const DeviceMemory *memory, const BufferCopy *buffer, Patches changes,
                         uint64_t page, uint64_t checksum)
{
    const unsigned char *changed = patches_find(changes, buffer->id, page * PAGE_BYTES);
    if (changed)
        return checksum == page_checksum((Bytes){changed, page_size(buffer, page)}, 0);
    const Page *stored = stored_page(buffer, page);
    return stored ? checksum == stored->checksum
                  : !buffer->is_variable && checksum == unused_checksum(memory, buffer, page);
}

void memory_add_differing(Arena *arena, const DeviceMemory *memory, Patches changes,
                          ObjectId buffer, const uint64_t *checksums, Patches *places)
{
    const BufferCopy *copy = find_buffer(memory, buffer);
    Patches own = patches_of_buffer(changes, buffer);
    for (uint64_t i = 0; copy && i < page_count(copy->size); i++)
        if (!has_checksum(memory, copy, own, i, checksums[i]))
            add_page(arena, places, (Patch){buffer, i * PAGE_BYTES, {NULL, page_size(copy, i)}});
}

void memory_copy_range(const DeviceMemory *memory, Patches changes, ObjectId buffer,
                       ByteRange range, unsigned char *target)
{
    const BufferCopy *copy = find_buffer(memory, buffer);
    for (uint64_t at = range.offset, end = at + range.size, size; at < end; at += size) {
        const unsigned char *source = patches_find(changes, buffer, at);
        const Page *stored = stored_page(copy, at / PAGE_BYTES);
        if (!source)
            source = (stored ? stored->bytes : memory->background) + at % PAGE_BYTES;
        size = MIN(PAGE_BYTES - at % PAGE_BYTES, end - at);
        memcpy(target + (at - range.offset), source, size);
    }
}

Bytes memory_range(Arena *arena, const DeviceMemory *memory, Patches changes, ObjectId buffer,
                   ByteRange range)
{
    unsigned char *bytes = arena_alloc(arena, range.size);
    memory_copy_range(memory, changes, buffer, range, bytes);
    return (Bytes){bytes, range.size};
}
