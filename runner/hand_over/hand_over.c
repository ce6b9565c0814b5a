#include "hand_over/hand_over.h"

#include "base/clock.h"
#include "base/interrupt.h"
#include "hand_over/hand_over_steps.h"

#include <ctype.h>
#include <math.h>

enum { SHRINK_SECONDS = 15, CHANCE_SECONDS = 5, COUNT_SECONDS = 60, LEAST_HANG_SECONDS = 10 };
/* Restoring the inputs of each launch makes a repetition slower than the play. */
enum { PLAYS_TO_COUNT = 3 };
/* A fault that came by chance after N calls is missed in 50 N calls about once in 50 times. */
enum {
    CHANCE_ROUNDS = 2000,
    CHANCE_FACTOR = 50,
    LEAST_CHANCE_ROUNDS = 500,
    AFFORDABLE_SECONDS = 20
};

static ValueDifferenceKind least_difference_of(const Conclusion *conclusion)
{
    ValueDifferenceKind worst = SAME_BYTES;
    FOR_EACH (buffer, conclusion->differences)
        worst = buffer->difference.kind > worst ? buffer->difference.kind : worst;
    if (worst != SAME_BYTES)
        return worst;
    return conclusion->kind == FAULT_ROUNDING ? ROUNDING_ONLY : OTHER_VALUES;
}

static const char *device_of(Arena *arena, const ExcerptRun *run)
{
    return run->device && run->platform ? text_format(arena, "%s (%s)", run->device, run->platform)
                                        : "an unknown device";
}

/* Keeps the repetition if the fault shows with it. `*calls` is how many calls that took. */
static Answer try_repetition(HandOver *hand, uint64_t unchecked, unsigned rounds, double seconds,
                             uint64_t *calls)
{
    SCOPED_ARENA(scratch);
    Reproducer repeated = hand->reproducer;
    repeated.unchecked = unchecked;
    repeated.rounds = rounds;
    PlayerOptions options = hand_over_options(hand);
    Showing showing = try_on_suspect(&scratch, hand, &repeated, &options, seconds);
    *calls = showing.run.calls;
    if (showing.shows == UNKNOWN)
        add_outcome(hand->inquiry, "reproducer", "It could not be tried: %s.",
                    showing.run.stop.text);
    else
        hand->suspect_device = device_of(hand->inquiry->arena, &showing.run);
    if (showing.shows != YES)
        return showing.shows;
    hand->reproducer = repeated;
    hand->ending = showing.run.stop.ending;
    hand->status = showing.run.stop.status;
    if (showing.run.rounds.count)
        hand->actual =
            contents_copy(hand->inquiry->arena, &repeated.excerpt, showing.run.rounds.items[0]);
    return YES;
}

typedef struct {
    uint64_t all, of_kernel;
} EarlierLaunches;

static EarlierLaunches count_earlier_launches(const Recording *recording, const Excerpt *excerpt)
{
    SCOPED_ARENA(scratch);
    EarlierLaunches count = {0};
    Cursor *cursor = recording_cursor(&scratch, recording);
    for (const Entry *entry; (entry = cursor_next(cursor)) && entry->number < excerpt->entry;) {
        bool is_launch = entry->fields.type == ENTRY_LAUNCH;
        count.all += is_launch;
        count.of_kernel += is_launch && entry->fields.object == excerpt->call.object;
    }
    return count;
}

static bool shows_after(HandOver *hand, uint64_t earlier)
{
    Arena *arena = hand->inquiry->arena;
    uint64_t calls;
    double seconds = fmax(COUNT_SECONDS, PLAYS_TO_COUNT * hand->inquiry->play_seconds);
    Answer shows = earlier ? try_repetition(hand, earlier, 1, seconds, &calls) : UNKNOWN;
    const char *count = count_text(arena, earlier + 1);
    if (shows == YES) {
        add_outcome(hand->inquiry, "as many launches",
                    "The launch is right by itself, and goes wrong when it is made %s times.",
                    count);
        add_note(hand, true,
                 "The launch goes wrong only after others in the same process, so the reproducer "
                 "makes it %s times.",
                 count);
    } else if (shows == NO) {
        add_outcome(hand->inquiry, "as many launches",
                    calls > earlier ? "Made %s times, the launch is still right the last time."
                                    : "Making the launch %s times would take too long.",
                    count);
    }
    return shows == YES;
}

static bool shows_after_earlier_launches(HandOver *hand)
{
    if (hand->reproducer.excerpt.call.type != ENTRY_LAUNCH)
        return false;
    EarlierLaunches earlier =
        count_earlier_launches(hand->inquiry->recording, &hand->reproducer.excerpt);
    return shows_after(hand, earlier.all) ||
           (earlier.of_kernel != earlier.all && shows_after(hand, earlier.of_kernel));
}

static bool shows_by_chance(HandOver *hand)
{
    Arena *arena = hand->inquiry->arena;
    uint64_t calls;
    double began_at = running_seconds();
    Answer shows = try_repetition(hand, 0, CHANCE_ROUNDS, CHANCE_SECONDS, &calls);
    if (shows == NO)
        add_outcome(hand->inquiry, "many calls", "Made %s times, the call is right each time.",
                    count_text(arena, calls));
    if (shows != YES)
        return false;
    calls += hand->ending != PLAY_OK;
    const Excerpt *excerpt = &hand->reproducer.excerpt;
    bool is_as_in_app = calls > 1 && excerpt->launch &&
                        calls == count_earlier_launches(hand->inquiry->recording, excerpt).all + 1;
    /* A good driver has to make all the rounds, so a slow launch gets no more than it needs. */
    double affordable = AFFORDABLE_SECONDS * (double)calls / (running_seconds() - began_at);
    double needed = (double)(is_as_in_app ? calls : CHANCE_FACTOR * calls);
    hand->reproducer.rounds = (unsigned)fmax(needed, fmin(LEAST_CHANCE_ROUNDS, affordable));
    add_outcome(hand->inquiry, "many calls",
                "Made again and again, the call goes wrong in round %s.", count_text(arena, calls));
    add_note(hand, true, "%s, so the reproducer makes it up to %s times.",
             is_as_in_app ? "The launch goes wrong after as many launches as in the app"
                          : "The call does not always go wrong",
             count_text(arena, hand->reproducer.rounds));
    return true;
}

static void shrink(HandOver *hand)
{
    hand->deadline = running_seconds() + SHRINK_SECONDS;
    find_option_that_matters(hand);
    /* Each smaller case that still hangs would cost a whole time limit. */
    if (!hand->good || hand->reproducer.excerpt.call.type != ENTRY_LAUNCH ||
        hand->ending == PLAY_HUNG)
        return;
    hand->deadline = running_seconds() + SHRINK_SECONDS;
    hand->stall_seconds = fmin(hand->stall_seconds, SHRINK_SECONDS);
    shrink_range(hand);
    shrink_data(hand);
    hand->stall_seconds = hand->inquiry->stall_seconds;
}

/* The rounds would not get as far as a late launch, and its fault is known not to be chance. */
static bool needs_as_many_launches(const Inquiry *inquiry, const Excerpt *excerpt,
                                   const Conclusion *conclusion)
{
    return conclusion->is_unstable && inquiry->fault_recurs && excerpt->launch > CHANCE_ROUNDS;
}

/* Gives true if the reproducer, as this leaves it, has been seen to fail on the suspect. */
static bool make_fault_show(HandOver *hand)
{
    const Conclusion *conclusion = hand->conclusion;
    if (conclusion->blame == BLAME_APP && expose_app_fault(hand))
        return true;
    settle_expected_values(hand);
    if (needs_as_many_launches(hand->inquiry, &hand->reproducer.excerpt, conclusion))
        return shows_after_earlier_launches(hand) || shows_by_chance(hand);
    if (conclusion->is_unstable || conclusion->kind == FAULT_RACE)
        return shows_by_chance(hand) ||
               (conclusion->blame != BLAME_APP && shows_after_earlier_launches(hand));
    uint64_t calls;
    Answer shows = try_repetition(hand, 0, 1, 0, &calls);
    if (shows == YES && conclusion->blame == BLAME_DRIVER)
        shrink(hand);
    if (shows != NO || conclusion->blame == BLAME_APP)
        return shows == YES;
    return shows_after_earlier_launches(hand) || shows_by_chance(hand);
}

/* The rules may have become stricter, and the case smaller, since the good driver last ran it. */
static bool passes_on_good_driver(HandOver *hand)
{
    SCOPED_ARENA(scratch);
    PlayerOptions options = hand_over_options(hand);
    ExcerptRun run = excerpt_run(&scratch, &hand->reproducer.excerpt, hand->good, &options, 2,
                                 hand->inquiry->experiment->temporary);
    bool passes = run.stop.ending == PLAY_OK;
    FOR_EACH (round, run.rounds)
        passes = passes && reproducer_accepts(&hand->reproducer, *round);
    if (passes)
        add_note(hand, false, "%s is %s.", hand->good->name, device_of(&scratch, &run));
    return passes;
}

static void report_failing_reproducer(HandOver *hand)
{
    const char *suspect = hand->inquiry->suspect->name, *outcome;
    Arena *arena = hand->inquiry->arena;
    const PlayerDriver *other = hand->good ? hand->good : hand->inquiry->reference;
    if (hand->good && passes_on_good_driver(hand)) {
        outcome = text_format(arena, "The reproducer's call fails on %s, and passes on %s.",
                              suspect, other->name);
    } else if (other && hand->conclusion->blame == BLAME_DRIVER) {
        outcome = text_format(
            arena, "The reproducer's call fails on %s, but was not seen to pass reliably on %s.",
            suspect, other->name);
        words_add(arena, &hand->conclusion->summary, outcome);
    } else {
        outcome = text_format(arena, "The reproducer's call fails on %s.", suspect);
    }
    add_outcome(hand->inquiry, "reproducer", "%s", outcome);
    add_note(hand, false, "%s", outcome);
}

static void report_passing_reproducer(HandOver *hand)
{
    const char *suspect = hand->inquiry->suspect->name;
    if (!hand->suspect_device) {
        add_note(hand, true, "The reproducer could not be tried on %s.", suspect);
        return;
    }
    add_outcome(hand->inquiry, "reproducer", "Nothing made the call go wrong by itself on %s.",
                suspect);
    if (hand->conclusion->blame == BLAME_APP)
        add_note(hand, true,
                 "The reproducer was not seen to fail on %s. Its README says how to run it under "
                 "Oclgrind, which does not depend on luck.",
                 suspect);
    else
        add_note(
            hand, true,
            "The call did not go wrong by itself on %s, so expect the reproducer to pass there. "
            "Hand over the whole recording instead, which `boinc-replay play` runs.",
            suspect);
}

static HandOver begin_hand_over(Inquiry *inquiry, const Excerpt *excerpt, Conclusion *conclusion)
{
    static const char *const openings[] = {[BLAME_NOBODY] = "Whose fault this is was not decided.",
                                           [BLAME_APP] = "This is a fault of the app.",
                                           [BLAME_DRIVER] =
                                               "This is a fault of the driver or the card."};
    Arena *arena = inquiry->arena;
    HandOver hand = {inquiry,
                     conclusion,
                     .reproducer = reproducer_of(arena, excerpt),
                     .least_difference = least_difference_of(conclusion),
                     .range_part = 1,
                     .stall_seconds = inquiry->stall_seconds};
    if (conclusion->kind != FAULT_ROUNDING)
        add_note(&hand, false, "%s", openings[conclusion->blame]);
    char *summary = words_join(arena, conclusion->summary, " ");
    if (starts_with(summary, "launch ") || starts_with(summary, "the "))
        *summary = (char)toupper(*summary);
    add_note(&hand, false, "%s", summary);
    hand.shows = make_fault_show(&hand);
    return hand;
}

bool recurs_without_other_launches(Inquiry *inquiry, const Excerpt *excerpt, Conclusion *conclusion)
{
    if (!needs_as_many_launches(inquiry, excerpt, conclusion))
        return false;
    HandOver hand = begin_hand_over(inquiry, excerpt, conclusion);
    conclusion->hand_over = ARENA_COPY(inquiry->arena, hand);
    return hand.shows && hand.ending == PLAY_OK;
}

bool hand_over(Inquiry *inquiry, const Excerpt *excerpt, Conclusion *conclusion, const char *folder,
               Error *error)
{
    HandOver hand = conclusion->hand_over ? *conclusion->hand_over
                                          : begin_hand_over(inquiry, excerpt, conclusion);
    hand.conclusion = conclusion; /* It may have been copied since. */
    if (!check_interrupt(error))
        return false;
    fit_rules(&hand.reproducer, hand.actual);
    if (conclusion->kind == FAULT_HANG)
        hand.reproducer.seconds =
            (unsigned)ceil(fmin(fmax(LEAST_HANG_SECONDS, inquiry->stall_seconds), 1e6));
    if (hand.suspect_device)
        add_note(&hand, false, "%s is %s.", inquiry->suspect->name, hand.suspect_device);
    if (hand.shows)
        report_failing_reproducer(&hand);
    else
        report_passing_reproducer(&hand);
    return check_interrupt(error) && reproducer_write(&hand.reproducer, folder, error);
}
