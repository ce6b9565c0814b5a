#include "recording/state.h"

#include "recording/table.h"

#include <string.h>
#include <xxhash.h>

/* Whoever follows a program's origins and parts may recurse, so their depth is limited. */
enum { MOST_ORIGIN_DEPTH = 64 };

typedef struct {
    ProgramState state;
    unsigned depth;
} Program;

struct RecordingState {
    Arena *arena;
    const Recording *recording;
    Table *programs, *buffers; /* These hold pointers into the arena. */
    Table *kernels; /* An app may make one for each launch, so these pointers are to the heap. */
    Table *taken;   /* This maps the hash of a binary to its program. */
};

static void *find(const Table *table, uint64_t key)
{
    void **value = table_find(table, key);
    return value ? *value : NULL;
}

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
    free(kernel);
}

static void free_kernels(void *kernels)
{
    size_t position = 0;
    for (uint64_t id; (id = table_next_key(kernels, &position));)
        free_kernel(find(kernels, id));
}

RecordingState *state_new(Arena *arena, const Recording *recording)
{
    RecordingState state = {arena,
                            recording,
                            table_new(arena, sizeof(void *)),
                            table_new(arena, sizeof(void *)),
                            table_new(arena, sizeof(void *)),
                            table_new(arena, sizeof(void *))};
    arena_on_release(arena, free_kernels, state.kernels);
    return ARENA_COPY(arena, state);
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
    program->state = (ProgramState){.id = entry->fields.object, .options = ""};
    return program;
}

static bool make_program(RecordingState *state, const Entry *entry, Error *error)
{
    const char *bytes = load(state->arena, state, entry, error);
    if (!bytes)
        return false;
    Program *program = add_program(state, entry);
    if (entry->fields.type == ENTRY_SOURCE) {
        program->state.source = bytes;
        return true;
    }
    program->state.binary = (Bytes){(const unsigned char *)bytes, entry->data.size};
    const Program *origin = find(state->taken, binary_key(bytes, entry->data.size));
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
    if (program->state.binary.size && find(state->taken, key))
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
        const Program *part = find(state->programs, entry->list[i]);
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
    Program *program = find(state->programs, entry->fields.object);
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
    KernelState *kernel = find(state->kernels, fields->object);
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
    *argument = (ArgumentState){ARGUMENT_VALUE, .value = {value, entry->data.size}};
    return recording_data(state->recording, entry->data, value, error);
}

static void make_kernel(RecordingState *state, const Entry *entry)
{
    KernelState *kernel = resized(NULL, sizeof *kernel);
    *kernel = (KernelState){.id = entry->fields.object,
                            .name = text_copy(state->arena, entry->text),
                            .program = state_program(state, entry->fields.parent)};
    *(KernelState **)table_put(state->kernels, kernel->id) = kernel;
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
        *(BufferState *)add(state, state->buffers, fields->object, sizeof(BufferState)) =
            (BufferState){fields->object, fields->size, .flags = fields->flags};
        return true;
    case ENTRY_RELEASE:
        table_remove(state->programs, fields->object);
        free_kernel(find(state->kernels, fields->object));
        table_remove(state->kernels, fields->object);
        table_remove(state->buffers, fields->object);
        return true;
    default:
        return true;
    }
}

const ProgramState *state_program(const RecordingState *state, ObjectId id)
{
    const Program *program = find(state->programs, id);
    return program ? &program->state : NULL;
}

const KernelState *state_kernel(const RecordingState *state, ObjectId id)
{
    return find(state->kernels, id);
}

const BufferState *state_buffer(const RecordingState *state, ObjectId id)
{
    return find(state->buffers, id);
}

static int compare_ids(const void *a, const void *b)
{
    ObjectId first = *(const ObjectId *)a, second = *(const ObjectId *)b;
    return (first > second) - (first < second);
}

ObjectIds state_buffers(Arena *arena, const RecordingState *state)
{
    ObjectIds ids = {0};
    size_t position = 0;
    for (uint64_t id; (id = table_next_key(state->buffers, &position));)
        *LIST_ADD(arena, &ids) = (ObjectId)id;
    LIST_SORT(ids, compare_ids);
    return ids;
}

static void add_buffer_once(Arena *arena, const RecordingState *state, ObjectIds *ids, ObjectId id)
{
    FOR_EACH (other, *ids)
        if (*other == id)
            return;
    if (state_buffer(state, id))
        *LIST_ADD(arena, ids) = id;
}

ObjectIds buffers_of_command(Arena *arena, const RecordingState *state, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    ObjectIds ids = {0};
    if (fields->type >= ENTRY_CONTENTS && fields->type <= ENTRY_UNMAP)
        add_buffer_once(arena, state, &ids, fields->object);
    if (fields->type == ENTRY_COPY)
        add_buffer_once(arena, state, &ids, fields->other);
    const KernelState *kernel =
        fields->type == ENTRY_LAUNCH ? state_kernel(state, fields->object) : NULL;
    if (kernel)
        FOR_EACH (argument, kernel->arguments)
            add_buffer_once(arena, state, &ids, argument->buffer);
    return ids;
}

static void collect_source(Arena *arena, const ProgramState *program, Table *seen, Buffer *all)
{
    if (!program || table_find(seen, program->id))
        return;
    table_put(seen, program->id);
    FOR_EACH (file, program->includes)
        buffer_format(arena, all, "%s\n", file->text);
    FOR_EACH (part, program->parts)
        collect_source(arena, part->program, seen, all);
    collect_source(arena, program->origin, seen, all);
    if (program->source)
        buffer_format(arena, all, "%s\n", program->source);
}

const char *program_all_source(Arena *arena, const ProgramState *program)
{
    SCOPED_ARENA(scratch);
    Buffer all = {0};
    collect_source(arena, program, table_new(&scratch, 0), &all);
    return buffer_text(&all);
}
