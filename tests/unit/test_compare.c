#include "compare/methods.h"
#include "unit.h"

static Answer rows_match(const char *expected, const char *actual)
{
    SCOPED_ARENA(arena);
    Rule rule = exact_rule();
    rule.method = "rows";
    rule.key = "1";
    Comparison result = {0};
    compare_rows(&(Comparer){&arena, &arena, &rule, &result}, text_copy(&arena, expected),
                 text_copy(&arena, actual));
    return comparison_matches(&result);
}

TEST(rows_of_one_key_and_different_lengths_may_come_in_any_order)
{
    assert_int_equal(rows_match("1 1\n2\n1 1 3\n", "1 1 3\n2\n1 1\n"), YES);
    assert_int_equal(rows_match("1\n1,,\n", "1,,\n1\n"), YES);
    assert_int_equal(rows_match("1 1\n1 1 3\n", "1 1 3\n1 1 3\n"), NO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_of_one_key_and_different_lengths_may_come_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
