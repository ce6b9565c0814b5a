/* Answers questions about the objects that the state has followed. */
#include "recording/held.h"

const ProgramState *state_program(const RecordingState *state, ObjectId id)
{
    const Program *program = pointer_in(state->programs, id);
    return program ? &program->state : NULL;
}

const KernelState *state_kernel(const RecordingState *state, ObjectId id)
{
    return pointer_in(state->kernels, id);
}

const BufferState *state_buffer(const RecordingState *state, ObjectId id)
{
    return pointer_in(state->buffers, id);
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
    if (state->is_cuda && fields->type == ENTRY_LAUNCH)
        return state_buffers(arena, state);
    ObjectIds ids = {0};
    if ((fields->type >= ENTRY_CONTENTS && fields->type <= ENTRY_UNMAP) ||
        fields->type == ENTRY_PART || fields->type == ENTRY_CHECKSUM)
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
