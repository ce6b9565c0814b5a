/* Turns entries and references to pieces of data into bytes, and back. */
#pragma once

#include "recording/recording.h"

typedef struct {
    uint64_t offset, stored_size; /* These locate its zstd frame in the data file. */
    uint64_t hash[2];             /* This is the XXH3-128 of its content, low half first. */
} Piece;

enum { MOST_NUMBER_BYTES = 10, MOST_PIECE_BYTES = 2 * MOST_NUMBER_BYTES + 16 };

uint64_t piece_count(uint64_t data_size);
/* Each encoder gives the end of what it wrote. Each decoder moves `input` past what it read, and
 * fails if that is malformed or past a limit of the format. */
unsigned char *encode_piece(unsigned char *to, const Piece *piece);
bool decode_piece(Bytes *input, Piece *piece);

size_t most_encoded_size(const Entry *entry);
unsigned char *encode_entry(unsigned char *to, const Entry *entry);
/* The caller sets `entry->number`. `list` has room for MOST_LIST_ITEMS, or for as many items as the
 * input has bytes. The entry points into it and into the input. */
bool decode_entry(Bytes *input, Entry *entry, uint64_t *list);
