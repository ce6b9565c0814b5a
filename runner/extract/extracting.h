/* This is what the steps of an extraction share, and what each API adds to them. */
#pragma once

#include "extract/extract.h"

typedef struct Extractor Extractor;

typedef struct {
    Arena *arena;
    const ExtractRequest *request;
    Extraction *result;
    Recording *recording;
    PlayerOptions options;
    const char *temporary;
    const Extractor *extractor;
    void *taken; /* This is the launch, in the extractor's own form. */
} Extracting;

struct Extractor {
    const char *command;
    const char *advice; /* This follows the reason why the play does not get to the launch. */
    /* `state` and `player` have both come as far as the entry before the launch. */
    bool (*take_inputs)(Extracting *extracting, const RecordingState *state, const Entry *entry,
                        Player *player, Error *error);
    /* The player has made the launch. This gives false if the player fails. */
    bool (*take_outputs)(Extracting *extracting, Player *player);
    /* Tries the launch by itself if it has expected values, and writes the reproducer. */
    bool (*write)(Extracting *extracting, Error *error);
};

extern const Extractor opencl_extractor, cuda_extractor;

#define add_warning(extracting, ...)                                                               \
    words_format((extracting)->arena, &(extracting)->result->warnings, __VA_ARGS__)

/* Sets the error for a play that has not got to the launch, and gives false. */
bool stopped_before(Extracting *extracting, const PlayStop *stop, Error *error);
/* Gives the paragraphs with which the README begins. */
Words extraction_notes(const Extracting *extracting);
