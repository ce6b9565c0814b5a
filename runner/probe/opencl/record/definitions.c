/* Sends the entries that make and build objects, or keeps them until the window begins. */
#include "probe/opencl/record/objects.h"

#include <stdlib.h>
#include <string.h>

typedef struct Definition {
    struct Definition *next;
    Outgoing entry; /* Its text and data lie behind the parts. */
    size_t part_count;
    Object *parts[];
} Definition;

static void send_now(Object *object, Outgoing entry, Parts parts)
{
    uint64_t *list = parts.count ? calloc(parts.count, sizeof *list) : NULL;
    for (size_t i = 0; list && i < parts.count; i++)
        list[entry.list_count++] = parts.objects[i]->id;
    entry.list = list;
    entry.is_new_object = !object->id;
    entry.fields.object = object->id;
    if (entry.is_new_object && object->parent)
        entry.fields.parent = object->parent->id;
    object->latest_entry = entry.list_count == parts.count ? send_entry(&entry) : 0;
    free(list);
    if (object->latest_entry)
        object->id = entry.fields.object;
    else
        note_unsupported("a program with too many parts");
}

static void keep(Object *object, Outgoing entry, Parts parts)
{
    size_t text_size = entry.text ? strlen(entry.text) + 1 : 0;
    Definition *kept =
        malloc(sizeof *kept + parts.count * sizeof(Object *) + text_size + entry.data_size);
    if (!kept) {
        note_unsupported("an object for which the probe had no memory");
        return;
    }
    *kept = (Definition){.entry = entry, .part_count = parts.count};
    for (size_t i = 0; i < parts.count; i++) {
        kept->parts[i] = object_hold(parts.objects[i]);
        parts.objects[i]->program.is_part = true;
    }
    char *rest = (char *)(kept->parts + parts.count);
    if (entry.text)
        kept->entry.text = memcpy(rest, entry.text, text_size);
    if (entry.data_size)
        kept->entry.data = memcpy(rest + text_size, entry.data, entry.data_size);
    Definition **end = &object->definitions;
    while (*end)
        end = &(*end)->next;
    *end = kept;
}

void define(Object *object, Outgoing entry, Parts parts)
{
    if (session.is_in_window)
        send_now(object, entry, parts);
    else
        keep(object, entry, parts);
}

void send_definitions(Object *object)
{
    if (object->id || !object->definitions)
        return;
    if (object->parent)
        send_definitions(object->parent);
    for (const Definition *kept = object->definitions; kept; kept = kept->next) {
        for (size_t i = 0; i < kept->part_count; i++)
            send_definitions(kept->parts[i]);
        send_now(object, kept->entry, (Parts){kept->parts, kept->part_count});
    }
}

size_t count_definitions(const Object *object)
{
    size_t count = 0;
    for (const Definition *kept = object->definitions; kept; kept = kept->next)
        count++;
    return count;
}

void drop_definitions(Object *object, size_t first, size_t end)
{
    Definition **place = &object->definitions;
    for (size_t i = 0; *place && i < end; i++) {
        Definition *kept = *place;
        if (i < first) {
            place = &kept->next;
            continue;
        }
        *place = kept->next;
        for (size_t part = 0; part < kept->part_count; part++)
            object_let_go(kept->parts[part]);
        free(kept);
    }
}
