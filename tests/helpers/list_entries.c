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
        json_array_append_new(list, describe(entry));
    return json_dumpf(list, stdout, 0) != 0;
}
