#include "reproducer/excerpt_recording.h"

#include "recording/writer.h"

#include <string.h>

enum { CONTEXT = 1, QUEUE = 2, FIRST_BUFFER = 3 };

/* After a failure nothing more is added, so only the end needs a check. */
typedef struct {
    Arena *arena;
    const Excerpt *excerpt;
    RecordingWriter *writer;
    EntryNumber entries;
    ObjectId objects, program, kernel, filler;
    bool has_failed;
    Error *error;
} Writing;

static EntryNumber add(Writing *writing, NewEntry entry)
{
    writing->has_failed =
        writing->has_failed || !writer_add(writing->writer, &entry, writing->error);
    return ++writing->entries;
}

static ObjectId add_object(Writing *writing, NewEntry entry)
{
    entry.fields.object = ++writing->objects;
    add(writing, entry);
    return entry.fields.object;
}

static Bytes bytes_of_text(const char *text)
{
    return (Bytes){(const unsigned char *)text, strlen(text)};
}

static ObjectId add_program_text(Writing *writing, const ProgramState *program)
{
    ObjectId id = add_object(
        writing,
        (NewEntry){{.type = program->source ? ENTRY_SOURCE : ENTRY_BINARY, .parent = CONTEXT},
                   .data = program->source ? bytes_of_text(program->source) : program->binary});
    FOR_EACH (file, program->includes)
        add(writing, (NewEntry){{.type = ENTRY_INCLUDE, .object = id},
                                file->name,
                                .data = bytes_of_text(file->text)});
    return id;
}

static ObjectId add_program(Writing *writing, const ProgramState *program)
{
    SCOPED_ARENA(scratch);
    uint64_t *parts = arena_alloc(&scratch, (program->parts.count + 1) * sizeof *parts);
    Words lines = WORDS(&scratch, program->options);
    for (size_t i = 0; i < program->parts.count; i++) {
        const ProgramPart *part = &program->parts.items[i];
        parts[i] = add_program(writing, part->program);
        if (part->name)
            words_add(&scratch, &lines, part->name);
    }
    NewEntry step = {{.type = program->made_by},
                     words_join(&scratch, lines, "\n"),
                     .list = parts,
                     .list_count = program->parts.count};
    if (program->made_by == ENTRY_LINK) {
        step.fields.parent = CONTEXT;
        return add_object(writing, step);
    }
    step.fields.object = add_program_text(writing, program);
    if (program->made_by)
        add(writing, step);
    return step.fields.object;
}

static ObjectId buffer_number(const Writing *writing, ObjectId id)
{
    return id ? FIRST_BUFFER + (ObjectId)excerpt_buffer_index(writing->excerpt, id) : 0;
}

static ObjectId add_buffer(Writing *writing, uint64_t size, uint64_t flags)
{
    return add_object(
        writing,
        (NewEntry){
            .fields = {.type = ENTRY_BUFFER, .parent = CONTEXT, .size = size, .flags = flags}});
}

static void add_kernel(Writing *writing)
{
    writing->kernel =
        add_object(writing, (NewEntry){{.type = ENTRY_KERNEL, .parent = writing->program},
                                       .text = writing->excerpt->kernel});
}

static void add_arguments(Writing *writing)
{
    for (uint32_t i = 0; i < writing->excerpt->arguments.count; i++) {
        const ArgumentState *state = &writing->excerpt->arguments.items[i].state;
        NewEntry entry = {
            .fields = {.type = ENTRY_ARGUMENT, .object = writing->kernel, .index = i}};
        if (state->kind == ARGUMENT_BUFFER) {
            entry.fields.flags = FLAG_BUFFER;
            entry.fields.other = buffer_number(writing, state->buffer);
        } else if (state->kind == ARGUMENT_LOCAL) {
            entry.fields.flags = FLAG_LOCAL;
            entry.fields.size = state->local_size;
        } else {
            entry.data = state->value;
        }
        if (state->kind != ARGUMENT_UNSET)
            add(writing, entry);
    }
}

static void add_filler(Writing *writing)
{
    unsigned char pattern[4];
    memset(pattern, writing->excerpt->leftover, sizeof pattern);
    ObjectId program = add_program(
        writing,
        &(ProgramState){.source = leftovers_source, .made_by = ENTRY_BUILD, .options = ""});
    writing->filler = add_object(
        writing, (NewEntry){{.type = ENTRY_KERNEL, .parent = program}, .text = "leave_pattern"});
    add(writing, (NewEntry){{.type = ENTRY_ARGUMENT, .object = writing->filler},
                            .data = {pattern, sizeof pattern}});
}

static void add_preparations(Writing *writing)
{
    const Excerpt *excerpt = writing->excerpt;
    const RecordingFacts *facts = excerpt->facts;
    add(writing, (NewEntry){{.type = ENTRY_PROCESS}, .text = facts ? facts->api : API_OPENCL});
    const char *device = facts ? text_format(writing->arena, "%s\n%s\n%s\n%s\n%s", facts->platform,
                                             facts->platform_version, facts->device, facts->vendor,
                                             facts->driver_version)
                               : "\n\n\n\n";
    add_object(writing, (NewEntry){{.type = ENTRY_CONTEXT}, .text = device});
    add_object(writing, (NewEntry){.fields = {.type = ENTRY_QUEUE, .parent = CONTEXT}});
    FOR_EACH (buffer, excerpt->buffers)
        add_buffer(writing, buffer->before.size, buffer->flags);
    if (!excerpt->kernel)
        return;
    writing->program = add_program(writing, excerpt->program);
    if (excerpt->call.type != ENTRY_KERNEL)
        add_kernel(writing);
    if (excerpt->call.type == ENTRY_LAUNCH)
        add_arguments(writing);
    if (excerpt->has_leftovers)
        add_filler(writing);
}

/* A map and its end are made together, whichever of them the excerpt is about. */
static void add_map(Writing *writing, EntryFields fields)
{
    const Excerpt *excerpt = writing->excerpt;
    EntryFields map = fields;
    map.type = ENTRY_MAP;
    map.flags = FLAG_BLOCKING | (excerpt->data.size ? FLAG_WRITES : FLAG_READS);
    fields.type = ENTRY_UNMAP;
    fields.flags = 0;
    fields.refers_to = add(writing, (NewEntry){.fields = map});
    add(writing, (NewEntry){fields, .data = excerpt->data});
}

static void add_command(Writing *writing)
{
    EntryFields fields = writing->excerpt->call;
    fields.parent = QUEUE;
    fields.refers_to = 0;
    fields.other = buffer_number(writing, fields.other);
    fields.object =
        fields.type == ENTRY_LAUNCH ? writing->kernel : buffer_number(writing, fields.object);
    if (fields.type == ENTRY_MAP || fields.type == ENTRY_UNMAP)
        add_map(writing, fields);
    else
        add(writing, (NewEntry){fields, .data = writing->excerpt->data});
}

static void add_call(Writing *writing)
{
    const Excerpt *excerpt = writing->excerpt;
    if (writing->filler)
        add(writing, (NewEntry){.fields = {.type = ENTRY_LAUNCH,
                                           .object = writing->filler,
                                           .parent = QUEUE,
                                           .range = {1, .global = {LEFTOVER_ITEMS},
                                                     .local = {LEFTOVER_GROUP}}}});
    if (excerpt->call.type == ENTRY_KERNEL)
        add_kernel(writing);
    else if (excerpt->call.type == ENTRY_ARGUMENT)
        add_arguments(writing);
    else if (excerpt->call.type == ENTRY_BUFFER)
        add_buffer(writing, excerpt->call.size, excerpt->call.flags);
    else if (excerpt->program && !excerpt->kernel)
        add_program(writing, excerpt->program);
    else
        add_command(writing);
}

static void add_copy(Writing *writing, ObjectId to, ObjectId from, uint64_t size)
{
    add(writing,
        (NewEntry){
            .fields = {
                .type = ENTRY_COPY, .object = to, .parent = QUEUE, .other = from, .size = size}});
}

static void add_unchecked(Writing *writing, uint64_t launches, ExcerptLayout *layout)
{
    const Excerpt *excerpt = writing->excerpt;
    ObjectId *saved = arena_alloc(writing->arena, (excerpt->buffers.count + 1) * sizeof *saved);
    for (ObjectId i = 0; i < excerpt->buffers.count; i++) {
        const ExcerptBuffer *buffer = &excerpt->buffers.items[i];
        if (!buffer_may_change(buffer))
            continue;
        saved[i] = add_buffer(writing, buffer->before.size, 0);
        add_copy(writing, saved[i], FIRST_BUFFER + i, buffer->before.size);
    }
    for (uint64_t made = 1; made <= launches && !writing->has_failed; made++) {
        add_call(writing);
        for (ObjectId i = 0; i < excerpt->buffers.count; i++)
            if (saved[i])
                add_copy(writing, FIRST_BUFFER + i, saved[i],
                         excerpt->buffers.items[i].before.size);
        if (made % STRETCH_LAUNCHES == 0 || made == launches)
            *LIST_ADD(writing->arena, &layout->stretches) = writing->entries;
    }
}

bool excerpt_write_recording(Arena *arena, const Excerpt *excerpt, const Repetition *repetition,
                             const char *folder, ExcerptLayout *layout, Error *error)
{
    SCOPED_ARENA(scratch);
    Writing writing = {arena, excerpt, .error = error};
    if (!writer_open(&scratch, folder, &writing.writer, error))
        return false;
    add_preparations(&writing);
    *layout = (ExcerptLayout){.first_buffer = FIRST_BUFFER, .ready = writing.entries};
    if (repetition->unchecked)
        add_unchecked(&writing, repetition->unchecked, layout);
    for (unsigned round = 0; round < repetition->rounds; round++) {
        add_call(&writing);
        *LIST_ADD(arena, &layout->rounds) = writing.entries;
    }
    return !writing.has_failed && writer_close(writing.writer, 0, error);
}
