/* Prints the entries of a recording as a JSON list, for the tests of the probe. */
#include "base/json.h"
#include "recording/recording.h"

#include <stdio.h>

#define NAMED(type) [ENTRY_##type] = #type

static const char *const names[ENTRY_TYPE_COUNT] = {
    NAMED(PROCESS), NAMED(CONTEXT),  NAMED(QUEUE),       NAMED(SOURCE),      NAMED(BINARY),
    NAMED(INCLUDE), NAMED(BUILD),    NAMED(COMPILE),     NAMED(LINK),        NAMED(BINARY_TAKEN),
    NAMED(KERNEL),  NAMED(ARGUMENT), NAMED(BUFFER),      NAMED(CONTENTS),    NAMED(WRITE),
    NAMED(READ),    NAMED(FILL),     NAMED(COPY),        NAMED(MAP),         NAMED(UNMAP),
    NAMED(LAUNCH),  NAMED(MARKER),   NAMED(BARRIER),     NAMED(WAIT),        NAMED(READ_BACK),
    NAMED(RELEASE), NAMED(FAILED),   NAMED(HOST_CHANGE), NAMED(UNSUPPORTED), NAMED(WINDOW),
    NAMED(END),     NAMED(PART),     NAMED(SETTING),     NAMED(TEXTURE),     NAMED(CHECKSUM)};

static json_t *describe(const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    return json_pack("{ss sI sI sI sI sI sI sI sI sI ss}", "type", names[fields->type], "number",
                     (json_int_t)entry->number, "object", (json_int_t)fields->object, "other",
                     (json_int_t)fields->other, "flags", (json_int_t)fields->flags, "offset",
                     (json_int_t)fields->offset, "size", (json_int_t)fields->size, "refers_to",
                     (json_int_t)fields->refers_to, "status", (json_int_t)entry->status,
                     "data_size", (json_int_t)entry->data.size, "text", entry->text);
}

static json_t *numbers_json(const uint64_t *numbers, size_t count)
{
    json_t *list = json_array();
    for (size_t i = 0; i < count; i++)
        json_array_append_new(list, json_integer((json_int_t)numbers[i]));
    return list;
}

/* Only short data is shown, as hexadecimal text. */
static json_t *data_json(const Recording *recording, DataRef data)
{
    unsigned char bytes[256];
    char text[2 * sizeof bytes + 1] = "";
    if (data.size > sizeof bytes || !recording_data(recording, data, bytes, IGNORED_ERROR))
        return json_null();
    for (size_t i = 0; i < data.size; i++)
        snprintf(text + 2 * i, 3, "%02x", bytes[i]);
    return json_string(text);
}

static json_t *describe_fully(const Recording *recording, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    json_t *described = describe(entry);
    json_object_update_new(
        described,
        json_pack("{sI sI so so so so}", "parent", (json_int_t)fields->parent, "index",
                  (json_int_t)fields->index, "list", numbers_json(entry->list, entry->list_count),
                  "global", numbers_json(fields->range.global, 3), "local",
                  numbers_json(fields->range.local, 3), "data", data_json(recording, entry->data)));
    return described;
}

int main(int count, char **arguments)
{
    SCOPED_ARENA(arena);
    Recording *recording;
    Error error;
    if (count != 2 || !recording_open(&arena, arguments[1], &recording, &error)) {
        fprintf(stderr, "%s\n", count == 2 ? error.text : "usage: list-entries RECORDING");
        return 1;
    }
    AUTO_JSON json_t *list = json_array();
    Cursor *cursor = recording_cursor(&arena, recording);
    for (const Entry *entry; (entry = cursor_next(cursor));)
        json_array_append_new(list, describe_fully(recording, entry));
    return json_dumpf(list, stdout, 0) != 0;
}
