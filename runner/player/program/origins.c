#include "player/program/origins.h"

#include "base/index.h"
#include "player/program/back_end.h"
#include "recording/table.h"

struct Origins {
    Play *play;
    Index kernels_by_name;
    Table *kernels, *buffers; /* These hold KnownKernel * and BufferOrigin. */
    KnownKernel *last_kernel;
    /* Launches that reach all buffers are summed up here, so that they cost nothing for each. */
    uint64_t launches;
    KernelHabits habits;
};

Origins *origins_new(Play *play)
{
    Origins origins = {.play = play,
                       .kernels = table_new(play->arena, sizeof(KnownKernel *)),
                       .buffers = table_new(play->arena, sizeof(BufferOrigin))};
    return ARENA_COPY(play->arena, origins);
}

static KnownKernel *known_kernel(Origins *origins, const KernelState *state)
{
    KnownKernel **known = table_put(origins->kernels, state->id);
    if (*known)
        return *known;
    SCOPED_ARENA(scratch);
    Play *play = origins->play;
    const char *key = text_format(&scratch, "%u %s", state->program->id, state->name);
    if ((*known = (KnownKernel *)index_find(&origins->kernels_by_name, key)))
        return *known;
    KnownKernel kernel = {
        {.id = state->id, .name = state->name, .title = state->title, .program = state->program},
        .habits = play->api->habits(play, state)};
    *known = ARENA_COPY(play->arena, kernel);
    index_add(play->arena, &origins->kernels_by_name, text_copy(play->arena, key), *known);
    return *known;
}

static void add_habits(KernelHabits *habits, KernelHabits more)
{
    habits->hints.uses_atomics |= more.hints.uses_atomics;
    habits->hints.uses_float |= more.hints.uses_float;
    habits->hints.uses_double |= more.hints.uses_double;
    habits->shows_atomics |= more.shows_atomics;
    habits->rounds_by_chance |= more.rounds_by_chance;
}

BufferOrigin origin_of(Origins *origins, ObjectId buffer)
{
    BufferOrigin origin = *(BufferOrigin *)table_put(origins->buffers, buffer);
    return origin.launches == origins->launches
               ? origin
               : (BufferOrigin){origins->habits, origins->last_kernel, 0, origins->launches};
}

static void set_origin(Origins *origins, ObjectId buffer, BufferOrigin origin)
{
    origin.launches = origins->launches;
    *(BufferOrigin *)table_put(origins->buffers, buffer) = origin;
}

const KnownKernel *last_kernel(const Origins *origins)
{
    return origins->last_kernel;
}

static void see_launch(Origins *origins, const KernelState *state)
{
    KnownKernel *kernel = origins->last_kernel = known_kernel(origins, state);
    KernelHabits habits = kernel->habits;
    if (origins->play->api->launch_reaches_all) {
        origins->launches++;
        add_habits(&origins->habits, habits);
        return;
    }
    FOR_EACH (argument, state->arguments)
        if (argument->kind == ARGUMENT_BUFFER && argument->buffer)
            add_habits(&habits, origin_of(origins, argument->buffer).habits);
    for (size_t i = 0; i < state->arguments.count; i++)
        if (state->arguments.items[i].kind == ARGUMENT_BUFFER && state->arguments.items[i].buffer)
            set_origin(origins, state->arguments.items[i].buffer,
                       (BufferOrigin){habits, kernel, .argument = i});
}

static void see_copy(Origins *origins, const EntryFields *copy)
{
    BufferOrigin source = origin_of(origins, copy->other),
                 target = origin_of(origins, copy->object);
    add_habits(&source.habits, target.habits);
    target.habits = source.habits;
    set_origin(origins, copy->object, source.kernel ? source : target);
}

static void see_overwrite(Origins *origins, ObjectId id, uint64_t size)
{
    const BufferState *buffer = state_buffer(origins->play->state, id);
    if (buffer && size == buffer->size)
        set_origin(origins, id, (BufferOrigin){0});
}

void origins_see_entry(Origins *origins, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    if (fields->type == ENTRY_LAUNCH) {
        see_launch(origins, state_kernel(origins->play->state, fields->object));
    } else if (fields->type == ENTRY_COPY) {
        see_copy(origins, fields);
    } else if (fields->type == ENTRY_WRITE) {
        see_overwrite(origins, fields->object, entry->data.size);
    } else if (fields->type == ENTRY_FILL || fields->type == ENTRY_BUFFER) {
        see_overwrite(origins, fields->object, fields->size);
    } else if (fields->type == ENTRY_RELEASE && fields->object) {
        table_remove(origins->buffers, fields->object);
        table_remove(origins->kernels, fields->object);
    }
}
