#include "unit.h"

#include "recording/table.h"

TEST(a_table_agrees_with_an_array)
{
    SCOPED_ARENA(arena);
    uint64_t seed = 1, values[200] = {0};
    Table *table = table_new(&arena, sizeof(uint64_t));
    for (uint64_t step = 1; step < 20000; step++) {
        unsigned key = 1 + next_random(&seed, COUNT_OF(values) - 1);
        const uint64_t *found = table_find(table, key);
        assert_int_equal(found ? *found : 0, values[key]);
        values[key] = next_random(&seed, 3) ? step : 0;
        if (values[key])
            *(uint64_t *)table_put(table, key) = step;
        else
            table_remove(table, key);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_table_agrees_with_an_array)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
