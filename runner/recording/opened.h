/* This is what the files of the reader share. */
#pragma once

#include "recording/checker.h"
#include "recording/pieces.h"

struct Recording {
    RecordingFacts facts;
    int entries_file, data_file;
    uint64_t entries_end; /* The whole blocks end at this offset. */
    PieceReader *pieces;
    const Checker *checker; /* This is NULL during the first reading, which makes it. */
};

/* Sets `entries_end` and whether the recording is cut short. It fails if a block is damaged that is
 * not at the end. */
bool find_whole_blocks(Recording *recording, Error *error);
/* Sets the error for a file of the recording that is damaged there, and gives false. */
bool is_damaged_at(const Recording *recording, const char *name, uint64_t offset, Error *error);
/* Unpacks the next piece of the data, which has that size, and moves `data` past it. */
bool take_data_piece(const Recording *recording, DataRef *data, void *target, size_t size,
                     Error *error);
