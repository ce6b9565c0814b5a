/* Follows the objects of a recording from entry to entry, without any driver. */
#pragma once

#include "probe/cuda_entry.h"
#include "recording/recording.h"

typedef struct {
    const char *name, *text;
} IncludedFile;

typedef struct ProgramState ProgramState;
typedef struct {
    const char *name; /* This is NULL for an input of a link. */
    const ProgramState *program;
} ProgramPart;

struct ProgramState {
    ObjectId id;
    const char *source; /* This is NULL for a binary and for the result of a link. */
    Bytes binary;       /* A NUL follows it. Modules that have the same image share it. */
    /* If the binary was taken from an earlier program of the recording, this is that one. */
    const ProgramState *origin;
    LIST(IncludedFile) includes;
    /* This is ENTRY_BUILD, ENTRY_COMPILE or ENTRY_LINK for the latest such call, or else 0. */
    EntryType made_by;
    const char *options;     /* It is never NULL. */
    LIST(ProgramPart) parts; /* These are the headers of a compilation, or the inputs of a link. */
    /* These are the same as in the recording's facts. */
    RecordedApi api_row;
    unsigned capability;
};

typedef enum { ARGUMENT_UNSET, ARGUMENT_VALUE, ARGUMENT_BUFFER, ARGUMENT_LOCAL } ArgumentKind;

typedef struct {
    ArgumentKind kind;
    ObjectId buffer; /* This is 0 for a null buffer. */
    size_t local_size;
    Bytes value;     /* It is valid until the argument is set again. */
    uint64_t offset; /* This is its place among a CUDA kernel's parameters. */
} ArgumentState;

typedef struct {
    uint32_t index;
    uint64_t value;
} Setting;

typedef LIST(Setting) Settings;

typedef struct {
    ObjectId owner;   /* This is a program, or else a context. */
    const char *name; /* This is "" for a texture that has a handle. */
    uint64_t handle;
    TextureBinding binding;
} TextureState;

typedef LIST(TextureState) Textures;

typedef struct {
    ObjectId id;
    const char *name;
    const char *title; /* This is the name for people, as recording/titles.h gives it. */
    const ProgramState *program;
    LIST(ArgumentState) arguments;
    Settings settings;
} KernelState;

typedef struct {
    ObjectId id;
    uint64_t size, flags;
    uint64_t address; /* This is where a CUDA app had it, and otherwise 0. */
    /* These are set if it is a variable of a module, and are otherwise NULL. */
    const ProgramState *module;
    const char *name;
} BufferState;

typedef LIST(ObjectId) ObjectIds;
typedef struct RecordingState RecordingState;

/* Programs, buffers and all names stay valid as long as the arena, even after their release. */
RecordingState *state_new(Arena *arena, const Recording *recording);
/* Give this every entry in turn. A call that failed changes nothing, except that a failed build
 * still sets its program's options. */
bool state_apply(RecordingState *state, const Entry *entry, Error *error);
/* Each gives NULL if there is no such object now. A released buffer or kernel is gone at once,
 * and so are the variables and textures of a released module. */
const ProgramState *state_program(const RecordingState *state, ObjectId id);
const KernelState *state_kernel(const RecordingState *state, ObjectId id);
const BufferState *state_buffer(const RecordingState *state, ObjectId id);
ObjectIds state_buffers(Arena *arena, const RecordingState *state);
/* Gives the buffer that holds this address, or NULL. */
const BufferState *state_buffer_at(const RecordingState *state, uint64_t address);
/* These are valid until the next entry is applied. The first are the latest of all contexts. */
Settings state_context_settings(const RecordingState *state);
Textures state_textures(const RecordingState *state);
/* Gives each buffer that a command may read or write, once. A CUDA launch can reach them all. */
ObjectIds buffers_of_command(Arena *arena, const RecordingState *state, const Entry *entry);
/* Gives all the source that went into a program, through links, headers and binaries, or "". */
const char *program_all_source(Arena *arena, const ProgramState *program);
