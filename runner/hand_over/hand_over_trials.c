/* Tries a reproducer's call on the drivers. */
#include "base/clock.h"
#include "base/interrupt.h"
#include "hand_over/hand_over_steps.h"

enum { GOOD_ROUNDS = 3, VOTING_ROUNDS = 7 };

typedef struct {
    const Reproducer *reproducer;
    ValueHints *hints;
    ValueDifferenceKind least;
} SoughtDifference;

PlayerOptions hand_over_options(const HandOver *hand)
{
    return (PlayerOptions){.guard_bytes = hand->reproducer.guard_bytes,
                           .guard_fill = hand->reproducer.guard_fill,
                           .stall_seconds = hand->stall_seconds};
}

static bool has_wrong_values(const void *context, Contents contents)
{
    SCOPED_ARENA(scratch);
    const SoughtDifference *sought = context;
    const Reproducer *reproducer = sought->reproducer;
    for (size_t i = 0; i < contents.count; i++) {
        const BufferCheck *check = &reproducer->checks.items[i];
        Bytes expected = reproducer->excerpt.buffers.items[i].expected;
        if (check->is_not_compared)
            continue;
        if (check->unwritten.size
                ? !reproducer_accepts_buffer(reproducer, i, contents.items[i])
                : difference_between(&scratch, expected, contents.items[i], sought->hints[i])
                          .kind >= sought->least)
            return true;
    }
    return false;
}

static Excerpt with_fills(Arena *arena, const Reproducer *reproducer)
{
    Excerpt excerpt = excerpt_copy(arena, &reproducer->excerpt);
    for (size_t i = 0; i < excerpt.buffers.count; i++) {
        const BufferCheck *check = &reproducer->checks.items[i];
        Bytes *before = &excerpt.buffers.items[i].before;
        if (!check->unwritten.size)
            continue;
        unsigned char *filled = arena_copy(arena, before->start, before->size);
        for (size_t at = 0; at < before->size; at++)
            filled[at] = check->unwritten.start[at] ? check->fill : filled[at];
        before->start = filled;
    }
    return excerpt;
}

Showing try_on_suspect(Arena *arena, const HandOver *hand, const Reproducer *reproducer,
                       const PlayerOptions *options, double seconds)
{
    Excerpt excerpt = with_fills(arena, reproducer);
    SoughtDifference sought = {reproducer, .least = hand->least_difference};
    sought.hints = arena_alloc(arena, (excerpt.buffers.count + 1) * sizeof *sought.hints);
    for (size_t i = 0; i < excerpt.buffers.count; i++)
        sought.hints[i] = excerpt_hints(&excerpt, i);
    Repetition repetition = {reproducer->unchecked, reproducer->rounds, seconds, has_wrong_values,
                             &sought};
    ExcerptRun run = excerpt_repeat(arena, &excerpt, hand->inquiry->suspect, options, &repetition,
                                    hand->inquiry->experiment->temporary);
    if (run.stop.ending == PLAY_CANNOT || run.stop.ending == PLAY_INTERRUPTED)
        return (Showing){UNKNOWN, run};
    return (Showing){run.stop.ending != PLAY_OK || run.rounds.count ? YES : NO, run};
}

bool shows_same_fault(const HandOver *hand, const Showing *showing)
{
    return showing->shows == YES && showing->run.stop.ending == hand->ending &&
           showing->run.stop.status == hand->status;
}

Contents contents_copy(Arena *arena, const Excerpt *excerpt, Contents contents)
{
    Contents copy = {0};
    for (size_t i = 0; i < contents.count; i++) {
        Bytes content = contents.items[i];
        if (content.start != excerpt->buffers.items[i].before.start)
            content.start = arena_copy(arena, content.start, content.size);
        *LIST_ADD(arena, &copy) = content;
    }
    return copy;
}

void set_expected(Excerpt *excerpt, Contents contents)
{
    for (size_t i = 0; i < contents.count; i++)
        excerpt->buffers.items[i].expected = contents.items[i];
}

static bool lacks_expected(const Excerpt *excerpt)
{
    return excerpt->buffers.count && !excerpt->buffers.items[0].expected.size;
}

static void expect_contents(HandOver *hand, Contents contents)
{
    Excerpt *excerpt = &hand->reproducer.excerpt;
    set_expected(excerpt, contents_copy(hand->inquiry->arena, excerpt, contents));
    FOR_EACH (check, hand->reproducer.checks)
        check->is_not_compared = false;
}

/* Only atomics let a correct kernel give several answers. */
static void drop_unsteady_buffers(HandOver *hand, const ExcerptRun *run)
{
    Reproducer *reproducer = &hand->reproducer;
    for (size_t i = 0; i < reproducer->checks.count; i++) {
        BufferCheck *check = &reproducer->checks.items[i];
        FOR_EACH (round, run->rounds)
            if (check->rule.any_order && !reproducer_accepts_buffer(reproducer, i, round->items[i]))
                check->is_not_compared = true;
    }
}

static bool is_good_driver(HandOver *hand, const PlayerDriver *driver)
{
    SCOPED_ARENA(scratch);
    Reproducer *reproducer = &hand->reproducer;
    PlayerOptions options = hand_over_options(hand);
    ExcerptRun run = excerpt_run(&scratch, &reproducer->excerpt, driver, &options, GOOD_ROUNDS,
                                 hand->inquiry->experiment->temporary);
    if (run.stop.ending != PLAY_OK)
        return false;
    if (lacks_expected(&reproducer->excerpt))
        expect_contents(hand, run.rounds.items[0]);
    if (driver == hand->inquiry->reference && hand->conclusion->blame == BLAME_DRIVER)
        drop_unsteady_buffers(hand, &run);
    FOR_EACH (round, run.rounds)
        if (!reproducer_accepts(reproducer, *round))
            return false;
    return true;
}

/* Any one play of an unstable card may have been the wrong one. */
static void expect_most_common_answer(HandOver *hand)
{
    SCOPED_ARENA(scratch);
    Reproducer vote = reproducer_of(&scratch, &hand->reproducer.excerpt);
    PlayerOptions options = hand_over_options(hand);
    ExcerptRun run = excerpt_run(&scratch, &vote.excerpt, hand->inquiry->suspect, &options,
                                 VOTING_ROUNDS, hand->inquiry->experiment->temporary);
    size_t most_votes = 1;
    FOR_EACH (check, vote.checks)
        check->is_not_compared = false;
    FOR_EACH (candidate, run.rounds) {
        size_t votes = 0;
        set_expected(&vote.excerpt, *candidate);
        FOR_EACH (round, run.rounds)
            votes += reproducer_accepts(&vote, *round);
        if (votes > most_votes)
            expect_contents(hand, *candidate);
        most_votes = votes > most_votes ? votes : most_votes;
    }
}

void settle_expected_values(HandOver *hand)
{
    const Inquiry *inquiry = hand->inquiry;
    if (inquiry->reference) {
        hand->good = is_good_driver(hand, inquiry->reference) ? inquiry->reference : NULL;
        return;
    }
    if (hand->conclusion->is_unstable)
        expect_most_common_answer(hand);
    FOR_EACH (other, inquiry->others)
        if (!hand->good && is_good_driver(hand, other))
            hand->good = other;
}

void fit_rules(Reproducer *reproducer, Contents actual)
{
    for (Allowance allowance = ALLOW_LOOSE_MATH; allowance <= ALLOW_NOTHING; allowance++) {
        reproducer_allow(reproducer, allowance);
        if (!actual.count || !reproducer_accepts(reproducer, actual))
            return;
    }
}

bool has_time_to_shrink(const HandOver *hand)
{
    return running_seconds() < hand->deadline && check_interrupt(IGNORED_ERROR);
}

void add_note(HandOver *hand, bool is_in_summary, const char *format, ...)
{
    Arena *arena = hand->inquiry->arena;
    va_list arguments;
    va_start(arguments, format);
    const char *note = text_vformat(arena, format, arguments);
    va_end(arguments);
    words_add(arena, &hand->reproducer.notes, note);
    if (!is_in_summary)
        return;
    /* Without blame, the last line has to stay the one that says what would decide. */
    Words *summary = &hand->conclusion->summary;
    words_add(arena, summary, note);
    if (hand->conclusion->blame == BLAME_NOBODY && summary->count > 2) {
        summary->items[summary->count - 1] = summary->items[summary->count - 2];
        summary->items[summary->count - 2] = note;
    }
}
