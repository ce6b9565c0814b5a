/* This is what the files of the state share. */
#pragma once

#include "base/index.h"
#include "recording/addresses.h"
#include "recording/state.h"
#include "recording/table.h"

typedef struct {
    ProgramState state;
    unsigned depth;
    ObjectIds variables;
} Program;

struct RecordingState {
    Arena *arena;
    const Recording *recording;
    Table *programs, *buffers; /* These hold pointers into the arena. */
    Table *kernels; /* An app may make one for each launch, so these pointers are to the heap. */
    Table *taken;   /* This maps the hash of a binary to its program. */

    bool is_cuda;
    AddressMap *addresses;
    Table *images; /* This maps the key of a module's data to its Bytes. */
    Settings context_settings;
    Textures textures;
    Index texture_names;
};

static inline void *pointer_in(const Table *table, uint64_t key)
{
    void **value = table_find(table, key);
    return value ? *value : NULL;
}

/* These do what only CUDA's entries do. */
bool state_load_image(RecordingState *state, const Entry *entry, Bytes *image, Error *error);
void state_place_buffer(RecordingState *state, const Entry *entry, BufferState *buffer);
void state_apply_setting(RecordingState *state, const EntryFields *fields);
bool state_apply_texture(RecordingState *state, const Entry *entry, Error *error);
/* Forgets the object's address, variables and textures. */
void state_release_cuda_object(RecordingState *state, ObjectId id);
