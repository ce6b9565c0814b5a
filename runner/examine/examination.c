#include "examine/examination.h"

#include "base/interrupt.h"
#include "recording/walk.h"

#include <inttypes.h>

static const char *call_text(Arena *arena, const Inquiry *inquiry, const Excerpt *excerpt)
{
    SCOPED_ARENA(scratch);
    if (excerpt->launch)
        return text_format(arena, "launch %s", count_text(arena, excerpt->launch));
    Walk walk = walk_begin(&scratch, inquiry->recording);
    return walk_to(&walk, excerpt->entry) ? walk_call_text(arena, &walk) : "a call";
}

static const char *all_options(Arena *arena, const ProgramState *program)
{
    const char *options = program->options;
    FOR_EACH (part, program->parts)
        options = text_format(arena, "%s %s", options, all_options(arena, part->program));
    return options;
}

Examination examination_of(Arena *arena, Inquiry *inquiry, const Excerpt *excerpt)
{
    Examination exam = {inquiry, arena, excerpt, .source = "", .options = ""};
    exam.number = call_text(arena, inquiry, excerpt);
    exam.call = excerpt->kernel ? text_format(arena, "%s (kernel %s)", exam.number, excerpt->kernel)
                                : exam.number;
    if (excerpt->program) {
        exam.source = program_all_source(arena, excerpt->program);
        exam.options = all_options(arena, excerpt->program);
        exam.traits = traits_of_source(exam.source, exam.options, excerpt->kernel);
    }
    return exam;
}

void tell_outcome(const Examination *exam, const char *name, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_vformat(exam->arena, format, arguments);
    va_end(arguments);
    if (check_interrupt(IGNORED_ERROR))
        add_outcome(exam->inquiry, name, "For %s, %s", exam->number, text);
}

void add_fact(Examination *exam, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    words_add_once(exam->arena, &exam->facts, text_vformat(exam->arena, format, arguments));
    va_end(arguments);
}

static const ExcerptArgument *argument_of_buffer(const Excerpt *excerpt, size_t buffer)
{
    FOR_EACH (argument, excerpt->arguments) {
        if (argument->state.kind == ARGUMENT_BUFFER &&
            argument->state.buffer == excerpt->buffers.items[buffer].id)
            return argument;
    }
    return NULL;
}

const char *buffer_type_name(const Examination *exam, size_t buffer)
{
    const ExcerptArgument *argument = argument_of_buffer(exam->excerpt, buffer);
    return argument ? argument->type : NULL;
}

const char *buffer_label(const Examination *exam, size_t buffer)
{
    const Excerpt *excerpt = exam->excerpt;
    if (buffer >= excerpt->buffers.count)
        return "a buffer";
    const ExcerptArgument *argument = argument_of_buffer(excerpt, buffer);
    if (!argument)
        return text_format(exam->arena, "buffer %" PRIu32, excerpt->buffers.items[buffer].id);
    ptrdiff_t number = argument - excerpt->arguments.items;
    return argument->type && argument->name ? text_format(exam->arena, "argument %td (%s %s)",
                                                          number, argument->type, argument->name)
                                            : text_format(exam->arena, "argument %td", number);
}

PlayerDrivers drivers_besides_suspect(const Examination *exam)
{
    const PlayerDriver *reference = exam->inquiry->reference;
    PlayerDrivers drivers = {0};
    if (reference)
        *LIST_ADD(exam->arena, &drivers) = reference;
    FOR_EACH (other, exam->inquiry->others) {
        if (!reference || !text_equal(other->name, reference->name))
            *LIST_ADD(exam->arena, &drivers) = other;
    }
    return drivers;
}

ExcerptRun run_on(const Examination *exam, const Excerpt *excerpt, const PlayerDriver *driver,
                  PlayerOptions options, unsigned rounds)
{
    const Inquiry *inquiry = exam->inquiry;
    if (!check_interrupt(IGNORED_ERROR))
        return (ExcerptRun){{PLAY_INTERRUPTED, .text = "interrupted", .log = ""}, .output = ""};
    if (options.stall_seconds == 0)
        options.stall_seconds = inquiry->stall_seconds;
    experiment_status(inquiry->experiment,
                      text_format(exam->arena, "examining %s on %s", exam->number, driver->name));
    return excerpt_run(exam->arena, excerpt, driver, &options, rounds,
                       inquiry->experiment->temporary);
}

/* An index that suits a larger buffer is the likeliest to be wrong for a smaller one. */
PlayerOptions with_guard_zones(const Examination *exam, unsigned char fill)
{
    enum { LEAST_BYTES = 1 << 16, MOST_BYTES = 1 << 22 };
    size_t bytes = LEAST_BYTES;
    FOR_EACH (buffer, exam->excerpt->buffers) {
        while (bytes < buffer->before.size && bytes < MOST_BYTES)
            bytes *= 2;
    }
    return (PlayerOptions){.guard_bytes = bytes, .guard_fill = fill};
}

const char *stray_write_text(const Examination *exam, const PlayStop *stop)
{
    const Excerpt *excerpt = exam->excerpt;
    size_t buffer = excerpt_buffer_index(excerpt, stop->buffer);
    if (buffer == excerpt->buffers.count)
        return "writes outside its buffers";
    if (stop->offset < 0)
        return text_format(exam->arena, "writes before the start of %s: at offset %" PRId64,
                           buffer_label(exam, buffer), stop->offset);
    return text_format(exam->arena,
                       "writes past the end of %s: at offset %s, where it has %s bytes",
                       buffer_label(exam, buffer), count_text(exam->arena, (uint64_t)stop->offset),
                       count_text(exam->arena, excerpt->buffers.items[buffer].before.size));
}

Conclusion conclude(const Examination *exam, Decision decision, const char *first)
{
    Arena *arena = exam->inquiry->arena;
    const Excerpt *excerpt = exam->excerpt;
    Conclusion conclusion = {.blame = decision.blame,
                             .kind = decision.kind,
                             .launch = excerpt->launch,
                             .kernel = excerpt->launch ? text_copy(arena, excerpt->kernel) : NULL,
                             .is_harmless = decision.is_harmless,
                             .is_unstable = decision.ground == BECAUSE_UNSTABLE,
                             .reference_looks_wrong = decision.ground == OPEN_REFERENCE_WRONG};
    words_format(arena, &conclusion.summary, "%s %s.", exam->call, first);
    FOR_EACH (fact, exam->facts)
        words_add(arena, &conclusion.summary, text_copy(arena, *fact));
    if (what_would_settle(decision.ground))
        words_add(arena, &conclusion.summary, what_would_settle(decision.ground));
    return conclusion;
}
