/* The first line names the format, the second is JSON, and each further one is a change. */
#include "player/launch_checksums.h"

#include "base/file.h"
#include "base/json.h"
#include "base/write.h"
#include "recording/room.h"
#include "values/difference.h"
#include "values/pages.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define FORMAT_NAME "boinc-replay checksums "
#define FIRST_LINE FORMAT_NAME "1\n"
#define UNSTEADY "-"

enum { MOST_FILE_BYTES = 512 << 20, MOST_HEADER_BYTES = 4096 };

static uint64_t with_word(uint64_t identity, uint64_t word)
{
    return page_term(1, identity + word + 1);
}

static uint64_t with_fields(uint64_t identity, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    uint64_t words[] = {fields->type,  fields->object, fields->other,        fields->index,
                        fields->flags, fields->offset, fields->other_offset, fields->size};
    identity = with_word(identity, exact_checksum((Bytes){(const void *)words, sizeof words}));
    return with_word(identity,
                     exact_checksum((Bytes){(const void *)&fields->range, sizeof fields->range}));
}

/* Texts and images are left out, since `capture` takes the user's name out of them. */
bool recording_identity(const Recording *recording, uint64_t *identity, Error *error)
{
    SCOPED_ARENA(scratch);
    Cursor *cursor = recording_cursor(&scratch, recording);
    Room *room = room_new(&scratch);
    *identity = 0;
    for (const Entry *entry; (entry = cursor_next(cursor));) {
        *identity = with_fields(*identity, entry);
        if (!entry->data.size || entry->fields.type == ENTRY_BINARY)
            continue;
        unsigned char *data = room_for(room, entry->data.size);
        if (!recording_data(recording, entry->data, data, error))
            return false;
        *identity = with_word(*identity, exact_checksum((Bytes){data, entry->data.size}));
    }
    return cursor_check(cursor, error);
}

int compare_checksum_changes(const void *a, const void *b)
{
    const ChecksumChange *first = a, *second = b;
    if (first->buffer != second->buffer)
        return first->buffer < second->buffer ? -1 : 1;
    return (first->launch > second->launch) - (first->launch < second->launch);
}

bool checksum_after_launch(const LaunchChecksums *checksums, uint64_t launch, ObjectId buffer,
                           uint64_t *checksum)
{
    const ChecksumChange wanted = {.launch = launch, .buffer = buffer};
    size_t low = 0, high = checksums->changes.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (compare_checksum_changes(&checksums->changes.items[middle], &wanted) <= 0)
            low = middle + 1;
        else
            high = middle;
    }
    if (!low || checksums->changes.items[low - 1].buffer != buffer)
        return false;
    *checksum = checksums->changes.items[low - 1].checksum;
    return checksums->changes.items[low - 1].is_steady;
}

static bool take_number(const char **text, int base, char separator, uint64_t *number)
{
    char *end;
    if (!isxdigit((unsigned char)**text))
        return false;
    errno = 0;
    *number = strtoull(*text, &end, base);
    if (errno || end == *text || *end != separator)
        return false;
    *text = end + (separator != '\0');
    return true;
}

static bool take_change(const char **text, ChecksumChange *change)
{
    uint64_t buffer;
    *change = (ChecksumChange){0};
    if (!take_number(text, 10, ' ', &buffer) || buffer > UINT32_MAX ||
        !take_number(text, 10, ' ', &change->launch))
        return false;
    change->buffer = (ObjectId)buffer;
    change->is_steady = !starts_with(*text, UNSTEADY "\n");
    if (change->is_steady)
        return take_number(text, 16, '\n', &change->checksum);
    *text += strlen(UNSTEADY "\n");
    return true;
}

static bool take_header(Arena *arena, const char **text, LaunchChecksums *checksums,
                        json_int_t *count)
{
    size_t length = strcspn(*text, "\n");
    if (length > MOST_HEADER_BYTES || !(*text)[length])
        return false;
    AUTO_JSON json_t *header =
        json_parse(LAUNCH_CHECKSUMS_FILE, text_slice(arena, *text, length), IGNORED_ERROR);
    const char *identity = json_text_at(header, "recording");
    *text += length + 1;
    *count = json_integer_value(json_at(header, "changes"));
    checksums->device = text_copy(arena, json_text_at(header, "device"));
    checksums->driver_version = text_copy(arena, json_text_at(header, "driver_version"));
    return *count >= 0 && *count <= MOST_CHECKSUM_CHANGES &&
           take_number(&identity, 16, '\0', &checksums->recording);
}

static bool take_changes(Arena *arena, const char *text, json_int_t count, ChecksumChanges *changes)
{
    for (ChecksumChange change; count--; *LIST_ADD(arena, changes) = change)
        if (!take_change(&text, &change) ||
            (changes->count &&
             compare_checksum_changes(&changes->items[changes->count - 1], &change) >= 0))
            return false;
    return !*text;
}

/* A file that went through a mail or an editor may have other line ends, and spaces before them. A
 * last line with no end stays so, since its checksum may have been cut short. */
static const char *with_plain_lines(Arena *arena, const char *text)
{
    char *plain = arena_alloc(arena, strlen(text) + 1), *end = plain;
    while (*text) {
        size_t blanks = strspn(text, " \t\r\n");
        size_t length = blanks ? blanks : 1;
        if (memchr(text, '\n', blanks) || memchr(text, '\r', blanks))
            *end++ = '\n';
        else
            end = mempcpy(end, text, length);
        text += length;
    }
    return plain;
}

bool launch_checksums_parse(Arena *arena, const char *path, const char *text,
                            LaunchChecksums *checksums, Error *error)
{
    *checksums = (LaunchChecksums){0};
    if (!starts_with(text, FORMAT_NAME))
        return FAIL(error, CAUSE_BAD_INPUT, "%s is no file that `play --checksums` wrote", path);
    text = with_plain_lines(arena, text);
    if (!starts_with(text, FIRST_LINE))
        return FAIL(error, CAUSE_BAD_INPUT, "%s needs a newer boinc-replay", path);
    text += strlen(FIRST_LINE);
    json_int_t count;
    return (take_header(arena, &text, checksums, &count) &&
            take_changes(arena, text, count, &checksums->changes)) ||
           FAIL(error, CAUSE_BAD_INPUT, "%s is damaged or cut short", path);
}

bool is_launch_checksums(const char *path)
{
    SCOPED_ARENA(scratch);
    return starts_with(file_head(&scratch, path, sizeof FIRST_LINE), FORMAT_NAME);
}

bool launch_checksums_read(Arena *arena, const char *path, const Recording *recording,
                           LaunchChecksums *checksums, Error *error)
{
    SCOPED_ARENA(scratch);
    uint64_t identity;
    if (file_stamp(path).size > MOST_FILE_BYTES)
        return FAIL(error, CAUSE_BAD_INPUT, "%s is too large for a file of checksums", path);
    return launch_checksums_parse(arena, path, file_head(&scratch, path, MOST_FILE_BYTES),
                                  checksums, error) &&
           recording_identity(recording, &identity, error) &&
           (identity == checksums->recording ||
            FAIL(error, CAUSE_BAD_INPUT, "%s holds the checksums of another recording than %s",
                 path, recording_facts(recording)->path));
}

bool launch_checksums_write(const LaunchChecksums *checksums, const char *path, Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_OUTPUT(output);
    if (!output_replace(&scratch, path, 0666, &output, error))
        return false;
    AUTO_JSON json_t *header = json_pack("{s:s s:o s:o s:I}", "recording",
                                         text_format(&scratch, "%016" PRIx64, checksums->recording),
                                         "device", json_text(checksums->device), "driver_version",
                                         json_text(checksums->driver_version), "changes",
                                         (json_int_t)checksums->changes.count);
    fprintf(output.file, FIRST_LINE "%s\n",
            text_trim(&scratch, json_render_line(&scratch, header)));
    FOR_EACH (change, checksums->changes) {
        fprintf(output.file, "%" PRIu32 " %" PRIu64 " ", change->buffer, change->launch);
        if (change->is_steady)
            fprintf(output.file, "%" PRIx64 "\n", change->checksum);
        else
            fputs(UNSTEADY "\n", output.file);
    }
    return output_commit(&output, error);
}
