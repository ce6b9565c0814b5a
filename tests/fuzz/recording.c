/* The input is taken as the manifest or the file of entries if it begins like one, and otherwise as
 * the content of a block. That block gets the right checksums, so that the decoder, the checker,
 * the state and the search for hazards are reached. */
#include "fuzz.h"

#include "host_side/hazards.h"
#include "recording/block.h"
#include "recording/format.h"
#include "recording/pieces.h"
#include "recording/state.h"

#include <zstd.h>

static const char good_manifest[] = "{\"format\": 1, \"kind\": \"recording\"}";

/* Gives the size of the data file, which has one piece for the entries to refer to. */
static uint64_t write_data_file(Arena *arena, uint64_t *hash)
{
    static const unsigned char content[INLINE_BYTES + 1] = "kernel void k() {}";
    AUTO_CLOSE int file = open(scratch_file(arena, DATA_FILE, "", 0), O_WRONLY | O_CLOEXEC);
    PieceWriter *pieces = piece_writer_new(arena, file, DATA_FILE);
    Piece piece;
    piece_prepare(pieces, (Bytes){content, sizeof content}, &piece);
    REQUIRE(piece_commit(pieces, &piece, IGNORED_ERROR));
    *hash = pieces_take_hash(pieces);
    return pieces_end(pieces);
}

/* The block has as much of the input as decodes. */
static void write_block(Arena *arena, BlockHeader header, Bytes input)
{
    static uint64_t list[MOST_LIST_ITEMS];
    Bytes rest = input;
    for (Entry entry = {.number = 1}; decode_entry(&rest, &entry, list); entry.number++) {
        header.entry_count++;
        header.raw_size = (uint32_t)(input.size - rest.size);
    }
    unsigned char *block = arena_alloc(arena, most_block_size(input.size));
    header.stored_size =
        (uint32_t)ZSTD_compress(block + BLOCK_HEADER_BYTES, ZSTD_compressBound(input.size),
                                input.start, header.raw_size, 1);
    block_seal(block, &header);
    scratch_file(arena, ENTRIES_FILE, block,
                 header.entry_count ? BLOCK_HEADER_BYTES + header.stored_size : 0);
}

/* These are promises that the player and the other readers rely on. */
static void check_entry(Arena *arena, const RecordingState *state, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    REQUIRE(fields->refers_to < entry->number);
    if (fields->type >= ENTRY_CONTENTS && fields->type <= ENTRY_UNMAP)
        REQUIRE(state_buffer(state, fields->object));
    if (fields->type == ENTRY_CONTENTS)
        REQUIRE(state_buffer(state, fields->object)->size == entry->data.size);
    if (fields->type == ENTRY_PART)
        REQUIRE(fields->offset + entry->data.size <= state_buffer(state, fields->object)->size);
    if (fields->type == ENTRY_LAUNCH) {
        const KernelState *kernel = state_kernel(state, fields->object);
        REQUIRE(kernel);
        REQUIRE(kernel->program);
        REQUIRE(program_all_source(arena, kernel->program));
    }
    FOR_EACH (id, buffers_of_command(arena, state, entry)) {
        const BufferState *buffer = state_buffer(state, *id);
        REQUIRE(buffer);
        REQUIRE(!buffer->address ||
                state_buffer_at(state, buffer->address + buffer->size - 1) == buffer);
        REQUIRE(!buffer->module || state_program(state, buffer->module->id));
    }
}

static void follow(Arena *arena, const Recording *recording)
{
    RecordingState *state = state_new(arena, recording);
    Cursor *cursor = recording_cursor(arena, recording);
    EntryNumber count = 0;
    for (const Entry *entry; (entry = cursor_next(cursor)); count++) {
        check_entry(arena, state, entry);
        /* The data file lacks the images of a seed, and all of CUDA's work comes after one. */
        Entry applied = *entry;
        if (entry->fields.type == ENTRY_BINARY && entry->data.size > INLINE_BYTES + 1)
            applied.data = (DataRef){1, {(const unsigned char *)"", 1}};
        if (!state_apply(state, &applied, IGNORED_ERROR))
            return;
    }
    REQUIRE(count == recording_facts(recording)->entries);
}

static void check_hazards(const Recording *recording)
{
    Hazards hazards;
    if (!find_hazards(recording, &hazards, IGNORED_ERROR))
        return;
    FOR_EACH_ROW (hazard, hazards.of_kind) {
        REQUIRE(!hazard->count || hazard->entry);
        REQUIRE(hazard->entry <= recording_facts(recording)->entries);
        REQUIRE(hazard->later <= recording_facts(recording)->entries);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SCOPED_ARENA(arena);
    static BlockHeader header;
    if (!header.data_end)
        header.data_end = write_data_file(&arena, &header.data_hash);
    if (size && *data == '{')
        scratch_file(&arena, MANIFEST_FILE, data, size);
    else
        scratch_file(&arena, MANIFEST_FILE, good_manifest, strlen(good_manifest));
    if (size && *data == 'B')
        scratch_file(&arena, ENTRIES_FILE, data, size);
    else
        write_block(&arena, header, (Bytes){data, size});
    Recording *recording;
    if (!recording_open(&arena, scratch_directory(), &recording, IGNORED_ERROR))
        return 0;
    follow(&arena, recording);
    check_hazards(recording);
    return 0;
}
