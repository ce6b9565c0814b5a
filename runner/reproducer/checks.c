/* Decides how a reproducer compares its buffers. */
#include "reproducer/reproducer.h"
#include "values/source_traits.h"

#include <string.h>

enum { DEFAULT_SECONDS = 60 };

static const ExcerptArgument *first_argument_of(const Excerpt *excerpt, size_t index)
{
    FOR_EACH (argument, excerpt->arguments)
        if (argument->state.kind == ARGUMENT_BUFFER &&
            argument->state.buffer == excerpt->buffers.items[index].id)
            return argument;
    return NULL;
}

static const char *type_of_buffer(const Excerpt *excerpt, size_t index)
{
    const ExcerptArgument *argument = first_argument_of(excerpt, index);
    return argument ? argument->type : NULL;
}

ValueHints excerpt_hints(const Excerpt *excerpt, size_t index)
{
    SCOPED_ARENA(scratch);
    if (excerpt->call.type != ENTRY_LAUNCH)
        return (ValueHints){0};
    ValueHints hints = hints_of_source(program_all_source(&scratch, excerpt->program),
                                       excerpt->program->options, excerpt->kernel);
    hints.type_name = type_of_buffer(excerpt, index);
    return hints;
}

const char *excerpt_buffer_title(Arena *arena, const Excerpt *excerpt, size_t index)
{
    const ExcerptArgument *argument = first_argument_of(excerpt, index);
    if (!argument)
        return excerpt->call.type == ENTRY_COPY && index == 1 ? "the source" : "the buffer";
    const char *number = text_format(arena, "argument %td", argument - excerpt->arguments.items);
    if (!argument->type || !argument->name)
        return number;
    return text_format(arena, "%s (%s %s)", number, argument->type, argument->name);
}

const char *excerpt_title(Arena *arena, const Excerpt *excerpt)
{
    static const char *const functions[ENTRY_TYPE_COUNT] = {
        [ENTRY_SOURCE] = "clCreateProgramWithSource",
        [ENTRY_BINARY] = "clCreateProgramWithBinary",
        [ENTRY_BUILD] = "clBuildProgram",
        [ENTRY_COMPILE] = "clCompileProgram",
        [ENTRY_LINK] = "clLinkProgram",
        [ENTRY_KERNEL] = "clCreateKernel",
        [ENTRY_ARGUMENT] = "clSetKernelArg",
        [ENTRY_BUFFER] = "clCreateBuffer",
        [ENTRY_WRITE] = "clEnqueueWriteBuffer",
        [ENTRY_READ] = "clEnqueueReadBuffer",
        [ENTRY_FILL] = "clEnqueueFillBuffer",
        [ENTRY_COPY] = "clEnqueueCopyBuffer",
        [ENTRY_MAP] = "clEnqueueMapBuffer",
        [ENTRY_UNMAP] = "clEnqueueUnmapMemObject"};
    if (excerpt->call.type != ENTRY_LAUNCH)
        return text_format(arena, "a call of %s", functions[excerpt->call.type]);
    return text_format(arena, "launch %s (kernel %s)", count_text(arena, excerpt->launch),
                       excerpt->kernel);
}

static bool has_loose_math(const Excerpt *excerpt)
{
    SCOPED_ARENA(scratch);
    return excerpt->call.type == ENTRY_LAUNCH &&
           traits_of_source(program_all_source(&scratch, excerpt->program),
                            excerpt->program->options, excerpt->kernel) &
               TRAIT_LOOSE_MATH;
}

void reproducer_allow(Reproducer *reproducer, Allowance allowance)
{
    const Excerpt *excerpt = &reproducer->excerpt;
    if (!excerpt->buffers.count)
        return;
    bool is_loose = allowance == ALLOW_LOOSE_MATH && has_loose_math(excerpt);
    ValueHints hints = excerpt_hints(excerpt, 0);
    for (size_t i = 0; i < reproducer->checks.count; i++) {
        ValueRule *rule = &reproducer->checks.items[i].rule;
        hints.type_name = type_of_buffer(excerpt, i);
        *rule = value_rule_for(excerpt->buffers.items[i].before.size, hints, is_loose);
        if (allowance >= ALLOW_ORDER)
            rule->tolerance = rule->float_tolerance = 0;
        rule->any_order = rule->any_order && allowance != ALLOW_NOTHING;
    }
}

Reproducer reproducer_of(Arena *arena, const Excerpt *excerpt)
{
    Reproducer reproducer = {excerpt_copy(arena, excerpt), .rounds = 1, .seconds = DEFAULT_SECONDS};
    FOR_EACH (buffer, excerpt->buffers)
        LIST_ADD(arena, &reproducer.checks)->is_not_compared = !buffer->expected.size;
    reproducer_allow(&reproducer, ALLOW_LOOSE_MATH);
    return reproducer;
}

bool reproducer_accepts_buffer(const Reproducer *reproducer, size_t index, Bytes content)
{
    SCOPED_ARENA(scratch);
    const BufferCheck *check = &reproducer->checks.items[index];
    Bytes expected = reproducer->excerpt.buffers.items[index].expected;
    if (check->is_not_compared)
        return true;
    if (check->unwritten.size) {
        unsigned char *copy = arena_copy(&scratch, content.start, content.size);
        for (size_t i = 0; i < content.size; i++)
            if (check->unwritten.start[i] && !expected.start[i] && copy[i] == check->fill)
                copy[i] = 0;
        content.start = copy;
    }
    return !count_wrong_values(check->rule, expected.start, content.start, content.size, NULL, 0);
}

bool reproducer_accepts(const Reproducer *reproducer, Contents contents)
{
    for (size_t i = 0; i < contents.count; i++)
        if (!reproducer_accepts_buffer(reproducer, i, contents.items[i]))
            return false;
    return true;
}
