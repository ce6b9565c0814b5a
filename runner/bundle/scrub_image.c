#include "bundle/scrub_image.h"

#include "cuda_image/fatbin.h"

#include <ctype.h>
#include <string.h>

enum { SHORTEST_LIST = 4, LONGEST_LIST = 1 << 20, MOST_GROWTH = 100 };

typedef LIST(char *) Places;

static bool scrub_plain(ImageScrub *scrub, char *bytes, size_t size)
{
    unsigned removed = scrub_memory(scrub->scrubber, scrub->treatment, bytes, size, scrub->name);
    scrub->removed |= removed;
    return removed;
}

/* A number keeps its width, since the text may lie inside a cubin. */
static void write_number(char *place, char filler)
{
    size_t width = strspn(place, "0123456789");
    const char *number = filler == '0' ? " 48" : width == 3 ? "120" : " 88";
    if (width > 1)
        memcpy(place, number + 3 - width, width);
}

static bool scrub_list(ImageScrub *scrub, Buffer *values, Places places)
{
    if (values->count < SHORTEST_LIST || !scrub_plain(scrub, values->items, values->count))
        return false;
    for (size_t i = 0; i < places.count; i++)
        if (strtol(places.items[i], NULL, 10) != (unsigned char)values->items[i])
            write_number(places.items[i], values->items[i]);
    return true;
}

static char *skip_separators(char *at)
{
    for (at += strspn(at, ", \t\r\n"); starts_with(at, ".b8"); at += strspn(at, ", \t\r\n"))
        at += strlen(".b8");
    return at;
}

/* PTX spells a string as a list of numbers, such as {47, 104} or a line ".b8 47" for each byte. A
 * NUL must follow the bytes. */
static bool scrub_spelled_strings(ImageScrub *scrub, char *bytes, size_t size)
{
    SCOPED_ARENA(scratch);
    Buffer values = {0};
    Places places = {0};
    bool has_changed = false;
    for (char *at = bytes; at <= bytes + size;) {
        size_t width = isdigit((unsigned char)*at) ? strspn(at, "0123456789") : 0;
        if (width && width <= 3 && values.count < LONGEST_LIST) {
            *LIST_ADD(&scratch, &values) = (char)strtol(at, NULL, 10);
            *LIST_ADD(&scratch, &places) = at;
            at = skip_separators(at + width);
            continue;
        }
        has_changed |= scrub_list(scrub, &values, places);
        values.count = places.count = 0;
        at += width ? width : 1;
    }
    return has_changed;
}

static bool scrub_code(ImageScrub *scrub, char *bytes, size_t size)
{
    bool has_changed = scrub_plain(scrub, bytes, size);
    return scrub_spelled_strings(scrub, bytes, size) || has_changed;
}

static void note_unsearched(const ImageScrub *scrub)
{
    SCOPED_ARENA(scratch);
    scrubber_note(scrub->scrubber, "keys and passwords could not be looked for in all of {}",
                  text_format(&scratch, "%s (a CUDA module has a part that cannot be unpacked)",
                              scrub->name));
}

static void add_bytes(Arena *arena, Buffer *copy, Bytes bytes)
{
    buffer_add(arena, copy, (const char *)bytes.start, bytes.size);
}

/* Compressed bytes are never changed, since one of them may stand for many others. */
static void copy_entry(Arena *arena, ImageScrub *scrub, const FatbinEntry *entry, bool may_unpack,
                       Buffer *copy)
{
    size_t start = copy->count;
    add_bytes(arena, copy, entry->header);
    if (entry->header.size > FATBIN_NUMBERS_BYTES)
        scrub_plain(scrub, copy->items + start + FATBIN_NUMBERS_BYTES,
                    entry->header.size - FATBIN_NUMBERS_BYTES);
    bool is_code = entry->kind == FATBIN_PTX || entry->kind == FATBIN_CUBIN;
    unsigned char *content = is_code && may_unpack ? fatbin_unpack(entry) : NULL;
    if (!content)
        note_unsearched(scrub);
    if (content && scrub_code(scrub, (char *)content, entry->unpacked_size)) {
        static const char zeros[FATBIN_ALIGNMENT];
        size_t padding = -entry->unpacked_size % FATBIN_ALIGNMENT;
        fatbin_mark_unpacked(copy->items + start, entry->unpacked_size + padding);
        add_bytes(arena, copy, (Bytes){content, entry->unpacked_size});
        buffer_add(arena, copy, zeros, padding);
    } else {
        add_bytes(arena, copy, entry->payload);
    }
    free(content);
}

Bytes scrub_image(Arena *arena, ImageScrub *scrub, Bytes image)
{
    Buffer copy = {0};
    Bytes entries;
    if (!fatbin_entries(image, &entries)) {
        char *bytes = memcpy(arena_alloc(arena, image.size + 1), image.start, image.size);
        scrub_code(scrub, bytes, image.size);
        if (image.size >= 4 && is_fatbin(image.start))
            note_unsearched(scrub);
        return (Bytes){(unsigned char *)bytes, image.size};
    }
    add_bytes(arena, &copy, (Bytes){image.start, (size_t)(entries.start - image.start)});
    uint64_t room = MOST_UNPACKED_BYTES + MOST_GROWTH * image.size;
    for (FatbinEntry entry; fatbin_next(&entries, &entry);) {
        bool may_unpack = entry.unpacked_size <= room && copy.count <= MOST_UNPACKED_BYTES;
        room -= may_unpack ? entry.unpacked_size : 0;
        copy_entry(arena, scrub, &entry, may_unpack, &copy);
    }
    if (entries.size)
        note_unsearched(scrub);
    size_t whole = copy.count;
    add_bytes(arena, &copy, entries);
    scrub_plain(scrub, copy.items + whole, entries.size);
    fatbin_set_size(copy.items, copy.count);
    return (Bytes){(unsigned char *)copy.items, copy.count};
}
