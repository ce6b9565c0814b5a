#include "recording/rewrite.h"

#include "base/interrupt.h"
#include "recording/format.h"
#include "recording/manifest.h"
#include "recording/opened.h"
#include "recording/rules.h"
#include "recording/table.h"
#include "recording/writer.h"

#include <string.h>
#include <sys/param.h>

enum { ENTRIES_BETWEEN_LOOKS = 1 << 16 };

typedef struct {
    const Recording *recording;
    const RecordingChanges *changes;
    RecordingWriter *writer;
    char *part;          /* This has room for the overlap and a piece. */
    Table *read_offsets; /* This has the offset of each read or map that awaits its read-back. */
} Rewriting;

static uint64_t offset_in_buffer(const Rewriting *job, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    if (fields->type == ENTRY_READ || (fields->type == ENTRY_MAP && fields->flags & FLAG_READS))
        *(uint64_t *)table_put(job->read_offsets, entry->number) = fields->offset;
    const uint64_t *of_read =
        fields->type == ENTRY_READ_BACK ? table_find(job->read_offsets, fields->refers_to) : NULL;
    if (!of_read)
        return fields->offset;
    uint64_t offset = *of_read;
    table_remove(job->read_offsets, fields->refers_to);
    return offset;
}

static bool copy_data(const Rewriting *job, const Entry *entry, Error *error)
{
    DataRef data = entry->data;
    uint64_t offset = offset_in_buffer(job, entry);
    for (size_t kept = 0, done = 0; done < data.size;) {
        size_t size = MIN(PIECE_BYTES, data.size - done);
        if (!take_data_piece(job->recording, &data, job->part + kept, size, error) ||
            (size > INLINE_BYTES && !check_interrupt(error)))
            return false;
        done += size;
        size += kept;
        job->changes->change_data(job->changes->context, entry, offset + done - size, job->part,
                                  size);
        kept = done < data.size ? REWRITE_OVERLAP_BYTES : 0;
        if (!writer_add_data(job->writer, (Bytes){(unsigned char *)job->part, size - kept}, error))
            return false;
        memmove(job->part, job->part + size - kept, kept);
    }
    return true;
}

static bool is_image(const Rewriting *job, const Entry *entry)
{
    return job->recording->facts.api_row == RECORDED_CUDA && entry->fields.type == ENTRY_BINARY &&
           entry->data.size <= entry_rules[ENTRY_BINARY].most_data;
}

static bool copy_image(const Rewriting *job, const Entry *entry, Error *error)
{
    SCOPED_ARENA(scratch);
    const RecordingChanges *changes = job->changes;
    unsigned char *image = arena_alloc(&scratch, entry->data.size + 1);
    return recording_data(job->recording, entry->data, image, error) && check_interrupt(error) &&
           writer_add_data(
               job->writer,
               changes->change_image(changes->context, &scratch, (Bytes){image, entry->data.size}),
               error);
}

static bool copy_entry(const Rewriting *job, const Entry *entry, Error *error)
{
    const RecordingChanges *changes = job->changes;
    NewEntry copy = {.fields = entry->fields,
                     .text = *entry->text ? changes->change_text(changes->context, entry) : "",
                     .list = entry->list,
                     .list_count = entry->list_count};
    return (entry->number % ENTRIES_BETWEEN_LOOKS || check_interrupt(error)) &&
           (is_image(job, entry) ? copy_image : copy_data)(job, entry, error) &&
           writer_add(job->writer, &copy, error);
}

static bool finish(const Rewriting *job, const Entry *end, Error *error)
{
    const char *omission = job->changes->omission(job->changes->context);
    if (omission &&
        !writer_add(job->writer, &(NewEntry){.fields.type = ENTRY_UNSUPPORTED, .text = omission},
                    error))
        return false;
    return end ? writer_close(job->writer, end->fields.flags, error)
               : writer_flush(job->writer, error);
}

bool recording_rewrite(const Recording *recording, const RecordingChanges *changes,
                       const char *folder, Error *error)
{
    SCOPED_ARENA(scratch);
    Rewriting job = {recording, changes,
                     .part = arena_alloc(&scratch, REWRITE_OVERLAP_BYTES + PIECE_BYTES),
                     .read_offsets = table_new(&scratch, sizeof(uint64_t))};
    const RecordingFacts *facts = &recording->facts;
    if (!writer_open(&scratch, folder, &job.writer, error) ||
        !manifest_write(folder, &(Manifest){facts->verdict, facts->cause}, error))
        return false;
    /* Without the checker, a cursor gives invalid calls as they are stored. */
    Recording unchecked = *recording;
    unchecked.checker = NULL;
    Cursor *cursor = recording_cursor(&scratch, &unchecked);
    const Entry *entry;
    while ((entry = cursor_next(cursor)) &&
           (entry->fields.type != ENTRY_END || entry->number < facts->entries))
        if (!copy_entry(&job, entry, error))
            return false;
    return cursor_check(cursor, error) && finish(&job, entry, error);
}
