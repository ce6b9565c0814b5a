#include "recording/block.h"
#include "recording/format.h"
#include "recording/opened.h"

#include <zstd.h>

struct Cursor {
    const Recording *recording;
    uint64_t block_offset, next_offset;
    Bytes unread; /* This is the rest of the present block, which holds so many entries. */
    uint32_t unread_count;
    bool has_failed;
    Entry entry;
    /* These are not zeroed, so that only the part that is used takes memory. */
    unsigned char *block, *raw;
    uint64_t *list;
    ZSTD_DCtx *decompressor;
};

static void release(void *resource)
{
    Cursor *cursor = resource;
    free(cursor->block);
    free(cursor->raw);
    free(cursor->list);
    ZSTD_freeDCtx(cursor->decompressor);
}

Cursor *recording_cursor(Arena *arena, const Recording *recording)
{
    Cursor *cursor = arena_alloc(arena, sizeof *cursor);
    *cursor = (Cursor){.recording = recording,
                       .block = malloc(most_block_size(MOST_BLOCK_BYTES)),
                       .raw = malloc(MOST_BLOCK_BYTES),
                       .list = malloc(MOST_LIST_ITEMS * sizeof(uint64_t)),
                       .decompressor = ZSTD_createDCtx()};
    arena_on_release(arena, release, cursor);
    if (!cursor->block || !cursor->raw || !cursor->list || !cursor->decompressor)
        out_of_memory();
    return cursor;
}

static bool load_block(Cursor *cursor)
{
    BlockHeader header;
    cursor->block_offset = cursor->next_offset;
    if (!block_read(cursor->recording->entries_file, cursor->block_offset, &header,
                    cursor->block) ||
        header.entries_before != cursor->entry.number || !header.entry_count ||
        ZSTD_decompressDCtx(cursor->decompressor, cursor->raw, header.raw_size,
                            cursor->block + BLOCK_HEADER_BYTES,
                            header.stored_size) != header.raw_size)
        return false;
    cursor->next_offset += BLOCK_HEADER_BYTES + header.stored_size;
    cursor->unread = (Bytes){cursor->raw, header.raw_size};
    cursor->unread_count = header.entry_count;
    return true;
}

static bool decode_next(Cursor *cursor)
{
    if (!cursor->unread_count && !load_block(cursor))
        return false;
    cursor->entry.number++;
    return decode_entry(&cursor->unread, &cursor->entry, cursor->list) &&
           (--cursor->unread_count || !cursor->unread.size);
}

static void annotate(Entry *entry, const Checker *checker)
{
    const EntryNote *note = checker ? checker_note(checker, entry->number) : NULL;
    EntryType type = entry->fields.type;
    entry->status = note ? note->status : 0;
    entry->launch += type == ENTRY_LAUNCH;
    if (note && note->is_invalid)
        *entry = (Entry){.fields = {.type = ENTRY_UNSUPPORTED},
                         .number = entry->number,
                         .launch = entry->launch,
                         .status = entry->status,
                         .text = invalid_entry_text(type),
                         .list = entry->list};
    else if (type == ENTRY_WINDOW && entry->fields.size > entry->launch &&
             entry->fields.size <= MOST_LAUNCHES)
        entry->launch = entry->fields.size;
}

const Entry *cursor_next(Cursor *cursor)
{
    if (cursor->has_failed ||
        (!cursor->unread_count && cursor->next_offset >= cursor->recording->entries_end))
        return NULL;
    cursor->has_failed = !decode_next(cursor);
    if (cursor->has_failed)
        return NULL;
    annotate(&cursor->entry, cursor->recording->checker);
    return &cursor->entry;
}

bool cursor_check(const Cursor *cursor, Error *error)
{
    return !cursor->has_failed ||
           is_damaged_at(cursor->recording, ENTRIES_FILE, cursor->block_offset, error);
}
