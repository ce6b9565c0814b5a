/* Looks for a CUDA launch or transfer that gives other values from the same inputs. */
#include "explain/cuda_search.h"

#include "base/clock.h"
#include "explain/cuda_lockstep.h"
#include "explain/kernel_history.h"
#include "inquiry/cuda_drivers.h"

#include <math.h>

enum { PASSES_FOR_FLIPS = 4, MORE_CHANCES = 1 };

typedef struct {
    Inquiry *inquiry;
    const FreePlay *play;
    Index histories;
    LastLaunches last_launches;
    double deadline;
    uint64_t launches, reordered, rounded, harmless, unexamined, chances;
    const char *stop;
    Conclusion rounding;
    /* These are the first faults that were followed in vain, by their blame. */
    Lead unreached[BLAME_DRIVER + 1];
    /* These are the first that may or may not reach the app, and the first that came by chance. */
    Lead unsure, chance, of_reference;
} Search;

static bool is_guarded(const Search *search)
{
    return search->play->sides[TESTED].options.guard_bytes;
}

static void note_rounding(Search *search, CudaLockstep *lockstep, const Snapshot *snapshot)
{
    Arena *arena = search->inquiry->arena;
    Conclusion *rounding = &search->rounding;
    if (search->rounded++)
        return;
    *rounding = conclusion_at(arena, &lockstep->walk, FAULT_ROUNDING);
    describe_differences(arena, snapshot, snapshot->expected, lockstep->changes[TESTED],
                         &rounding->differences);
    words_format(arena, &rounding->summary,
                 "%s and %s round differently, which both may. It enters at %s, where %s.",
                 lockstep->sides[TESTED].name, lockstep->sides[TRUSTED].name,
                 walk_call_text(arena, &lockstep->walk),
                 value_difference_text(arena, &rounding->differences.items->difference));
}

static void keep_first(Lead *first, CudaLockstep *lockstep, const ExaminedLaunch *launch,
                       Conclusion conclusion)
{
    if (!is_lead(first))
        *first = lead_of_launch(cuda_lockstep_keep(lockstep, launch), conclusion);
}

/* Once a fault is known to matter, the first launch that has it is named. */
static void prefer_earlier(const Search *search, Lead *lead)
{
    const Conclusion *late = &lead->conclusion;
    const Lead *candidates[] = {&search->unreached[late->blame], &search->unsure};
    FOR_EACH_ROW (candidate, candidates) {
        const Conclusion *early = &(*candidate)->conclusion;
        if (!late->blame || early->blame != late->blame || early->kind != late->kind ||
            (late->blame == BLAME_APP && !text_equal(early->kernel, late->kernel)) ||
            (*candidate)->entry >= lead->entry)
            continue;
        Arena *arena = search->inquiry->arena;
        const char *shown = count_text(arena, late->launch);
        *lead = **candidate;
        words_format(arena, &lead->conclusion.summary,
                     "The same fault in launch %s changes what the app reads back.", shown);
    }
}

static void follow(Search *search, CudaLockstep *lockstep, const ExaminedLaunch *launch,
                   Conclusion conclusion, Lead *lead)
{
    static const char *const outcomes[] = {
        [UNKNOWN] = "cannot be followed, since the plays after it differ or stop by themselves",
        [NO] = "never reaches what the app reads back, so the search goes on",
        [YES] = "changes what the app reads back, or stops the play"};
    SCOPED_ARENA(scratch);
    Answer reaches = cuda_difference_reaches_app(lockstep, launch->snapshot.before);
    add_outcome(search->inquiry, "following the difference", "The difference in %s %s.",
                walk_call_text(&scratch, &lockstep->walk), outcomes[reaches]);
    bool counts = reaches == YES || (reaches == UNKNOWN && conclusion.blame == BLAME_DRIVER);
    Lead *place = reaches == NO                      ? &search->unreached[conclusion.blame]
                  : conclusion.reference_looks_wrong ? &search->of_reference
                  : counts                           ? lead
                                                     : &search->unsure;
    keep_first(place, lockstep, launch, conclusion);
    if (is_lead(lead))
        prefer_earlier(search, lead);
}

static void examine(Search *search, CudaLockstep *lockstep, KernelHistory *history,
                    ExaminedLaunch *launch, Lead *lead)
{
    Inquiry *inquiry = search->inquiry;
    cuda_lockstep_make_room(lockstep);
    Conclusion conclusion =
        is_guarded(search) ? examine_guard_fills(inquiry, launch)
                           : examine_cuda_difference(inquiry, launch, lockstep->changes[TESTED]);
    if (conclusion.is_harmless) {
        search->harmless++;
        history->has_noisy_atomics |= launch->basis == HARMLESS_ATOMICS;
        if (!is_guarded(search))
            words_add_once(inquiry->arena, &inquiry->limits,
                           text_format(inquiry->arena,
                                       "Kernel %s differs in a way that %s may explain, so a fault "
                                       "in it would be missed.",
                                       conclusion.kernel,
                                       launch->basis == HARMLESS_ATOMICS
                                           ? "the order of its atomics"
                                           : "the other build's rounding"));
    } else if (conclusion.is_unstable ||
               (conclusion.blame == BLAME_APP && launch->writes_outside)) {
        keep_first(lead, lockstep, launch, conclusion);
    } else if (launch->basis == UNSURE_CHANCE) {
        /* More such faults may prove the card unstable, so its kernel is examined again. */
        history->examined -= history->examined && ++search->chances <= MORE_CHANCES;
        keep_first(&search->chance, lockstep, launch, conclusion);
    } else {
        follow(search, lockstep, launch, conclusion, lead);
    }
}

static void look_into(Search *search, CudaLockstep *lockstep, Lead *lead)
{
    Inquiry *inquiry = search->inquiry;
    Arena *arena = &lockstep->step_arena;
    ExaminedLaunch launch = {.snapshot = cuda_lockstep_snapshot(lockstep)};
    const Snapshot *snapshot = &launch.snapshot;
    KernelHistory *history = history_of(inquiry->arena, &search->histories, &lockstep->walk);
    KernelCode code = kernel_code(inquiry, &snapshot->kernel);
    BufferDifferences differences;
    ValueDifferenceKind kind = describe_differences(arena, snapshot, snapshot->expected,
                                                    lockstep->changes[TESTED], &differences);
    bool may_round = code.uses_atomics || history->has_noisy_atomics ||
                     (!is_guarded(search) && !sides_run_same_code(inquiry, code));
    if (kind < ROUNDING_ONLY) {
        search->reordered++;
    } else if (kind == ROUNDING_ONLY && may_round) {
        note_rounding(search, lockstep, snapshot);
    } else if (is_worth_examining(history, &differences.items->difference) ||
               (!history->has_noisy_atomics &&
                is_last_before_read(&search->last_launches, &lockstep->walk))) {
        add_outcome(inquiry, "same inputs", "In %s, %s.", walk_call_text(arena, &lockstep->walk),
                    value_difference_text(arena, &differences.items->difference));
        examine(search, lockstep, history, &launch, lead);
    } else {
        search->unexamined++;
    }
}

/* CUDA defines what a transfer gives, so this needs no witness. */
static void conclude_wrong_transfer(Search *search, WrongTransfer wrong, Lead *lead)
{
    Inquiry *inquiry = search->inquiry;
    Arena *arena = inquiry->arena;
    bool is_suspect = wrong.side == TESTED || !independent_witness(inquiry);
    const char *call = entry_text(arena, inquiry->recording, wrong.entry);
    Conclusion conclusion = {is_suspect ? BLAME_DRIVER : BLAME_NOBODY, FAULT_WRONG_VALUE,
                             .reference_looks_wrong = !is_suspect};
    words_format(arena, &conclusion.summary, "%s gives other bytes on %s than CUDA defines for it.",
                 call, (is_suspect ? inquiry->suspect : inquiry->reference)->name);
    words_add(arena, &conclusion.summary,
              is_suspect ? "No kernel ran meanwhile, and the same call is right in the other play."
                         : what_would_rule(UNSURE_REFERENCE));
    add_outcome(inquiry, "same inputs", "The plays differ in %s.", call);
    Lead *place = is_suspect ? lead : &search->of_reference;
    if (!is_lead(place))
        *place = (Lead){.conclusion = conclusion};
}

/* To compare every launch of a long task takes hours, so a search that has an answer, or has only
 * other builds' rounding to expect, ends in time. */
static double deadline_of(const Search *search)
{
    const Inquiry *inquiry = search->inquiry;
    bool expects_little = (is_guarded(search) || !independent_witness(inquiry)) &&
                          inquiry->play_is_as_recorded && search->rounded + search->harmless;
    return is_lead(&search->unsure) || is_lead(&search->chance) || expects_little ? search->deadline
                                                                                  : INFINITY;
}

static bool run_pass(Search *search, EntryNumber after, Lead *lead, Error *error)
{
    SCOPED_CUDA_LOCKSTEP(lockstep);
    Inquiry *inquiry = search->inquiry;
    cuda_lockstep_begin(&lockstep, inquiry, search->play, after);
    lockstep.deadline = deadline_of(search);
    while (!is_lead(lead) && cuda_lockstep_next(&lockstep)) {
        if (lockstep.wrong_transfer.entry)
            conclude_wrong_transfer(search, lockstep.wrong_transfer, lead);
        else
            look_into(search, &lockstep, lead);
        lockstep.deadline = deadline_of(search);
    }
    search->launches += lockstep.launches;
    search->stop = cuda_lockstep_stop(&lockstep);
    if (lockstep.stray_changes && !search->stop)
        search->stop = "a buffer changed in one of two plays while no command used it.";
    return cuda_lockstep_check(&lockstep, error);
}

static void choose_among_unproven(Search *search, Lead *lead)
{
    Arena *arena = search->inquiry->arena;
    Conclusion *conclusion = &lead->conclusion;
    if (is_lead(&search->unreached[BLAME_DRIVER])) {
        *lead = search->unreached[BLAME_DRIVER];
        words_add(arena, &conclusion->summary,
                  "This wrong value itself does not reach what the app reads back.");
        return;
    }
    *lead = is_lead(&search->chance) ? search->chance : search->unsure;
    if (conclusion->blame != BLAME_APP)
        return;
    conclusion->blame = BLAME_NOBODY;
    words_add(arena, &conclusion->summary,
              "That was not shown to change what the app reads back, which varies for other "
              "reasons too. Mending it and explaining again would decide.");
}

static void report_counts(const Search *search)
{
    SCOPED_ARENA(arena);
    const struct {
        uint64_t count;
        const char *text;
    } kinds[] = {{search->reordered, "differed only in the order of a list"},
                 {search->rounded, "differed only by rounding"},
                 {search->unexamined, "differed like earlier ones, with no new examination"}};
    Words sentences = {0};
    words_format(&arena, &sentences, "%s %s compared from the same inputs.",
                 count_text(&arena, search->launches),
                 search->launches == 1 ? "launch was" : "launches were");
    FOR_EACH_ROW (kind, kinds)
        if (kind->count)
            words_format(&arena, &sentences, "%s %s.", count_text(&arena, kind->count), kind->text);
    add_outcome(search->inquiry, "launch by launch", "%s", words_join(&arena, sentences, " "));
}

static Passed passed_by(Search *search)
{
    Inquiry *inquiry = search->inquiry;
    Arena *arena = inquiry->arena;
    Passed passed = {.harmless = search->reordered + search->rounded + search->harmless,
                     .unexamined = search->unexamined,
                     .is_on_one_card = !independent_witness(inquiry),
                     .stop = search->stop,
                     .rounding = search->rounding,
                     .of_reference = search->of_reference};
    FOR_EACH_ROW (lead, search->unreached)
        passed.unreached = is_lead(lead) ? lead->conclusion.summary.items[0] : passed.unreached;
    if (search->rounded > 1)
        words_format(arena, &passed.rounding.summary, "%s launches differ in this way.",
                     count_text(arena, search->rounded));
    report_counts(search);
    return passed;
}

bool search_cuda_differences(Inquiry *inquiry, const FreePlay *play, Lead *lead, Passed *passed,
                             Error *error)
{
    Search search = {inquiry, play, .last_launches = last_launches_before_read(inquiry, play),
                     .deadline = end_of_patience(inquiry)};
    /* Some kernels race on purpose in each launch, with no effect on what the app reads back. */
    if (!search.last_launches.read && play->compared && !play->stops[TESTED].ending) {
        *passed =
            (Passed){.harmless = play->differing, .is_on_one_card = !independent_witness(inquiry)};
        return true;
    }
    if (!run_pass(&search, play->same_until, lead, error))
        return false;
    for (int pass = 1; pass < PASSES_FOR_FLIPS && !is_lead(lead) && is_lead(&search.chance) &&
                       inquiry->cuda.flips.count && running_seconds() < search.deadline;
         pass++)
        if (!run_pass(&search, 0, lead, error))
            return false;
    if (!is_lead(lead))
        choose_among_unproven(&search, lead);
    *passed = passed_by(&search);
    return true;
}
