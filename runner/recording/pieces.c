#include "recording/pieces.h"

#include "base/write.h"
#include "recording/block.h"
#include "recording/table.h"

#include <sys/param.h>
#define XXH_STATIC_LINKING_ONLY
#include <xxhash.h>
#include <zstd.h>

/* The fastest ordinary level is used, because the app waits whenever the writer falls behind. Past
 * the limit, which takes 20 MB, new pieces are stored but not remembered. */
enum { COMPRESSION_LEVEL = 1, MOST_KNOWN_PIECES = 390 * 1000 };

struct PieceWriter {
    int file;
    const char *path;
    uint64_t end;
    Table *known;
    ZSTD_CCtx *compressor;
    XXH3_state_t *written;
    Room *frame;
};

static void release_writer(void *resource)
{
    PieceWriter *writer = resource;
    ZSTD_freeCCtx(writer->compressor);
    XXH3_freeState(writer->written);
}

PieceWriter *piece_writer_new(Arena *arena, int file, const char *path)
{
    PieceWriter *writer = arena_alloc(arena, sizeof *writer);
    *writer = (PieceWriter){.file = file,
                            .path = path,
                            .known = table_new(arena, sizeof(Piece)),
                            .compressor = ZSTD_createCCtx(),
                            .written = XXH3_createState(),
                            .frame = room_new(arena)};
    if (!writer->compressor || !writer->written)
        out_of_memory();
    arena_on_release(arena, release_writer, writer);
    XXH3_64bits_reset(writer->written);
    return writer;
}

static uint64_t key_of(const Piece *piece)
{
    return piece->hash[0] | 1;
}

size_t piece_prepare(PieceWriter *writer, Bytes content, Piece *piece)
{
    XXH128_hash_t hash = XXH3_128bits(content.start, content.size);
    *piece = (Piece){.offset = writer->end, .hash = {hash.low64, hash.high64}};
    const Piece *known = table_find(writer->known, key_of(piece));
    if (known && known->hash[0] == hash.low64 && known->hash[1] == hash.high64) {
        *piece = *known;
        return 0;
    }
    size_t most = ZSTD_compressBound(content.size);
    size_t size = ZSTD_compressCCtx(writer->compressor, room_for(writer->frame, most), most,
                                    content.start, content.size, COMPRESSION_LEVEL);
    if (ZSTD_isError(size))
        out_of_memory();
    return piece->stored_size = size;
}

bool piece_commit(PieceWriter *writer, const Piece *piece, Error *error)
{
    const void *frame = room_for(writer->frame, piece->stored_size);
    if (!write_all(writer->file, frame, piece->stored_size))
        return FAIL_ERRNO(error, CAUSE_SYSTEM_ERROR, "cannot write %s", writer->path);
    XXH3_64bits_update(writer->written, frame, piece->stored_size);
    writer->end += piece->stored_size;
    if (table_count(writer->known) < MOST_KNOWN_PIECES)
        *(Piece *)table_put(writer->known, key_of(piece)) = *piece;
    return true;
}

uint64_t pieces_end(const PieceWriter *writer)
{
    return writer->end;
}

uint64_t pieces_take_hash(PieceWriter *writer)
{
    uint64_t hash = XXH3_64bits_digest(writer->written);
    XXH3_64bits_reset(writer->written);
    return hash;
}

bool pieces_have_hash(int file, uint64_t start, uint64_t end, uint64_t hash)
{
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_64bits_reset(&state);
    char chunk[64 << 10];
    for (; start < end; start += sizeof chunk) {
        size_t size = MIN(sizeof chunk, end - start);
        if (!read_at(file, start, chunk, size))
            return false;
        XXH3_64bits_update(&state, chunk, size);
    }
    return XXH3_64bits_digest(&state) == hash;
}

struct PieceReader {
    int file;
    ZSTD_DCtx *decompressor;
    Room *frame;
};

static void release_reader(void *reader)
{
    ZSTD_freeDCtx(((PieceReader *)reader)->decompressor);
}

PieceReader *piece_reader_new(Arena *arena, int file)
{
    PieceReader *reader = arena_alloc(arena, sizeof *reader);
    *reader = (PieceReader){file, ZSTD_createDCtx(), room_new(arena)};
    if (!reader->decompressor)
        out_of_memory();
    arena_on_release(arena, release_reader, reader);
    return reader;
}

bool piece_load(PieceReader *reader, const Piece *piece, void *target, size_t size)
{
    void *frame = room_for(reader->frame, piece->stored_size);
    if (!read_at(reader->file, piece->offset, frame, piece->stored_size) ||
        ZSTD_decompressDCtx(reader->decompressor, target, size, frame, piece->stored_size) != size)
        return false;
    XXH128_hash_t hash = XXH3_128bits(target, size);
    return hash.low64 == piece->hash[0] && hash.high64 == piece->hash[1];
}
