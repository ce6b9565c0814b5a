/* Decides whether a smaller case may take the reproducer's place. A kernel that is given another
 * range or other data may do what the app never lets it do, and a reproducer with undefined
 * behaviour would blame the driver for nothing. */
#include "base/path.h"
#include "examine/oclgrind_log.h"
#include "examine/variants.h"
#include "hand_over/hand_over_steps.h"

#include <string.h>

enum { GUARD_BYTES = 1 << 16, SIMULATED_SECONDS = 4 };
enum { MOST_SIMULATED_BYTES = 16 << 20, MOST_SIMULATED_ITEMS = 1 << 14 };

/* Gives true if each byte that `one` changes is what `other` leaves there. */
static bool outputs_are_among(const Excerpt *one, const Excerpt *other)
{
    for (size_t i = 0; i < one->buffers.count; i++) {
        const ExcerptBuffer *own = &one->buffers.items[i], *its = &other->buffers.items[i];
        for (size_t at = 0; at < own->before.size; at++)
            if (own->expected.start[at] != own->before.start[at] &&
                (at >= its->expected.size || own->expected.start[at] != its->expected.start[at]))
                return false;
    }
    return true;
}

static bool can_see_range(const Excerpt *excerpt)
{
    SCOPED_ARENA(scratch);
    const char *source = program_all_source(&scratch, excerpt->program);
    return !*source || strstr(source, "get_global_size") || strstr(source, "get_num_groups");
}

static bool can_be_simulated(const Excerpt *excerpt)
{
    size_t bytes = 0;
    FOR_EACH (buffer, excerpt->buffers)
        bytes += buffer->before.size;
    return bytes <= MOST_SIMULATED_BYTES &&
           work_item_count(&excerpt->call.range) <= MOST_SIMULATED_ITEMS;
}

/* Here any report counts, since the worst that a false alarm does is to keep the case larger. */
static bool is_clean_under_oclgrind(const HandOver *hand, const Reproducer *smaller)
{
    SCOPED_ARENA(scratch);
    const char *path = path_of_command(&scratch, "oclgrind");
    if (!path || !can_be_simulated(&smaller->excerpt))
        return false;
    PlayerDriver driver = {
        .name = "Oclgrind",
        .launcher = WORDS(&scratch, path, "--max-errors", "10", "--data-races", "--uninitialized")};
    PlayerOptions options = {.stall_seconds = SIMULATED_SECONDS,
                             .more_build_options = "-cl-opt-disable"};
    ExcerptRun run = excerpt_run(&scratch, &smaller->excerpt, &driver, &options, 1,
                                 hand->inquiry->experiment->temporary);
    OclgrindLog log = oclgrind_log_read(&scratch, run.output);
    return run.rounds.count && !log.reports.count && !log.fatal_error &&
           reproducer_accepts(smaller, run.rounds.items[0]);
}

/* Oclgrind does not report all undefined behaviour, such as a division by zero. So wrong values
 * count only if the work-items that are left compute what they did for the app. */
static bool is_still_defined(const HandOver *hand, const Reproducer *smaller, Reduction reduction)
{
    const Excerpt *whole = &hand->reproducer.excerpt, *part = &smaller->excerpt;
    bool adds_nothing = outputs_are_among(part, whole);
    if (reduction == FEWER_GROUPS)
        return adds_nothing || (!can_see_range(whole) && is_clean_under_oclgrind(hand, smaller));
    bool is_same = adds_nothing && outputs_are_among(whole, part);
    if (reduction == SHORTER_BUFFERS)
        return is_same && is_clean_under_oclgrind(hand, smaller);
    return is_same || (hand->ending != PLAY_OK && is_clean_under_oclgrind(hand, smaller));
}

/* The good driver goes first and has guard zones, so that the suspect never gets a wild launch. */
static bool make_expected(Arena *arena, const HandOver *hand, Reproducer *smaller)
{
    PlayerOptions options = {
        .guard_bytes = GUARD_BYTES, .guard_fill = 0xa5, .stall_seconds = hand->stall_seconds};
    ExcerptRun run = excerpt_run(arena, &smaller->excerpt, hand->good, &options, 2,
                                 hand->inquiry->experiment->temporary);
    if (run.stop.ending != PLAY_OK)
        return false;
    set_expected(&smaller->excerpt, run.rounds.items[0]);
    return reproducer_accepts(smaller, run.rounds.items[1]);
}

bool adopt_smaller_case(HandOver *hand, Excerpt *excerpt, Reduction reduction)
{
    SCOPED_ARENA(scratch);
    Arena *arena = hand->inquiry->arena;
    Reproducer smaller = hand->reproducer;
    smaller.excerpt = *excerpt;
    smaller.checks = (__typeof__(smaller.checks)){0};
    LIST_EXTEND(arena, &smaller.checks, hand->reproducer.checks);
    reproducer_allow(&smaller, ALLOW_LOOSE_MATH);
    if (!make_expected(&scratch, hand, &smaller) || !is_still_defined(hand, &smaller, reduction))
        return false;
    PlayerOptions options = hand_over_options(hand);
    Showing showing = try_on_suspect(&scratch, hand, &smaller, &options, 0);
    if (!shows_same_fault(hand, &showing))
        return false;
    Contents expected = {0};
    FOR_EACH (buffer, excerpt->buffers)
        *LIST_ADD(&scratch, &expected) = buffer->expected;
    set_expected(excerpt, contents_copy(arena, excerpt, expected));
    if (showing.run.rounds.count)
        hand->actual = contents_copy(arena, excerpt, showing.run.rounds.items[0]);
    hand->reproducer = smaller;
    return true;
}
