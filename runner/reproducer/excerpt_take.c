/* Takes an excerpt out of a recording. */
#include "reproducer/excerpt.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_PROGRAMS = 1000 };

typedef struct {
    Arena *arena;
    const RecordingState *state;
    const Entry *entry;
    Excerpt *excerpt;
    size_t programs;
    Error *error;
} Taking;

static const char *optional_copy(Arena *arena, const char *text)
{
    return text ? text_copy(arena, text) : NULL;
}

static bool lacks(const Taking *taking, const char *what)
{
    return FAIL(taking->error, CAUSE_BAD_INPUT, "entry %" PRIu64 " of %s uses %s that is gone",
                taking->entry->number, taking->excerpt->facts->path, what);
}

/* Copies the program without what was done to it, which is all that a header needs. */
static ProgramState *copy_text(Arena *arena, const ProgramState *program)
{
    ProgramState copy = {.id = program->id,
                         .source = optional_copy(arena, program->source),
                         .binary = bytes_copy(arena, program->binary),
                         .options = ""};
    FOR_EACH (file, program->includes)
        *LIST_ADD(arena, &copy.includes) =
            (IncludedFile){text_copy(arena, file->name), text_copy(arena, file->text)};
    return ARENA_COPY(arena, copy);
}

/* Gives NULL past the limit, which also ends a circle of programs. */
static const ProgramState *copy_program(Taking *taking, const ProgramState *program)
{
    Arena *arena = taking->arena;
    taking->programs += 1 + program->parts.count;
    if (taking->programs > MOST_PROGRAMS)
        return NULL;
    if (program->origin)
        return copy_program(taking, program->origin);
    ProgramState *copy = copy_text(arena, program);
    copy->made_by = program->made_by;
    copy->options = text_copy(arena, program->options);
    FOR_EACH (part, program->parts) {
        const ProgramState *used =
            part->name ? copy_text(arena, part->program) : copy_program(taking, part->program);
        if (!used)
            return NULL;
        *LIST_ADD(arena, &copy->parts) = (ProgramPart){optional_copy(arena, part->name), used};
    }
    return copy;
}

static bool take_program(Taking *taking, const ProgramState *program)
{
    if (!program)
        return lacks(taking, "a program");
    taking->excerpt->program = copy_program(taking, program);
    return taking->excerpt->program ||
           FAIL(taking->error, CAUSE_BAD_INPUT,
                "entry %" PRIu64 " of %s needs more than %d programs", taking->entry->number,
                taking->excerpt->facts->path, MOST_PROGRAMS);
}

/* Splits off the text before the next line feed. */
static const char *next_line(Arena *arena, const char **rest)
{
    size_t length = strcspn(*rest, "\n");
    const char *line = text_slice(arena, *rest, length);
    *rest += length + ((*rest)[length] != 0);
    return line;
}

static bool take_build(Taking *taking)
{
    SCOPED_ARENA(scratch);
    const Entry *entry = taking->entry;
    EntryType type = entry->fields.type;
    const ProgramState *known = state_program(taking->state, entry->fields.object);
    if (!known && type != ENTRY_LINK)
        return lacks(taking, "a program");
    ProgramState program = known ? *known : (ProgramState){.id = entry->fields.object};
    const char *rest = entry->text;
    program.made_by = type;
    program.options = type == ENTRY_COMPILE ? next_line(&scratch, &rest) : rest;
    program.parts = (__typeof__(program.parts)){0};
    for (size_t i = 0; i < entry->list_count; i++) {
        const ProgramState *part = state_program(taking->state, (ObjectId)entry->list[i]);
        if (!part)
            return lacks(taking, "a program");
        const char *name = type == ENTRY_COMPILE ? next_line(&scratch, &rest) : NULL;
        *LIST_ADD(&scratch, &program.parts) = (ProgramPart){name, part};
    }
    return take_program(taking, &program);
}

static bool take_new_program(Taking *taking)
{
    Bytes data = taking->excerpt->data;
    ProgramState program = {.id = taking->entry->fields.object, .options = ""};
    if (taking->entry->fields.type == ENTRY_SOURCE)
        program.source = (const char *)data.start;
    else
        program.binary = data;
    return take_program(taking, &program);
}

static bool take_buffer(Taking *taking, ObjectId id)
{
    Excerpt *excerpt = taking->excerpt;
    if (!id || excerpt_buffer_index(excerpt, id) < excerpt->buffers.count)
        return true;
    const BufferState *buffer = state_buffer(taking->state, id);
    if (!buffer)
        return lacks(taking, "a buffer");
    *LIST_ADD(taking->arena, &excerpt->buffers) =
        (ExcerptBuffer){.id = id, .flags = buffer->flags, .before.size = buffer->size};
    return true;
}

static bool take_argument(Taking *taking, ArgumentState state)
{
    state.value =
        state.kind == ARGUMENT_VALUE ? bytes_copy(taking->arena, state.value) : (Bytes){0};
    *LIST_ADD(taking->arena, &taking->excerpt->arguments) = (ExcerptArgument){.state = state};
    return state.kind != ARGUMENT_BUFFER || take_buffer(taking, state.buffer);
}

/* The argument that the call sets is the last, and the only one that is set. */
static bool take_new_argument(Taking *taking)
{
    enum { MOST_ARGUMENTS = 4096 };
    const EntryFields *call = &taking->entry->fields;
    if (call->index >= MOST_ARGUMENTS)
        return FAIL(taking->error, CAUSE_BAD_INPUT, "entry %" PRIu64 " of %s sets argument %u",
                    taking->entry->number, taking->excerpt->facts->path, call->index);
    for (uint32_t i = 0; i < call->index; i++)
        take_argument(taking, (ArgumentState){0});
    ArgumentKind kind = call->flags & FLAG_BUFFER  ? ARGUMENT_BUFFER
                        : call->flags & FLAG_LOCAL ? ARGUMENT_LOCAL
                                                   : ARGUMENT_VALUE;
    return take_argument(
        taking, (ArgumentState){kind, call->other, call->size, .value = taking->excerpt->data});
}

static bool take_kernel(Taking *taking)
{
    const KernelState *kernel = state_kernel(taking->state, taking->entry->fields.object);
    if (!kernel)
        return lacks(taking, "a kernel");
    taking->excerpt->kernel = text_copy(taking->arena, kernel->name);
    if (!take_program(taking, kernel->program))
        return false;
    if (taking->entry->fields.type == ENTRY_ARGUMENT)
        return take_new_argument(taking);
    taking->excerpt->launch = taking->entry->launch;
    FOR_EACH (argument, kernel->arguments)
        if (!take_argument(taking, *argument))
            return false;
    return true;
}

static bool take_objects(Taking *taking)
{
    const EntryFields *call = &taking->entry->fields;
    switch (call->type) {
    case ENTRY_SOURCE:
    case ENTRY_BINARY:
        return take_new_program(taking);
    case ENTRY_BUILD:
    case ENTRY_COMPILE:
    case ENTRY_LINK:
        return take_build(taking);
    case ENTRY_KERNEL:
        taking->excerpt->kernel = text_copy(taking->arena, taking->entry->text);
        return take_program(taking, state_program(taking->state, call->parent));
    case ENTRY_ARGUMENT:
    case ENTRY_LAUNCH:
        return take_kernel(taking);
    case ENTRY_BUFFER:
        return true;
    case ENTRY_COPY:
        return take_buffer(taking, call->object) && take_buffer(taking, call->other);
    case ENTRY_CONTENTS:
    case ENTRY_WRITE:
    case ENTRY_READ:
    case ENTRY_FILL:
    case ENTRY_MAP:
    case ENTRY_UNMAP:
        return take_buffer(taking, call->object);
    default:
        return FAIL(taking->error, CAUSE_NO_EVIDENCE,
                    "entry %" PRIu64 " of %s is no call that can be made by itself",
                    taking->entry->number, taking->excerpt->facts->path);
    }
}

static bool take_from_player(Arena *arena, Player *player, Excerpt *excerpt)
{
    FOR_EACH (buffer, excerpt->buffers) {
        Bytes content;
        if (!player_read(player, buffer->id, &content))
            return false;
        buffer->before = bytes_copy(arena, content);
    }
    Words types = {0}, names = {0};
    if (excerpt->arguments.count &&
        !player_argument_types(player, excerpt->call.object, &types, &names))
        return false;
    for (size_t i = 0; i < excerpt->arguments.count; i++) {
        if (i < types.count && !is_empty(types.items[i]))
            excerpt->arguments.items[i].type = text_copy(arena, types.items[i]);
        if (i < names.count && !is_empty(names.items[i]))
            excerpt->arguments.items[i].name = text_copy(arena, names.items[i]);
    }
    return true;
}

bool excerpt_take(Arena *arena, const Recording *recording, const RecordingState *state,
                  const Entry *entry, Player *player, Excerpt *excerpt, Error *error)
{
    /* The extra byte ends a source. */
    unsigned char *data = arena_alloc(arena, entry->data.size + 1);
    *excerpt = (Excerpt){.call = entry->fields,
                         .data = {data, entry->data.size},
                         .entry = entry->number,
                         .facts = recording_facts(recording)};
    Taking taking = {arena, state, entry, excerpt, .error = error};
    if ((entry->data.size && !recording_data(recording, entry->data, data, error)) ||
        !take_objects(&taking))
        return false;
    if (entry->fields.type == ENTRY_CONTENTS) {
        excerpt->call = (EntryFields){.type = ENTRY_WRITE, .object = entry->fields.object};
        return true;
    }
    return !player || take_from_player(arena, player, excerpt) ||
           FAIL(error,
                player->stop.ending == PLAY_INTERRUPTED ? CAUSE_INTERRUPTED : CAUSE_NO_EVIDENCE,
                "cannot read the inputs of entry %" PRIu64 " of %s: %s", entry->number,
                excerpt->facts->path, player->stop.text);
}
