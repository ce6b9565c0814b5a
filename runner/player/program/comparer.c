#include "player/program/comparer.h"

#include "player/program/back_end.h"
#include "player/program/origins.h"
#include "recording/table.h"
#include "recording/titles.h"
#include "values/partial_sums.h"

#include <inttypes.h>
#include <string.h>

enum { MOST_REMARKS = 16, SHOWN_VALUES = 4 };

typedef struct {
    uint64_t number, launch, offset;
    const BufferState *buffer;
    const KnownKernel *last_kernel;
    BufferOrigin origin;
} OpenRead;

struct Comparer {
    Play *play;
    PlayOutcome outcome;
    Origins *origins;
    Table *reads; /* This holds OpenRead. */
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
                         .origins = origins_new(play),
                         .reads = table_new(arena, sizeof(OpenRead))};
    return ARENA_COPY(arena, comparer);
}

PlayOutcome *comparer_outcome(Comparer *comparer)
{
    return &comparer->outcome;
}

static OpenRead open_read(Comparer *comparer, const Entry *entry, uint64_t offset)
{
    ObjectId buffer = entry->fields.object;
    return (OpenRead){++comparer->read_count,
                      entry->launch,
                      offset,
                      state_buffer(comparer->play->state, buffer),
                      last_kernel(comparer->origins),
                      origin_of(comparer->origins, buffer)};
}

static void see_read(Comparer *comparer, const Entry *entry)
{
    OpenRead read = open_read(comparer, entry, entry->fields.offset);
    if (has_read_back(comparer->play, entry->number))
        *(OpenRead *)table_put(comparer->reads, entry->number) = read;
    else
        comparer->play->api->forget_read(comparer->play, entry->number);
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

static MismatchKind kind_of(const Comparer *comparer, ValueDifferenceKind kind, KernelHabits habits)
{
    if (kind != ROUNDING_ONLY)
        return kind == SAME_IN_OTHER_ORDER ? MISMATCH_ORDER : MISMATCH_VALUES;
    return comparer->outcome.is_recorded_device && !comparer->play->runs_other_code &&
                   !habits.rounds_by_chance
               ? MISMATCH_ROUNDING_ON_SAME_DRIVER
               : MISMATCH_ROUNDING;
}

/* Elements are counted from the start of the read. */
static const char *buffer_title(Arena *arena, const OpenRead *read, Words argument)
{
    const BufferState *buffer = read->buffer;
    const char *from =
        read->offset ? text_format(arena, " from byte %s on", count_text(arena, read->offset)) : "";
    if (buffer->module)
        return text_format(arena, "variable %s%s", symbol_title(arena, buffer->name), from);
    if (buffer->address)
        return text_format(arena, "the buffer at 0x%" PRIx64 "%s", buffer->address, from);
    if (!read->origin.kernel)
        return "";
    return text_format(arena, "argument %zu%s of kernel %s", read->origin.argument,
                       argument.count > 1 ? text_format(arena, " (%s)", argument.items[1]) : "",
                       read->origin.kernel->state.title);
}

static Mismatch mismatch_of(Arena *arena, const OpenRead *read, Words argument, const char *text)
{
    return (Mismatch){.read = read->number,
                      .launch = read->launch,
                      .kernel = read->last_kernel ? read->last_kernel->state.title : "",
                      .buffer = buffer_title(arena, read, argument),
                      .text = text,
                      .follows_atomics = read->origin.habits.shows_atomics};
}

static Mismatch describe(Arena *arena, const OpenRead *read, Words argument,
                         const ValueDifference *difference)
{
    Mismatch mismatch =
        mismatch_of(arena, read, argument, value_difference_text(arena, difference));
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
    ValueHints hints = read->origin.habits.hints;
    hints.type_name = argument.count ? argument.items[0] : NULL;
    ValueDifference difference = difference_between(&scratch, expected, actual, hints);
    bool is_regrouped =
        difference.kind == OTHER_VALUES && are_regrouped_sums(expected, actual, hints);
    MismatchKind kind =
        is_regrouped ? MISMATCH_ORDER : kind_of(comparer, difference.kind, read->origin.habits);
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

static void count_as_compared(PlayOutcome *outcome, const OpenRead *read)
{
    outcome->compared++;
    if (read->origin.kernel && read->launch > outcome->last_compared_launch)
        outcome->last_compared_launch = read->launch;
}

static bool see_checksum(Comparer *comparer, const Entry *entry)
{
    Arena *arena = comparer->play->arena;
    Mismatch *kept = &comparer->outcome.mismatches[MISMATCH_VALUES];
    uint64_t checksum;
    if (!play_checksum(comparer->play, entry, &checksum))
        return false;
    OpenRead read = open_read(comparer, entry, 0);
    count_as_compared(&comparer->outcome, &read);
    if (checksum == entry->fields.offset || kept->count++)
        return true;
    *kept = mismatch_of(arena, &read, (Words){0}, "some bytes differ");
    kept->count = 1;
    words_format(arena, &kept->values, "the checksum is %016" PRIx64 ", not %016" PRIx64, checksum,
                 entry->fields.offset);
    return true;
}

static bool see_read_back(Comparer *comparer, const Entry *entry)
{
    Play *play = comparer->play;
    PlayOutcome *outcome = &comparer->outcome;
    EntryNumber number = entry->fields.refers_to;
    const OpenRead *read = number ? table_find(comparer->reads, number) : NULL;
    AUTO_FREE void *recorded = NULL;
    Bytes actual;
    if (!play->api->read_back(play, number, &actual) || !play_unpack(play, entry->data, &recorded))
        return false;
    if (!read || !actual.start || actual.size != entry->data.size) {
        outcome->uncompared++;
    } else if (actual.size) {
        count_as_compared(outcome, read);
        if (memcmp(recorded, actual.start, actual.size) != 0)
            note_mismatch(comparer, read, (Bytes){recorded, actual.size}, actual);
    }
    if (read)
        table_remove(comparer->reads, number);
    play->api->forget_read(play, number);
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
    bool builds = type == ENTRY_BUILD || type == ENTRY_COMPILE || type == ENTRY_LINK ||
                  (type == ENTRY_BINARY && comparer->play->api->binary_is_built);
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
    if (fields->type == ENTRY_CHECKSUM)
        return see_checksum(comparer, entry);
    origins_see_entry(comparer->origins, entry);
    if (reads_back(entry))
        see_read(comparer, entry);
    else if (fields->type == ENTRY_FAILED && !fields->refers_to)
        see_unplayable_failure(comparer, entry);
    else if (fields->type == ENTRY_HOST_CHANGE)
        add_remark(comparer, "the app's memory changed while the driver still used it, and a play "
                             "does not repeat that");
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
