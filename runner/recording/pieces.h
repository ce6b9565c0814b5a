/* The data file holds each distinct piece of data once, as a zstd frame. */
#pragma once

#include "recording/encoding.h"

typedef struct PieceWriter PieceWriter;

/* The caller keeps the file open. `path` is for errors. */
PieceWriter *piece_writer_new(Arena *arena, int file, const char *path);
/* Fills in the piece for `content`, which has at most PIECE_BYTES, and gives how many bytes the
 * file must grow by. Unless that is 0, the piece exists only after `piece_commit`. */
size_t piece_prepare(PieceWriter *writer, Bytes content, Piece *piece);
bool piece_commit(PieceWriter *writer, const Piece *piece, Error *error);
uint64_t pieces_end(const PieceWriter *writer);
/* Gives the XXH3-64 of what was written since the last call. */
uint64_t pieces_take_hash(PieceWriter *writer);
/* Tells whether the bytes from `start` to `end` of a data file have that hash. */
bool pieces_have_hash(int file, uint64_t start, uint64_t end, uint64_t hash);

typedef struct PieceReader PieceReader;

PieceReader *piece_reader_new(Arena *arena, int file);
/* Fails unless the piece unpacks to `size` bytes with its hash. */
bool piece_load(PieceReader *reader, const Piece *piece, void *target, size_t size);
