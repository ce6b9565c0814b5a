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
static void keep_needed_items(const Reducer *reducer)
{
    for (size_t bad = reducer->count; bad && try_with_prefix(reducer, 0) != OUTCOME_BAD; bad--) {
        for (size_t good = 0; bad - good > 1;) {
            size_t middle = (good + bad) / 2;
            *(try_with_prefix(reducer, middle) == OUTCOME_BAD ? &bad : &good) = middle;
        }
        reducer->kept[bad - 1] = true;
    }
}

/* One item can prevent the failure that another causes. The search above then keeps too many, so
 * this tries without each of them. */
static void drop_unneeded_items(const Reducer *reducer, bool *to_blame)
{
    for (size_t next = 0; next < reducer->count;) {
        size_t item = next++;
        if (!reducer->kept[item])
            continue;
        reducer->kept[item] = false;
        Outcome outcome = try_with_prefix(reducer, 0);
        reducer->kept[item] = outcome != OUTCOME_BAD;
        to_blame[item] = outcome == OUTCOME_GOOD;
        if (outcome == OUTCOME_BAD)
            next = 0;
    }
}

Reduction reduce(Arena *arena, size_t count, SubsetTest *test, void *context)
{
    Reduction reduction = {arena_alloc(arena, count + 1), arena_alloc(arena, count + 1)};
    Reducer reducer = {count, test, context, reduction.kept, arena_alloc(arena, count + 1)};
    keep_needed_items(&reducer);
    drop_unneeded_items(&reducer, reduction.to_blame);
    return reduction;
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

Boundary narrow(Boundary ends, NumberTest *test, void *context)
{
    for (int attempt = 0; ends.bad - ends.good > 1 && attempt <= MOST_INCONCLUSIVE;) {
        long number = nth_choice(&ends, attempt++);
        if (number <= ends.good || number >= ends.bad)
            continue;
        Outcome outcome = test(context, number);
        if (outcome == OUTCOME_GOOD || outcome == OUTCOME_BAD) {
            *(outcome == OUTCOME_BAD ? &ends.bad : &ends.good) = number;
            attempt = 0;
        }
    }
    return ends;
}
