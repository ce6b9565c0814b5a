#include "player/program/comparer.h"

#include "base/index.h"
#include "player/program/back_end.h"
#include "recording/table.h"
#include "values/partial_sums.h"

#include <string.h>

enum { MOST_REMARKS = 16, SHOWN_VALUES = 4 };

/* All kernels of one name in one program share this, and it outlives them. */
typedef struct {
    KernelState state; /* It has no arguments. */
    ValueHints hints;
    const char *arguments; /* This is from `back_end_arguments`, or NULL until it is needed. */
} KnownKernel;

/* Another order or rounding is an excuse only where code that can cause it had a part in a buffer's
 * content, directly or through other buffers. */
typedef struct {
    ValueHints hints;
    KnownKernel *kernel; /* This was the last to be given the buffer, or it is NULL. */
    size_t argument;
} BufferOrigin;

typedef struct {
    uint64_t number, launch;
    const KnownKernel *last_kernel;
    BufferOrigin origin;
} OpenRead;

struct Comparer {
    Play *play;
    PlayOutcome outcome;
    Index kernels_by_name;
    Table *kernels, *origins, *reads; /* These hold KnownKernel *, BufferOrigin and OpenRead. */
    const KnownKernel *last_kernel;
    uint64_t read_count;
    double worst_rounding;
    bool build_failed_again;
};

Comparer *comparer_new(Play *play)
{
    Arena *arena = play->arena;
    Comparer comparer = {.play = play,
                         .outcome = {.stop_text = "",
                                     .build_log = "",
                                     .platform = "",
                                     .device = "",
                                     .work_failed_again = ""},
                         .kernels = table_new(arena, sizeof(KnownKernel *)),
                         .origins = table_new(arena, sizeof(BufferOrigin)),
                         .reads = table_new(arena, sizeof(OpenRead))};
    return ARENA_COPY(arena, comparer);
}

PlayOutcome *comparer_outcome(Comparer *comparer)
{
    return &comparer->outcome;
}

static KnownKernel *known_kernel(Comparer *comparer, const KernelState *state)
{
    KnownKernel **known = table_put(comparer->kernels, state->id);
    if (*known)
        return *known;
    SCOPED_ARENA(scratch);
    Arena *arena = comparer->play->arena;
    const char *key = text_format(&scratch, "%u %s", state->program->id, state->name);
    if ((*known = (KnownKernel *)index_find(&comparer->kernels_by_name, key)))
        return *known;
    const ProgramState *built = program_behind(state->program);
    KnownKernel kernel = {
        {.id = state->id, .name = text_copy(arena, state->name), .program = state->program},
        .hints = hints_of_source(program_all_source(&scratch, built), built->options, state->name)};
    *known = ARENA_COPY(arena, kernel);
    index_add(arena, &comparer->kernels_by_name, text_copy(arena, key), *known);
    return *known;
}

static void add_hints(ValueHints *hints, ValueHints more)
{
    hints->uses_atomics |= more.uses_atomics;
    hints->uses_float |= more.uses_float;
    hints->uses_double |= more.uses_double;
}

static void see_launch(Comparer *comparer, const KernelState *state)
{
    KnownKernel *kernel = known_kernel(comparer, state);
    ValueHints hints = kernel->hints;
    comparer->last_kernel = kernel;
    FOR_EACH (argument, state->arguments)
        if (argument->kind == ARGUMENT_BUFFER && argument->buffer)
            add_hints(&hints,
                      ((BufferOrigin *)table_put(comparer->origins, argument->buffer))->hints);
    for (size_t i = 0; i < state->arguments.count; i++)
        if (state->arguments.items[i].kind == ARGUMENT_BUFFER && state->arguments.items[i].buffer)
            *(BufferOrigin *)table_put(comparer->origins, state->arguments.items[i].buffer) =
                (BufferOrigin){hints, kernel, i};
}

static void see_copy(Comparer *comparer, const EntryFields *copy)
{
    BufferOrigin source = *(BufferOrigin *)table_put(comparer->origins, copy->other);
    BufferOrigin *target = table_put(comparer->origins, copy->object);
    add_hints(&source.hints, target->hints);
    *target = (BufferOrigin){source.hints, source.kernel ? source.kernel : target->kernel,
                             source.kernel ? source.argument : target->argument};
}

static void see_overwrite(Comparer *comparer, ObjectId id, uint64_t size)
{
    const BufferState *buffer = state_buffer(comparer->play->state, id);
    if (buffer && size == buffer->size)
        table_remove(comparer->origins, id);
}

static void see_read(Comparer *comparer, const Entry *entry)
{
    comparer->read_count++;
    if (!has_read_back(comparer->play, entry->number)) {
        back_end_forget_read(comparer->play, entry->number);
        return;
    }
    BufferOrigin origin = *(BufferOrigin *)table_put(comparer->origins, entry->fields.object);
    *(OpenRead *)table_put(comparer->reads, entry->number) =
        (OpenRead){comparer->read_count, entry->launch, comparer->last_kernel, origin};
}

/* Gives the argument's type and name, or no words if the driver does not tell. */
static Words argument_of(Comparer *comparer, Arena *arena, const BufferOrigin *origin)
{
    KnownKernel *kernel = origin->kernel;
    if (!kernel)
        return (Words){0};
    if (!kernel->arguments)
        kernel->arguments =
            play_describe_arguments(comparer->play, comparer->play->arena, &kernel->state);
    Words lines = text_split(arena, kernel->arguments, "\n");
    return origin->argument < lines.count ? text_split(arena, lines.items[origin->argument], "\t")
                                          : (Words){0};
}

static MismatchKind kind_of(const Comparer *comparer, ValueDifferenceKind kind, ValueHints hints)
{
    if (kind != ROUNDING_ONLY)
        return kind == SAME_IN_OTHER_ORDER ? MISMATCH_ORDER : MISMATCH_VALUES;
    return comparer->outcome.is_recorded_device && !hints.uses_atomics
               ? MISMATCH_ROUNDING_ON_SAME_DRIVER
               : MISMATCH_ROUNDING;
}

static Mismatch describe(Arena *arena, const OpenRead *read, Words argument,
                         const ValueDifference *difference)
{
    const BufferOrigin *origin = &read->origin;
    Mismatch mismatch = {.read = read->number,
                         .launch = read->launch,
                         .kernel = read->last_kernel ? read->last_kernel->state.name : "",
                         .buffer = "",
                         .text = value_difference_text(arena, difference),
                         .follows_atomics = origin->hints.uses_atomics};
    if (origin->kernel)
        mismatch.buffer =
            text_format(arena, "argument %zu%s of kernel %s", origin->argument,
                        argument.count > 1 ? text_format(arena, " (%s)", argument.items[1]) : "",
                        origin->kernel->state.name);
    for (size_t i = 0; i < difference->values.count && i < SHOWN_VALUES; i++) {
        const DifferingValue *value = &difference->values.items[i];
        words_format(arena, &mismatch.values, "element %s is %s, not %s",
                     count_text(arena, value->element), value->actual, value->expected);
    }
    return mismatch;
}

static void note_mismatch(Comparer *comparer, const OpenRead *read, Bytes expected, Bytes actual)
{
    SCOPED_ARENA(scratch);
    Words argument = argument_of(comparer, &scratch, &read->origin);
    ValueHints hints = read->origin.hints;
    hints.type_name = argument.count ? argument.items[0] : NULL;
    ValueDifference difference = difference_between(&scratch, expected, actual, hints);
    bool is_regrouped =
        difference.kind == OTHER_VALUES && are_regrouped_sums(expected, actual, hints);
    MismatchKind kind = is_regrouped ? MISMATCH_ORDER : kind_of(comparer, difference.kind, hints);
    Mismatch *kept = &comparer->outcome.mismatches[kind];
    uint64_t count = kept->count + 1;
    if (count == 1 ||
        (kind == MISMATCH_ROUNDING && difference.most_relative > comparer->worst_rounding)) {
        *kept = describe(comparer->play->arena, read, argument, &difference);
        if (is_regrouped)
            kept->text = text_format(
                comparer->play->arena,
                "%s and have the same total, as partial sums of a list in another order do",
                kept->text);
        if (kind == MISMATCH_ROUNDING)
            comparer->worst_rounding = difference.most_relative;
    }
    kept->count = count;
}

static bool see_read_back(Comparer *comparer, const Entry *entry)
{
    Play *play = comparer->play;
    PlayOutcome *outcome = &comparer->outcome;
    EntryNumber number = entry->fields.refers_to;
    const OpenRead *read = number ? table_find(comparer->reads, number) : NULL;
    AUTO_FREE void *recorded = NULL;
    Bytes actual;
    if (!back_end_read_back(play, number, &actual) || !play_unpack(play, entry->data, &recorded))
        return false;
    if (!read || !actual.start || actual.size != entry->data.size) {
        outcome->uncompared++;
    } else if (actual.size) {
        outcome->compared++;
        if (read->origin.kernel && read->launch > outcome->last_compared_launch)
            outcome->last_compared_launch = read->launch;
        if (memcmp(recorded, actual.start, actual.size) != 0)
            note_mismatch(comparer, read, (Bytes){recorded, actual.size}, actual);
    }
    if (read)
        table_remove(comparer->reads, number);
    back_end_forget_read(play, number);
    return true;
}

static void add_remark(Comparer *comparer, const char *remark)
{
    Words *remarks = &comparer->outcome.remarks;
    if (remarks->count < MOST_REMARKS && !words_contain(*remarks, remark))
        words_add(comparer->play->arena, remarks, text_copy(comparer->play->arena, remark));
}

/* Apps try one build after another until one works, so only the last can have lost work. */
static void see_failure(Comparer *comparer, const Entry *entry)
{
    EntryType type = entry->fields.type;
    bool builds = type == ENTRY_BUILD || type == ENTRY_COMPILE || type == ENTRY_LINK;
    const char *failure = comparer->play->repeated_failure,
               **kept = &comparer->outcome.work_failed_again;
    if (builds && comparer->build_failed_again) {
        comparer->build_failed_again = false;
        *kept = "";
    }
    if (!failure || **kept || !(builds || type == ENTRY_LAUNCH || type == ENTRY_WAIT))
        return;
    Arena *arena = comparer->play->arena;
    comparer->build_failed_again = builds;
    *kept = !entry->launch ? text_copy(arena, failure)
                           : text_format(arena, "%s %s launch %s", failure,
                                         type == ENTRY_LAUNCH ? "in" : "after",
                                         count_text(arena, entry->launch));
}

static void see_unplayable_failure(Comparer *comparer, const Entry *entry)
{
    SCOPED_ARENA(scratch);
    add_remark(comparer,
               text_format(&scratch,
                           "%.80s gave the app the error %d, and a play cannot repeat that call",
                           entry->text, entry->fields.status));
}

bool comparer_see_entry(Comparer *comparer, const Entry *entry)
{
    const EntryFields *fields = &entry->fields;
    see_failure(comparer, entry);
    if (entry->status)
        return true;
    if (fields->type == ENTRY_READ_BACK)
        return see_read_back(comparer, entry);
    if (fields->type == ENTRY_LAUNCH)
        see_launch(comparer, state_kernel(comparer->play->state, fields->object));
    else if (reads_back(entry))
        see_read(comparer, entry);
    else if (fields->type == ENTRY_COPY)
        see_copy(comparer, fields);
    else if (fields->type == ENTRY_WRITE || fields->type == ENTRY_FILL)
        see_overwrite(comparer, fields->object,
                      fields->type == ENTRY_FILL ? fields->size : entry->data.size);
    else if (fields->type == ENTRY_FAILED && !fields->refers_to)
        see_unplayable_failure(comparer, entry);
    else if (fields->type == ENTRY_HOST_CHANGE)
        add_remark(comparer, "the app's memory changed while the driver still used it, and a play "
                             "does not repeat that");
    if (fields->type == ENTRY_RELEASE && fields->object) {
        table_remove(comparer->origins, fields->object);
        table_remove(comparer->kernels, fields->object);
    }
    return true;
}

void comparer_see_notice(Comparer *comparer, MessageType type, uint64_t number, Bytes first)
{
    SCOPED_ARENA(scratch);
    PlayOutcome *outcome = &comparer->outcome;
    const char *text = text_slice(&scratch, (const char *)first.start, first.size);
    int32_t statuses[2];
    if (type == NOTICE_REMARK) {
        add_remark(comparer, text);
    } else if (type == NOTICE_DEVICE) {
        Words names = text_split(comparer->play->arena, text, "\n");
        outcome->platform = names.count > 0 ? names.items[0] : "";
        outcome->device = names.count > 1 ? names.items[1] : "";
        outcome->is_recorded_device = number;
    } else if (type == NOTICE_REPEATED_CALL && body_take(&first, statuses, sizeof statuses)) {
        ++*(statuses[1] ? &outcome->failed_again : &outcome->failed_only_for_app);
    }
}
