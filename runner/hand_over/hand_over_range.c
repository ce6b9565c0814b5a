/* Looks for the fewest work-groups that still show a driver's fault. */
#include "examine/variants.h"
#include "hand_over/hand_over_steps.h"

#include <string.h>

enum { USUAL_GROUP = 64, MOST_ATTEMPTS = 16 };

/* Where the app leaves the work-group to the driver, the range is cut in steps of a usual one. */
static uint64_t step_of(const WorkRange *range, uint64_t dimension)
{
    if (range->local[dimension])
        return range->local[dimension];
    return !dimension && range->global[0] % USUAL_GROUP == 0 ? USUAL_GROUP : 1;
}

static uint64_t steps_in(const WorkRange *range, uint64_t dimension)
{
    return range->global[dimension] / step_of(range, dimension);
}

/* An offset keeps the global ids of the work-items that stay. */
static void keep_steps(WorkRange *range, uint64_t dimension, uint64_t first, uint64_t count)
{
    uint64_t step = step_of(range, dimension);
    range->offset[dimension] += first * step;
    range->global[dimension] = count * step;
}

static bool adopt_range(HandOver *hand, WorkRange range, unsigned *attempts)
{
    if (!has_time_to_shrink(hand) || ++*attempts > MOST_ATTEMPTS)
        return false;
    Excerpt smaller = excerpt_copy(hand->inquiry->arena, &hand->reproducer.excerpt);
    smaller.call.range = range;
    return adopt_smaller_case(hand, &smaller, FEWER_GROUPS);
}

/* Gives how far into its buffer the first wrong byte lies, from 0 to 1. */
static double place_of_wrong_value(const HandOver *hand)
{
    for (size_t i = 0; i < hand->actual.count; i++) {
        const BufferCheck *check = &hand->reproducer.checks.items[i];
        Bytes actual = hand->actual.items[i],
              expected = hand->reproducer.excerpt.buffers.items[i].expected;
        size_t place;
        if (!check->is_not_compared &&
            count_wrong_values(check->rule, expected.start, actual.start, actual.size, &place, 1))
            return (double)(place * check->rule.size) / (double)actual.size;
    }
    return 0;
}

static WorkRange one_group_at(WorkRange range, double place)
{
    for (uint64_t dimension = range.dimensions; dimension-- > 0;) {
        place *= (double)steps_in(&range, dimension);
        uint64_t first = (uint64_t)place;
        keep_steps(&range, dimension, first, 1);
        place -= (double)first;
    }
    return range;
}

static bool adopt_half(HandOver *hand, uint64_t dimension, unsigned *attempts)
{
    WorkRange first = hand->reproducer.excerpt.call.range, second = first;
    uint64_t steps = steps_in(&first, dimension);
    keep_steps(&first, dimension, 0, steps / 2);
    keep_steps(&second, dimension, steps / 2, steps - steps / 2);
    return steps > 1 && (adopt_range(hand, first, attempts) || adopt_range(hand, second, attempts));
}

static double part_up_to_end(const WorkRange *whole, const WorkRange *kept)
{
    uint64_t last = 0;
    for (uint64_t i = whole->dimensions; i-- > 0;)
        last = last * whole->global[i] + kept->offset[i] - whole->offset[i] + kept->global[i] - 1;
    return (double)(last + 1) / (double)work_item_count(whole);
}

static bool can_be_cut(const WorkRange *range)
{
    bool has_several = false;
    for (uint64_t i = 0; i < range->dimensions; i++) {
        if (!range->global[i] || range->global[i] % step_of(range, i))
            return false;
        has_several = has_several || steps_in(range, i) > 1;
    }
    return has_several;
}

void shrink_range(HandOver *hand)
{
    Arena *arena = hand->inquiry->arena;
    const WorkRange whole = hand->reproducer.excerpt.call.range;
    if (!can_be_cut(&whole))
        return;
    /* Most kernels give each work-item its own part of a buffer, so one guess often does it. */
    unsigned attempts = 0;
    WorkRange first = one_group_at(whole, 0),
              likely = one_group_at(whole, place_of_wrong_value(hand));
    if (!adopt_range(hand, first, &attempts) && memcmp(&first, &likely, sizeof first) != 0)
        adopt_range(hand, likely, &attempts);
    for (uint64_t dimension = whole.dimensions; dimension-- > 0;)
        while (adopt_half(hand, dimension, &attempts))
            continue;
    uint64_t before = work_item_count(&whole),
             now = work_item_count(&hand->reproducer.excerpt.call.range);
    if (now == before) {
        add_outcome(hand->inquiry, "the work range",
                    "No smaller range was found that shows the fault.");
        return;
    }
    hand->range_part = part_up_to_end(&whole, &hand->reproducer.excerpt.call.range);
    const char *outcome =
        text_format(arena, "The fault still shows with %s of the app's %s work-items.",
                    count_text(arena, now), count_text(arena, before));
    add_outcome(hand->inquiry, "the work range", "%s", outcome);
    add_note(hand, false,
             "%s The program launches only those, so the wrong values may be other ones.", outcome);
}
