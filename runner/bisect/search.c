#include "bisect/search.h"

enum { MOST_INCONCLUSIVE = 16 };

typedef struct {
    size_t count;
    SubsetTest *test;
    void *context;
    bool *kept, *chosen;
} Reducer;

static Outcome try_with_prefix(const Reducer *reducer, size_t length)
{
    for (size_t i = 0; i < reducer->count; i++)
        reducer->chosen[i] = reducer->kept[i] || i < length;
    return reducer->test(reducer->context, reducer->chosen);
}

/* A binary search finds the shortest prefix that is bad together with the items kept so far. The
 * failure needs the last item of that prefix, so it is kept, and the search repeats before it. */
static bool keep_needed_items(const Reducer *reducer)
{
    for (size_t bad = reducer->count; bad; bad--) {
        Outcome outcome = try_with_prefix(reducer, 0);
        if (outcome == OUTCOME_BAD)
            break;
        for (size_t good = 0; outcome != OUTCOME_ABORT && bad - good > 1;) {
            size_t middle = (good + bad) / 2;
            outcome = try_with_prefix(reducer, middle);
            *(outcome == OUTCOME_BAD ? &bad : &good) = middle;
        }
        if (outcome == OUTCOME_ABORT)
            return false;
        reducer->kept[bad - 1] = true;
    }
    return true;
}

/* One item can prevent the failure that another causes. The search above then keeps too many, so
 * this tries without each of them. */
static bool drop_unneeded_items(const Reducer *reducer, bool *to_blame)
{
    for (size_t next = 0; next < reducer->count;) {
        size_t item = next++;
        if (!reducer->kept[item])
            continue;
        reducer->kept[item] = false;
        Outcome outcome = try_with_prefix(reducer, 0);
        if (outcome == OUTCOME_ABORT)
            return false;
        reducer->kept[item] = outcome != OUTCOME_BAD;
        to_blame[item] = outcome != OUTCOME_BAD && outcome != OUTCOME_SKIP;
        if (outcome == OUTCOME_BAD)
            next = 0;
    }
    return true;
}

bool reduce(Arena *arena, size_t count, SubsetTest *test, void *context, Reduction *reduction)
{
    *reduction = (Reduction){arena_alloc(arena, count + 1), arena_alloc(arena, count + 1)};
    Reducer reducer = {count, test, context, reduction->kept, arena_alloc(arena, count + 1)};
    return keep_needed_items(&reducer) && drop_unneeded_items(&reducer, reduction->to_blame);
}

/* The first choice is the middle. While those tried are neither good nor bad, the later choices lie
 * ever further to each side of it. */
static long nth_choice(const Boundary *boundary, int attempt)
{
    long middle = boundary->good + (boundary->bad - boundary->good) / 2;
    long distance = (attempt + 1) / 2, span = boundary->bad - boundary->good;
    if (span > MOST_INCONCLUSIVE && distance > 1)
        distance = (distance - 1) * (span / MOST_INCONCLUSIVE);
    return middle + (attempt % 2 ? distance : -distance);
}

bool narrow(Boundary *boundary, NumberTest *test, void *context)
{
    for (int attempt = 0; boundary->bad - boundary->good > 1 && attempt <= MOST_INCONCLUSIVE;) {
        long number = nth_choice(boundary, attempt++);
        if (number <= boundary->good || number >= boundary->bad)
            continue;
        Outcome outcome = test(context, number);
        if (outcome == OUTCOME_ABORT)
            return false;
        if (outcome == OUTCOME_GOOD || outcome == OUTCOME_BAD) {
            *(outcome == OUTCOME_BAD ? &boundary->bad : &boundary->good) = number;
            attempt = 0;
        }
    }
    return true;
}
