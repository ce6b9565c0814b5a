#include "recording/block.h"
#include "recording/format.h"
#include "recording/opened.h"

#include <sys/param.h>
#include <zstd.h>

struct Cursor {
    const Recording *recording;
    uint64_t block_offset, next_offset;
    Bytes unread; /* This is the rest of the present block, which holds so many entries. */
    uint32_t unread_count;
    bool has_failed;
    Entry entry;
    Room *block_room, *raw_room, *list_room;
    uint64_t *list;
    ZSTD_DCtx *decompressor;
};

static void release(void *decompressor)
{
    ZSTD_freeDCtx(decompressor);
}

Cursor *recording_cursor(Arena *arena, const Recording *recording)
{
    Cursor *cursor = arena_alloc(arena, sizeof *cursor);
    *cursor = (Cursor){.recording = recording,
                       .block_room = room_new(arena),
                       .raw_room = room_new(arena),
                       .list_room = room_new(arena),
                       .decompressor = ZSTD_createDCtx()};
    arena_on_release(arena, release, cursor->decompressor);
    if (!cursor->decompressor)
        out_of_memory();
    return cursor;
}

static bool load_block(Cursor *cursor)
{
    BlockHeader header;
    cursor->block_offset = cursor->next_offset;
    const unsigned char *frame = block_read(cursor->recording->entries_file, cursor->block_offset,
                                            &header, cursor->block_room);
    if (!frame || header.entries_before != cursor->entry.number || !header.entry_count)
        return false;
    unsigned char *raw = room_for(cursor->raw_room, header.raw_size);
    if (ZSTD_decompressDCtx(cursor->decompressor, raw, header.raw_size, frame,
                            header.stored_size) != header.raw_size)
        return false;
    cursor->list =
        room_for(cursor->list_room, MIN(header.raw_size, MOST_LIST_ITEMS) * sizeof(uint64_t));
    cursor->next_offset += BLOCK_HEADER_BYTES + header.stored_size;
    cursor->unread = (Bytes){raw, header.raw_size};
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
    /* The checker has given a released buffer's addresses away, whatever came of the call. */
    bool is_final = note && type == ENTRY_RELEASE && checker_api(checker) == RECORDED_CUDA;
    entry->status = note && !is_final ? note->status : 0;
    entry->launch += type == ENTRY_LAUNCH;
    bool is_invalid = note && note->is_invalid;
    if (checker && !is_invalid && checker_is_foreign(checker, entry))
        *entry = (Entry){.fields.type = ENTRY_WAIT,
                         .number = entry->number,
                         .launch = entry->launch,
                         .text = "",
                         .list = entry->list};
    else if (is_invalid)
        *entry =
            (Entry){.fields = {.type = is_harmless_to_omit(type) ? ENTRY_WAIT : ENTRY_UNSUPPORTED},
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
