#include "explain/step_difference.h"

typedef struct {
    ValueHints values;
    Words types, names;
} KnownKernel;

static const KnownKernel *known_kernel(Lockstep *lockstep, KernelHints *hints,
                                       const KernelState *kernel)
{
    SCOPED_ARENA(scratch);
    Arena *arena = lockstep->inquiry->arena;
    const char *key = text_format(&scratch, "%u %s", kernel->program->id, kernel->name);
    const KnownKernel *found = index_find(&hints->by_kernel, key);
    if (found)
        return found;
    KnownKernel *known = arena_alloc(arena, sizeof *known);
    known->values = hints_of_source(program_all_source(&scratch, kernel->program),
                                    kernel->program->options, kernel->name);
    Words types = {0}, names = {0};
    player_argument_types(&lockstep->players[TRUSTED], kernel->id, &types, &names);
    for (size_t i = 0; i < types.count && i < names.count; i++) {
        words_add(arena, &known->types, text_copy(arena, types.items[i]));
        words_add(arena, &known->names, text_copy(arena, names.items[i]));
    }
    index_add(arena, &hints->by_kernel, text_copy(arena, key), known);
    return known;
}

static size_t argument_of(const KernelState *kernel, ObjectId buffer)
{
    size_t index = 0;
    while (index < kernel->arguments.count &&
           (kernel->arguments.items[index].kind != ARGUMENT_BUFFER ||
            kernel->arguments.items[index].buffer != buffer))
        index++;
    return index;
}

static BufferDifference buffer_difference(Arena *arena, Lockstep *lockstep, KernelHints *hints,
                                          const SteppedBuffer *buffer)
{
    const EntryFields *call = &lockstep->walk.entry->fields;
    const char *name = "the buffer";
    ValueHints values = {0};
    if (walk_kernel(&lockstep->walk)) {
        const KernelState *kernel = state_kernel(lockstep->walk.state, call->object);
        const KnownKernel *known = known_kernel(lockstep, hints, kernel);
        size_t index = argument_of(kernel, buffer->id);
        values = known->values;
        name = text_format(arena, "argument %zu", index);
        if (index < known->types.count) {
            values.type_name = known->types.items[index];
            name =
                text_format(arena, "%s (%s %s)", name, values.type_name, known->names.items[index]);
        }
    }
    return (BufferDifference){.buffer = name,
                              .difference = difference_between(arena, buffer->after[TRUSTED],
                                                               buffer->after[TESTED], values)};
}

StepDifference step_difference(Arena *arena, Lockstep *lockstep, KernelHints *hints)
{
    StepDifference step = {0};
    FOR_EACH (buffer, lockstep->buffers)
        if (buffer->after[TESTED].size)
            *LIST_ADD(arena, &step.buffers) = buffer_difference(arena, lockstep, hints, buffer);
    FOR_EACH (buffer, step.buffers)
        if (!step.worst || buffer->difference.kind > step.kind) {
            step.kind = buffer->difference.kind;
            step.worst = &buffer->difference;
        }
    return step;
}
