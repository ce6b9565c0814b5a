#include "explain/search.h"

#include "examine/examine.h"
#include "explain/kernel_history.h"
#include "explain/step_difference.h"

#include <math.h>

typedef struct {
    Inquiry *inquiry;
    const FreePlay *play;
    KernelHints hints;
    Index histories;
    uint64_t commands, reordered, rounded, amplified, harmless, unexamined;
    const char *stop;
    Conclusion rounding; /* This is about the first launch that rounds differently. */
    double most_relative;
    /* These are the first faults that were followed in vain, by their blame. */
    Lead unreached[BLAME_DRIVER + 1];
    Lead of_reference;
    bool left_undecided; /* A kernel with a difference of unknown cause was examined no more. */
    /* The lockstep must begin again after this entry, or it is 0. */
    EntryNumber go_on_after;
} Search;

static void note_rounding(Search *search, Lockstep *lockstep, const StepDifference *step)
{
    Arena *arena = search->inquiry->arena;
    search->rounded++;
    search->amplified += step->kind > ROUNDING_ONLY;
    FOR_EACH (buffer, step->buffers)
        search->most_relative = fmax(search->most_relative, buffer->difference.most_relative);
    if (search->rounding.kind)
        return;
    StepDifference kept = step_difference(arena, lockstep, &search->hints);
    search->rounding = conclusion_at(arena, &lockstep->walk, FAULT_ROUNDING);
    search->rounding.differences = kept.buffers;
    words_format(arena, &search->rounding.summary,
                 "%s and %s round differently, which both may. It enters at %s, where %s.",
                 lockstep->sides[TESTED].name, lockstep->sides[TRUSTED].name,
                 walk_call_text(arena, &lockstep->walk), value_difference_text(arena, kept.worst));
}

static bool follow_to_app(Search *search, Lockstep *lockstep, const char *call, Lead *lead,
                          Error *error)
{
    Inquiry *inquiry = search->inquiry;
    EntryNumber entry = lockstep->walk.entry->number;
    KernelHistory *history = history_of(inquiry->arena, &search->histories, &lockstep->walk);
    bool reaches = lockstep_reaches_app(lockstep, search->play->read_backs[TRUSTED],
                                        recording_uses_atomics(inquiry));
    if (!lockstep_check(lockstep, error))
        return false;
    add_outcome(inquiry, "following the difference", "The difference in %s %s.", call,
                reaches ? "changes what the app reads back"
                        : "never reaches what the app reads back, so the search goes on");
    if (!reaches) {
        Lead *first = &search->unreached[lead->conclusion.blame];
        history->is_undecided |= !lead->conclusion.blame;
        if (!is_lead(first))
            *first = *lead;
        *lead = (Lead){0};
        search->go_on_after = entry;
    } else if (lead->conclusion.reference_looks_wrong && !search->play->stops[TESTED].ending) {
        /* That explains nothing on the suspect. A stop is a quicker way to what does. */
        search->of_reference = *lead;
        *lead = (Lead){0};
        search->go_on_after = entry;
    }
    return true;
}

/* A launch's values are seen only through transfers, so it cannot be told from a fault of those. */
static Conclusion conclude_wrong_transfers(Inquiry *inquiry, const Lockstep *lockstep)
{
    Arena *arena = inquiry->arena;
    Conclusion conclusion = {.blame = BLAME_DRIVER, .kind = FAULT_WRONG_VALUE};
    words_format(arena, &conclusion.summary,
                 "a buffer on %s reads back other bytes than were just written to it, with no "
                 "launch between.",
                 lockstep->sides[TESTED].name);
    words_format(arena, &conclusion.summary, "That first shows in the buffers of %s.",
                 walk_call_text(arena, &lockstep->walk));
    add_outcome(inquiry, "writing and reading", "The bytes came back changed each time.");
    return conclusion;
}

static void examine_call(Search *search, Lockstep *lockstep, Contents actual, Lead *lead)
{
    Inquiry *inquiry = search->inquiry;
    const Entry *entry = lockstep->walk.entry;
    PlayStop stop = stop_of_failed_call(inquiry->arena, entry);
    lead->conclusion = entry->status ? examine_failure(inquiry, &lead->excerpt, &stop)
                                     : examine_difference(inquiry, &lead->excerpt, actual);
    if (lead->conclusion.blame == BLAME_DRIVER && lead->conclusion.launch &&
        lockstep_transfers_go_wrong(lockstep))
        lead->conclusion = conclude_wrong_transfers(inquiry, lockstep);
}

/* The two sides differ only in their fills, which lie in new buffers and around all buffers. */
static void blame_fills(Search *search, Lockstep *lockstep, Lead *lead)
{
    Arena *arena = search->inquiry->arena;
    Conclusion *conclusion = &lead->conclusion;
    if (!walk_kernel(&lockstep->walk))
        return;
    *conclusion = conclusion_at(arena, &lockstep->walk, FAULT_UNINITIALISED_READ);
    conclusion->blame = BLAME_APP;
    conclusion->differences = step_difference(arena, lockstep, &search->hints).buffers;
    words_format(arena, &conclusion->summary,
                 "%s reads memory of a buffer that nothing has written.",
                 walk_call_text(arena, &lockstep->walk));
    words_format(arena, &conclusion->summary,
                 "Its %s changes with what new buffers hold, which each driver is free to choose.",
                 conclusion->differences.items->buffer);
}

static bool look_into(Search *search, Lockstep *lockstep, Lead *lead, Error *error)
{
    SCOPED_ARENA(scratch);
    Inquiry *inquiry = search->inquiry;
    StepDifference step = step_difference(&scratch, lockstep, &search->hints);
    search->reordered += step.kind == SAME_IN_OTHER_ORDER;
    if (step.kind == ROUNDING_ONLY && !lockstep->sides[TESTED].options.fills)
        note_rounding(search, lockstep, &step);
    else if (step.kind >= ROUNDING_ONLY) {
        KernelHistory *history = history_of(inquiry->arena, &search->histories, &lockstep->walk);
        if (!is_worth_examining(history, step.worst)) {
            search->unexamined++;
            search->left_undecided |= history->is_undecided;
            return true;
        }
        const char *call = walk_call_text(&scratch, &lockstep->walk);
        add_outcome(inquiry, "same inputs", "In %s, %s.", call,
                    value_difference_text(&scratch, step.worst));
        Contents actual;
        if (!lockstep_excerpt(inquiry->arena, lockstep, &lead->excerpt, &actual, error))
            return false;
        lead->has_excerpt = true;
        if (lockstep->sides[TESTED].options.fills)
            blame_fills(search, lockstep, lead);
        else
            examine_call(search, lockstep, actual, lead);
        bool is_known = lead->conclusion.reference_looks_wrong && is_lead(&search->of_reference);
        if (is_lead(lead) && !lead->conclusion.is_harmless && !is_known)
            return follow_to_app(search, lockstep, call, lead, error);
        if (lead->conclusion.kind == FAULT_ROUNDING)
            note_rounding(search, lockstep, &step);
        else
            search->harmless += lead->conclusion.is_harmless;
        *lead = (Lead){0};
    }
    return true;
}

/* The API defines what a read gives, so this needs no witness. */
static Conclusion conclude_wrong_read(Inquiry *inquiry, const Lockstep *lockstep)
{
    Arena *arena = inquiry->arena;
    Conclusion conclusion = {.blame = BLAME_DRIVER, .kind = FAULT_WRONG_VALUE};
    words_format(arena, &conclusion.summary, "%s gives other bytes on %s than its buffer holds.",
                 walk_call_text(arena, &lockstep->walk), lockstep->sides[TESTED].name);
    words_format(arena, &conclusion.summary,
                 "Before and after it, the buffer is the same as with %s, where the read is right.",
                 lockstep->sides[TRUSTED].name);
    add_outcome(inquiry, "same inputs", "The first difference is in %s.",
                walk_call_text(arena, &lockstep->walk));
    return conclusion;
}

/* The free play got further, so this is a failure of its own, and the rest was never compared. */
static void note_stop(Search *search, const Lockstep *lockstep)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        if (lockstep->players[side].stop.ending)
            search->stop =
                text_format(search->inquiry->arena,
                            "the play with %s stopped while commands were compared one by one: %s.",
                            lockstep->sides[side].name, lockstep->players[side].stop.text);
}

static bool run_search(Search *search, Lead *lead, Error *error)
{
    EntryNumber after = search->play->same_until;
    do {
        SCOPED_LOCKSTEP(lockstep);
        search->go_on_after = 0;
        lockstep_begin(&lockstep, search->inquiry, search->play, after);
        while (!is_lead(lead) && !search->go_on_after && lockstep_next_difference(&lockstep))
            if (lockstep.read_is_wrong)
                lead->conclusion = conclude_wrong_read(search->inquiry, &lockstep);
            else if (!look_into(search, &lockstep, lead, error))
                return false;
        search->commands += lockstep.commands;
        if (lockstep.stray_changes)
            add_outcome(search->inquiry, "stray writes",
                        "A buffer changed on one side between the commands that use it.");
        if (!lockstep_check(&lockstep, error))
            return false;
        after = search->go_on_after;
        if (!after && !is_lead(lead))
            note_stop(search, &lockstep);
    } while (after);
    return true;
}

static void report_search(const Search *search)
{
    SCOPED_ARENA(scratch);
    const char *unexamined =
        search->unexamined
            ? text_format(&scratch,
                          " %s more differed as earlier launches of their kernels harmlessly had, "
                          "and were not examined.",
                          count_text(&scratch, search->unexamined))
            : "";
    add_outcome(search->inquiry, "launch by launch",
                "Of %s command%s compared from the same inputs, %s differed only in the order of a "
                "list, and %s only by rounding.%s",
                count_text(&scratch, search->commands), plural(search->commands),
                count_text(&scratch, search->reordered), count_text(&scratch, search->rounded),
                unexamined);
}

static void reconsider_unreached(Search *search, Lead *lead)
{
    Arena *arena = search->inquiry->arena;
    Lead *of_driver = &search->unreached[BLAME_DRIVER];
    bool is_unexplained = !is_lead(lead) && search->play->differing;
    /* Once a driver's fault is known to matter, the first launch that has one is named. */
    if (is_lead(of_driver) &&
        (lead->conclusion.blame == BLAME_DRIVER || (is_unexplained && search->unexamined))) {
        words_add(arena, &of_driver->conclusion.summary,
                  "This wrong value does not reach the app, but later ones differ too, and so does "
                  "what the app reads back.");
        *lead = *of_driver;
    } else if (is_lead(of_driver) && !is_lead(lead) && recording_ends_early(search->inquiry)) {
        words_add(arena, &of_driver->conclusion.summary,
                  "The recording ends before the app reads back anything that this changes.");
        *lead = *of_driver;
    } else if (is_unexplained && search->left_undecided) {
        *lead = search->unreached[BLAME_NOBODY];
    } else if (is_unexplained && !search->rounded && !search->reordered &&
               !is_lead(&search->of_reference)) {
        /* Undefined values change from play to play, so one try may not reach the app. If nothing
         * else differs, they are what made the two plays read back different values. */
        *lead =
            search->unreached[is_lead(&search->unreached[BLAME_APP]) ? BLAME_APP : BLAME_NOBODY];
    }
}

static const char *worst_unreached(const Search *search)
{
    const char *worst = NULL;
    FOR_EACH_ROW (lead, search->unreached)
        worst = is_lead(lead) ? lead->conclusion.summary.items[0] : worst;
    return worst;
}

bool search_differences(Inquiry *inquiry, const FreePlay *play, Lead *lead, Passed *passed,
                        Error *error)
{
    Search search = {.inquiry = inquiry, .play = play};
    if (!run_search(&search, lead, error))
        return false;
    if (!play->sides[TESTED].options.fills) {
        report_search(&search);
        reconsider_unreached(&search, lead);
    }
    *passed = (Passed){.harmless = search.reordered + search.rounded + search.harmless,
                       .unexamined = search.unexamined,
                       .unreached = worst_unreached(&search),
                       .stop = search.stop,
                       .rounding = search.rounding,
                       .of_reference = search.of_reference};
    if (search.amplified)
        words_format(inquiry->arena, &passed->rounding.summary,
                     "A kernel amplifies that far beyond the last digits, as it does any small "
                     "change of its inputs. A real fault in such a launch would look the same.");
    else if (search.rounded > 1)
        words_format(inquiry->arena, &passed->rounding.summary,
                     "%s launches differ in this way. The largest error in one of them is %.2g of "
                     "the values around it.",
                     count_text(inquiry->arena, search.rounded), search.most_relative);
    return true;
}
