#include "recording/state.h"

#include "recording/held.h"
#include "recording/titles.h"

#include <string.h>
#include <xxhash.h>

/* Whoever follows a program's origins and parts may recurse, so their depth is limited. */
enum { MOST_ORIGIN_DEPTH = 64 };

static void *resized(void *memory, size_t size)
{
    void *moved = realloc(memory, size ? size : 1);
    if (!moved)
        out_of_memory();
    return moved;
}

static void free_kernel(KernelState *kernel)
{
    if (!kernel)
        return;
    for (size_t i = 0; i < kernel->arguments.count; i++)
        free((void *)kernel->arguments.items[i].value.start);
    free(kernel->arguments.items);
    free(kernel->settings.items);
    free(kernel);
}

static void release(void *resource)
{
    RecordingState *state = resource;
    size_t position = 0;
    for (uint64_t id; (id = table_next_key(state->kernels, &position));)
        free_kernel(pointer_in(state->kernels, id));
    free(state->context_settings.items);
}

RecordingState *state_new(Arena *arena, const Recording *recording)
{
    RecordingState *state = arena_alloc(arena, sizeof *state);
    *state = (RecordingState){arena,
                              recording,
                              .programs = table_new(arena, sizeof(void *)),
                              .buffers = table_new(arena, sizeof(void *)),
                              .kernels = table_new(arena, sizeof(void *)),
                              .taken = table_new(arena, sizeof(void *)),
                              .is_cuda = recording_facts(recording)->api_row == RECORDED_CUDA,
                              .addresses = addresses_new(arena),
                              .images = table_new(arena, sizeof(Bytes))};
    arena_on_release(arena, release, state);
    return state;
}

static void *add(RecordingState *state, Table *table, uint64_t key, size_t size)
{
    return *(void **)table_put(table, key) = arena_alloc(state->arena, size);
}

/* Gives the data with a NUL after it, or NULL. */
static char *load(Arena *arena, const RecordingState *state, const Entry *entry, Error *error)
{
    char *bytes = arena_alloc(arena, entry->data.size + 1);
    return recording_data(state->recording, entry->data, bytes, error) ? bytes : NULL;
}

/* An app that keeps a binary in a file may read it back with a NUL more or less. */
static uint64_t binary_key(const char *bytes, size_t size)
{
    while (size && !bytes[size - 1])
        size--;
    return XXH3_64bits(bytes, size) | 1;
}

static Program *add_program(RecordingState *state, const Entry *entry)
{
    Program *program = add(state, state->programs, entry->fields.object, sizeof *program);
    const RecordingFacts *facts = recording_facts(state->recording);
    program->state = (ProgramState){entry->fields.object, .options = "", .api_row = facts->api_row,
                                    .capability = facts->capability};
    return program;
}

static bool make_program(RecordingState *state, const Entry *entry, Error *error)
{
    if (state->is_cuda)
        return state_load_image(state, entry, &add_program(state, entry)->state.binary, error);
    const char *bytes = load(state->arena, state, entry, error);
    if (!bytes)
        return false;
    Program *program = add_program(state, entry);
    if (entry->fields.type == ENTRY_SOURCE) {
        program->state.source = bytes;
        return true;
    }
    program->state.binary = (Bytes){(const unsigned char *)bytes, entry->data.size};
    const Program *origin = pointer_in(state->taken, binary_key(bytes, entry->data.size));
    if (origin && origin->depth < MOST_ORIGIN_DEPTH) {
        program->state.origin = &origin->state;
        program->depth = origin->depth + 1;
    }
    return true;
}

/* The program is copied as it is now, since the app may build it again in another way. */
static bool take_binary(RecordingState *state, const Program *program, const Entry *entry,
                        Error *error)
{
    SCOPED_ARENA(scratch);
    const char *bytes = load(&scratch, state, entry, error);
    if (!bytes)
        return false;
    uint64_t key = binary_key(bytes, entry->data.size);
    /* A program that was itself made from a binary knows no more than the earlier one. */
    if (program->state.binary.size && pointer_in(state->taken, key))
        return true;
    Program *copy = add(state, state->taken, key, sizeof *copy);
    *copy = *program;
    return true;
}

static bool add_include(RecordingState *state, ProgramState *program, const Entry *entry,
                        Error *error)
{
    const char *text = load(state->arena, state, entry, error);
    if (!text)
        return false;
    FOR_EACH (file, program->includes)
        if (text_equal(file->name, entry->text)) {
            file->text = text;
            return true;
        }
    *LIST_ADD(state->arena, &program->includes) =
        (IncludedFile){text_copy(state->arena, entry->text), text};
    return true;
}

static void set_build(RecordingState *state, Program *program, const Entry *entry)
{
    Arena *arena = state->arena;
    ProgramState *built = &program->state;
    EntryType type = entry->fields.type;
    char *rest = text_copy(arena, entry->text);
    built->made_by = type;
    built->options = type == ENTRY_COMPILE ? strsep(&rest, "\n") : rest;
    /* A program that was linked is still made of its inputs if it is then built. */
    if (built->source || type != ENTRY_BUILD)
        memset(&built->parts, 0, sizeof built->parts);
    for (size_t i = 0; type != ENTRY_BUILD && i < entry->list_count; i++) {
        const char *name = type == ENTRY_COMPILE ? strsep(&rest, "\n") : NULL;
        const Program *part = pointer_in(state->programs, entry->list[i]);
        if (!part)
            continue;
        /* A part is copied as it is now, so that no program can come to be a part of itself. */
        Program *copy = ARENA_COPY(arena, *part);
        if (name)
            memset(&copy->state.parts, 0, sizeof copy->state.parts);
        *LIST_ADD(arena, &built->parts) = (ProgramPart){name, &copy->state};
        program->depth = part->depth >= program->depth ? part->depth + 1 : program->depth;
    }
}

static bool change_program(RecordingState *state, const Entry *entry, Error *error)
{
    Program *program = pointer_in(state->programs, entry->fields.object);
    if (!program)
        return true;
    if (entry->fields.type == ENTRY_INCLUDE)
        return add_include(state, &program->state, entry, error);
    if (entry->fields.type == ENTRY_BINARY_TAKEN)
        return take_binary(state, program, entry, error);
    set_build(state, program, entry);
    return true;
}

static ArgumentState *argument_at(KernelState *kernel, size_t index)
{
    if (kernel->arguments.count <= index)
        kernel->arguments.items =
            resized(kernel->arguments.items, (index + 1) * sizeof(ArgumentState));
    while (kernel->arguments.count <= index)
        kernel->arguments.items[kernel->arguments.count++] = (ArgumentState){0};
    return &kernel->arguments.items[index];
}

static bool set_argument(RecordingState *state, const Entry *entry, Error *error)
{
    const EntryFields *fields = &entry->fields;
    KernelState *kernel = pointer_in(state->kernels, fields->object);
    if (!kernel)
        return true;
    ArgumentState *argument = argument_at(kernel, fields->index);
    if (fields->flags & (FLAG_BUFFER | FLAG_LOCAL)) {
        free((void *)argument->value.start);
        *argument = fields->flags & FLAG_BUFFER
                        ? (ArgumentState){ARGUMENT_BUFFER, .buffer = fields->other}
                        : (ArgumentState){ARGUMENT_LOCAL, .local_size = fields->size};
        return true;
    }
    unsigned char *value = resized((void *)argument->value.start, entry->data.size);
    *argument = (ArgumentState){ARGUMENT_VALUE, .value = {value, entry->data.size},
                                .offset = fields->offset};
    return recording_data(state->recording, entry->data, value, error);
}

static void make_kernel(RecordingState *state, const Entry *entry)
{
    KernelState *kernel = resized(NULL, sizeof *kernel);
    *kernel = (KernelState){.id = entry->fields.object,
                            .name = text_copy(state->arena, entry->text),
                            .program = state_program(state, entry->fields.parent)};
    kernel->title = state->is_cuda ? symbol_title(state->arena, kernel->name) : kernel->name;
    *(KernelState **)table_put(state->kernels, kernel->id) = kernel;
}

static void make_buffer(RecordingState *state, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    BufferState *buffer = add(state, state->buffers, fields->object, sizeof *buffer);
    *buffer = (BufferState){fields->object, fields->size, .flags = fields->flags};
    if (state->is_cuda)
        state_place_buffer(state, entry, buffer);
}

static void release_object(RecordingState *state, ObjectId id)
{
    if (state->is_cuda)
        state_release_cuda_object(state, id);
    table_remove(state->programs, id);
    free_kernel(pointer_in(state->kernels, id));
    table_remove(state->kernels, id);
    table_remove(state->buffers, id);
}

bool state_apply(RecordingState *state, const Entry *entry, Error *error)
{
    const EntryFields *fields = &entry->fields;
    if (entry->status && fields->type != ENTRY_BUILD && fields->type != ENTRY_COMPILE)
        return true;
    switch (fields->type) {
    case ENTRY_SOURCE:
    case ENTRY_BINARY:
        return make_program(state, entry, error);
    case ENTRY_INCLUDE:
    case ENTRY_BUILD:
    case ENTRY_COMPILE:
    case ENTRY_BINARY_TAKEN:
        return change_program(state, entry, error);
    case ENTRY_LINK:
        set_build(state, add_program(state, entry), entry);
        return true;
    case ENTRY_KERNEL:
        make_kernel(state, entry);
        return true;
    case ENTRY_ARGUMENT:
        return set_argument(state, entry, error);
    case ENTRY_BUFFER:
        make_buffer(state, entry);
        return true;
    case ENTRY_SETTING:
        state_apply_setting(state, fields);
        return true;
    case ENTRY_TEXTURE:
        return state_apply_texture(state, entry, error);
    case ENTRY_RELEASE:
        release_object(state, fields->object);
        return true;
    default:
        return true;
    }
}
