#include "inquiry/survey.h"

#include "inquiry/cuda_code.h"
#include "recording/walk.h"

/* Some apps make a new kernel for each launch, so the source is read once for each name. */
static bool find_atomics_in_sources(Inquiry *inquiry)
{
    SCOPED_ARENA(arena);
    const Recording *recording = inquiry->recording;
    Index seen = {0};
    Walk walk = walk_begin(&arena, recording);
    for (const Entry *entry; (entry = walk_next(&walk));) {
        const ProgramState *program = entry->fields.type == ENTRY_KERNEL
                                          ? state_program(walk.state, entry->fields.parent)
                                          : NULL;
        if (!program)
            continue;
        SCOPED_ARENA(scratch);
        const char *key =
            text_format(&scratch, "%u %s %s", program->id, entry->text, program->options);
        if (index_find(&seen, key))
            continue;
        index_add(&arena, &seen, text_copy(&arena, key), recording);
        if (hints_of_source(program_all_source(&scratch, program), program->options, entry->text)
                .uses_atomics)
            return true;
    }
    return false;
}

static bool find_atomics_in_modules(Inquiry *inquiry)
{
    return code_of_launches(inquiry).may_use_atomics;
}

bool recording_uses_atomics(Inquiry *inquiry)
{
    static bool (*const find_atomics[RECORDED_API_COUNT])(Inquiry *) = {
        [RECORDED_OPENCL] = find_atomics_in_sources, [RECORDED_CUDA] = find_atomics_in_modules};
    Survey *survey = &inquiry->survey;
    if (!survey->knows_atomics)
        survey->uses_atomics = find_atomics[inquiry->api](inquiry);
    survey->knows_atomics = true;
    return survey->uses_atomics;
}

/* An app that tries again does so with a call of the same type, for the same kernel or argument. */
static const char *purpose_of(Arena *arena, const Walk *walk)
{
    const Entry *entry = walk->entry;
    const char *kernel = walk_kernel(walk);
    return text_format(arena, "%d %u %s", entry->fields.type, entry->fields.index,
                       kernel                               ? kernel
                       : entry->fields.type == ENTRY_KERNEL ? entry->text
                                                            : "");
}

static FailedCall find_lasting_failure(const Recording *recording)
{
    SCOPED_ARENA(arena);
    Index by_purpose = {0};
    LIST(EntryNumber *) firsts = {0};
    EntryNumber last_launch = 0;
    Walk walk = walk_begin(&arena, recording);
    for (const Entry *entry; (entry = walk_next(&walk));) {
        EntryType type = entry->fields.type;
        last_launch = type == ENTRY_LAUNCH && !entry->status ? entry->number : last_launch;
        /* Real apps unmap and release too often, without harm. */
        if ((!entry->status && !firsts.count) || type == ENTRY_FAILED || type == ENTRY_UNMAP ||
            type == ENTRY_RELEASE)
            continue;
        SCOPED_ARENA(scratch);
        const char *purpose = purpose_of(&scratch, &walk);
        EntryNumber *first = (EntryNumber *)index_find(&by_purpose, purpose);
        if (!first && entry->status) {
            *LIST_ADD(&arena, &firsts) = first = arena_alloc(&arena, sizeof *first);
            index_add(&arena, &by_purpose, text_copy(&arena, purpose), first);
        }
        if (first)
            *first = !entry->status ? 0 : *first ? *first : entry->number;
    }
    EntryNumber earliest = 0;
    FOR_EACH (first, firsts)
        if (**first && (!earliest || **first < earliest))
            earliest = **first;
    return (FailedCall){.entry = earliest, .was_ignored = earliest < last_launch};
}

FailedCall first_lasting_failure(Inquiry *inquiry)
{
    Survey *survey = &inquiry->survey;
    if (!survey->knows_failure)
        survey->lasting_failure = find_lasting_failure(inquiry->recording);
    survey->knows_failure = true;
    return survey->lasting_failure;
}

bool recording_ends_early(const Inquiry *inquiry)
{
    const RecordingFacts *facts = recording_facts(inquiry->recording);
    return facts->reached_limit || facts->is_cut_short ||
           text_equal(facts->cause, cause_word(CAUSE_STOPPED_EARLY));
}
