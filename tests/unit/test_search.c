#include "bisect/search.h"
#include "unit.h"

enum { ITEMS = 32 };

typedef struct {
    uint32_t causes[2]; /* A subset is bad if it includes all of either set. */
    uint32_t mandatory;
    uint32_t asked[256];
    size_t trials; /* This counts the different subsets that were tried. */
} Simulation;

static uint32_t as_bits(const bool *chosen)
{
    uint32_t bits = 0;
    for (unsigned i = 0; i < ITEMS; i++)
        bits |= (uint32_t)chosen[i] << i;
    return bits;
}

static Outcome outcome_of(const Simulation *simulation, uint32_t bits)
{
    if (simulation->mandatory & ~bits)
        return OUTCOME_SKIP;
    return !(simulation->causes[0] & ~bits) || !(simulation->causes[1] & ~bits) ? OUTCOME_BAD
                                                                                : OUTCOME_GOOD;
}

static Outcome try_subset(void *context, const bool *chosen)
{
    Simulation *simulation = context;
    size_t index = 0;
    while (index < simulation->trials && simulation->asked[index] != as_bits(chosen))
        index++;
    if (index == simulation->trials)
        simulation->asked[simulation->trials++] = as_bits(chosen);
    return outcome_of(simulation, as_bits(chosen));
}

TEST(every_single_item_and_pair_is_found_in_few_trials)
{
    for (unsigned a = 0; a < ITEMS; a++) {
        for (unsigned b = a; b < ITEMS; b++) {
            SCOPED_ARENA(arena);
            uint32_t cause = 1U << a | 1U << b;
            Simulation simulation = {.causes = {cause, cause}};
            Reduction reduction = reduce(&arena, ITEMS, try_subset, &simulation);
            assert_int_equal(as_bits(reduction.to_blame), cause);
            assert_in_range(simulation.trials, 1, a == b ? 7 : 14);
        }
    }
}

TEST(the_result_is_bad_and_minimal)
{
    uint64_t seed = 3;
    for (int round = 0; round < 2000; round++) {
        SCOPED_ARENA(arena);
        Simulation simulation = {.mandatory = round % 2 ? 1U << next_random(&seed, ITEMS) : 0};
        for (unsigned i = 0; i < 6; i++)
            simulation.causes[i % 2] |= 1U << next_random(&seed, ITEMS);
        Reduction reduction = reduce(&arena, ITEMS, try_subset, &simulation);
        uint32_t kept = as_bits(reduction.kept);
        assert_int_equal(outcome_of(&simulation, kept), OUTCOME_BAD);
        assert_int_equal(as_bits(reduction.to_blame), kept & ~simulation.mandatory);
        for (unsigned i = 0; i < ITEMS; i++)
            assert_true(!reduction.kept[i] ||
                        outcome_of(&simulation, kept & ~(1U << i)) != OUTCOME_BAD);
    }
}

static Outcome try_number(void *first_bad, long number)
{
    return number % 5 == 0                ? OUTCOME_SKIP
           : number >= *(long *)first_bad ? OUTCOME_BAD
                                          : OUTCOME_GOOD;
}

TEST(skipped_numbers_are_neither_good_nor_bad)
{
    for (long first_bad = 2; first_bad < 300; first_bad++) {
        Boundary boundary = narrow((Boundary){1, 301}, try_number, &first_bad);
        assert_int_equal(boundary.bad, first_bad + (first_bad % 5 == 0));
        assert_int_equal(boundary.good, first_bad - 1 - ((first_bad - 1) % 5 == 0));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_single_item_and_pair_is_found_in_few_trials),
        cmocka_unit_test(the_result_is_bad_and_minimal),
        cmocka_unit_test(skipped_numbers_are_neither_good_nor_bad),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
