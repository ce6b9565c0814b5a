#include "recording/writer.h"

#include "base/file.h"
#include "base/path.h"
#include "base/write.h"
#include "recording/block.h"
#include "recording/format.h"
#include "recording/manifest.h"
#include "recording/pieces.h"

#include <string.h>
#include <sys/param.h>
#include <unistd.h>
#include <zstd.h>

enum { USUAL_BLOCK_BYTES = 1 << 20, COMPRESSION_LEVEL = 1, MARGIN_BYTES = 1024 };

_Static_assert(USUAL_BLOCK_BYTES + (MOST_LIST_ITEMS + 100) * MOST_NUMBER_BYTES + MOST_TEXT_BYTES +
                       MOST_DATA_BYTES / PIECE_BYTES * MOST_PIECE_BYTES <=
                   MOST_BLOCK_BYTES,
               "a block that is nearly full has room for the largest entry");

/* This is the data of the coming entry. */
typedef struct {
    uint64_t size;
    Buffer pieces; /* These are the encoded references to what has been stored. */
    Room *rest;    /* This is less than a piece. */
    size_t rest_size;
} ComingData;

struct RecordingWriter {
    Arena *arena;
    const char *entries_path;
    int entries_file, data_file;
    uint64_t entries_size, most_bytes;
    bool is_full;
    bool has_failed; /* Another block would then turn the cut end into a damaged middle. */
    PieceWriter *pieces;
    ComingData data;
    BlockHeader header; /* This describes `raw`, the block that is being filled. */
    Room *raw, *block;
    ZSTD_CCtx *compressor;
};

static void release(void *resource)
{
    RecordingWriter *writer = resource;
    close_descriptor(&writer->entries_file);
    close_descriptor(&writer->data_file);
    ZSTD_freeCCtx(writer->compressor);
}

bool writer_open(Arena *arena, const char *folder, RecordingWriter **opened, Error *error)
{
    const char *data_path = path_join(arena, folder, DATA_FILE);
    RecordingWriter *writer = arena_alloc(arena, sizeof *writer);
    *writer = (RecordingWriter){.arena = arena,
                                .entries_path = path_join(arena, folder, ENTRIES_FILE),
                                .entries_file = -1,
                                .data_file = -1,
                                .most_bytes = UINT64_MAX,
                                .data = {.rest = room_new(arena)},
                                .raw = room_new(arena),
                                .block = room_new(arena),
                                .compressor = ZSTD_createCCtx()};
    arena_on_release(arena, release, writer);
    if (!writer->compressor)
        out_of_memory();
    if (!make_new_directory(folder, 0777, error) ||
        (writer->entries_file = file_create(writer->entries_path, 0666, error)) < 0 ||
        (writer->data_file = file_create(data_path, 0666, error)) < 0 ||
        !manifest_write(folder, &(Manifest){0}, error))
        return false;
    writer->pieces = piece_writer_new(arena, writer->data_file, data_path);
    *opened = writer;
    return true;
}

/* The margins are for entries that grow when they are compressed, and for the manifest and the end.
 */
static bool fits(const RecordingWriter *writer, uint64_t more)
{
    uint64_t waiting = writer->header.raw_size + more;
    return writer->entries_size + pieces_end(writer->pieces) + waiting + waiting / 128 +
               MARGIN_BYTES <=
           writer->most_bytes;
}

/* Entries count in full until they are compressed, so a flush may make room. */
static bool check_limit(RecordingWriter *writer, uint64_t more, Error *error)
{
    if (!fits(writer, more) && !writer_flush(writer, error))
        return false;
    writer->is_full |= !fits(writer, more);
    return fits(writer, more) ||
           FAIL(error, CAUSE_SYSTEM_ERROR, "%s has reached its limit", writer->entries_path);
}

static bool store_piece(RecordingWriter *writer, Bytes content, Error *error)
{
    Piece piece;
    unsigned char encoded[MOST_PIECE_BYTES];
    size_t growth = piece_prepare(writer->pieces, content, &piece);
    if (growth &&
        !(check_limit(writer, growth, error) && piece_commit(writer->pieces, &piece, error)))
        return false;
    buffer_add(writer->arena, &writer->data.pieces, (const char *)encoded,
               (size_t)(encode_piece(encoded, &piece) - encoded));
    return true;
}

static Bytes rest_of(const ComingData *data)
{
    return (Bytes){room_for(data->rest, data->rest_size), data->rest_size};
}

static bool store_rest(RecordingWriter *writer, Error *error)
{
    Bytes rest = rest_of(&writer->data);
    writer->data.rest_size = 0;
    return !rest.size || store_piece(writer, rest, error);
}

bool writer_add_data(RecordingWriter *writer, Bytes part, Error *error)
{
    ComingData *data = &writer->data;
    if (part.size > MOST_DATA_BYTES - data->size)
        return FAIL(error, CAUSE_BAD_INPUT, "cannot record more than %d GiB of data in one call",
                    (int)(MOST_DATA_BYTES >> 30));
    data->size += part.size;
    while (part.size) {
        size_t size = MIN(part.size, PIECE_BYTES - data->rest_size);
        if (size < PIECE_BYTES) {
            char *rest = room_for(data->rest, data->rest_size + size);
            memcpy(rest + data->rest_size, part.start, size);
            data->rest_size += size;
        } else if (!store_piece(writer, (Bytes){part.start, size}, error)) {
            return false;
        }
        if (data->rest_size == PIECE_BYTES && !store_rest(writer, error))
            return false;
        part = (Bytes){part.start + size, part.size - size};
    }
    return true;
}

void writer_drop_data(RecordingWriter *writer)
{
    writer->data.size = writer->data.rest_size = writer->data.pieces.count = 0;
}

bool writer_flush(RecordingWriter *writer, Error *error)
{
    BlockHeader *header = &writer->header;
    if (writer->has_failed)
        return FAIL(error, CAUSE_SYSTEM_ERROR, "cannot write %s after an earlier failure",
                    writer->entries_path);
    if (!header->entry_count)
        return true;
    unsigned char *block = room_for(writer->block, most_block_size(header->raw_size));
    size_t size = ZSTD_compressCCtx(
        writer->compressor, block + BLOCK_HEADER_BYTES, ZSTD_compressBound(header->raw_size),
        room_for(writer->raw, header->raw_size), header->raw_size, COMPRESSION_LEVEL);
    if (ZSTD_isError(size))
        out_of_memory();
    header->stored_size = (uint32_t)size;
    header->data_end = pieces_end(writer->pieces);
    header->data_hash = pieces_take_hash(writer->pieces);
    block_seal(block, header);
    *header = (BlockHeader){.entries_before = header->entries_before + header->entry_count};
    writer->entries_size += BLOCK_HEADER_BYTES + size;
    if (write_all(writer->entries_file, block, BLOCK_HEADER_BYTES + size))
        return true;
    error_set_errno(error, CAUSE_SYSTEM_ERROR, "cannot write %s", writer->entries_path);
    writer->has_failed = true;
    return false;
}

bool writer_end_data(RecordingWriter *writer, DataRef *ref, Error *error)
{
    const ComingData *data = &writer->data;
    *ref = (DataRef){data->size, rest_of(data)};
    if (!piece_count(data->size))
        return true;
    if (!store_rest(writer, error))
        return false;
    ref->stored = (Bytes){(const unsigned char *)data->pieces.items, data->pieces.count};
    return true;
}

bool writer_add(RecordingWriter *writer, const NewEntry *added, Error *error)
{
    BlockHeader *header = &writer->header;
    Entry entry = {.fields = added->fields,
                   .number = header->entries_before + header->entry_count + 1,
                   .text = added->text ? added->text : "",
                   .list = added->list,
                   .list_count = added->list_count};
    if (!entry.fields.type || entry.fields.type >= ENTRY_TYPE_COUNT ||
        entry.list_count > MOST_LIST_ITEMS || strlen(entry.text) > MOST_TEXT_BYTES)
        return FAIL(error, CAUSE_BAD_INPUT,
                    "cannot write %s: an entry has an unknown type, or too long a text or list",
                    writer->entries_path);
    if (writer->has_failed)
        return writer_flush(writer, error);
    if (!writer_add_data(writer, added->data, error) ||
        !writer_end_data(writer, &entry.data, error) ||
        !check_limit(writer, most_encoded_size(&entry), error))
        return false;
    unsigned char *raw = room_for(writer->raw, header->raw_size + most_encoded_size(&entry));
    header->raw_size = (uint32_t)(encode_entry(raw + header->raw_size, &entry) - raw);
    header->entry_count++;
    header->is_last = entry.fields.type == ENTRY_END;
    writer_drop_data(writer);
    return header->raw_size < USUAL_BLOCK_BYTES || writer_flush(writer, error);
}

bool writer_close(RecordingWriter *writer, uint64_t end_flags, Error *error)
{
    writer_drop_data(writer);
    writer->most_bytes = UINT64_MAX;
    return writer_add(writer, &(NewEntry){.fields = {.type = ENTRY_END, .flags = end_flags}},
                      error) &&
           writer_flush(writer, error);
}

void writer_sync(const RecordingWriter *writer)
{
    fdatasync(writer->data_file);
    fdatasync(writer->entries_file);
}

void writer_set_limit(RecordingWriter *writer, uint64_t most_bytes)
{
    writer->most_bytes = most_bytes;
}

bool writer_is_full(const RecordingWriter *writer)
{
    return writer->is_full;
}
