#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "compare/methods.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>

static Answer rows_match(const char *expected, const char *actual)
{
    SCOPED_ARENA(arena);
    Rule rule = exact_rule();
    rule.method = "rows";
    rule.key = "1";
    Comparison result = {0};
    compare_texts(&(Comparer){&arena, &rule, .result = &result}, text_copy(&arena, expected),
                  text_copy(&arena, actual));
    return comparison_matches(&result);
}

TEST(rows_of_one_key_and_different_lengths_may_come_in_any_order)
{
    assert_int_equal(rows_match("1 1\n2\n1 1 3\n", "1 1 3\n2\n1 1\n"), YES);
    assert_int_equal(rows_match("1\n1,,\n", "1,,\n1\n"), YES);
    assert_int_equal(rows_match("1 1\n1 1 3\n", "1 1 3\n1 1 3\n"), NO);
}

static Number number_of(const char *text)
{
    Number number;
    assert_true(read_number(whole_line(text), &number));
    return number;
}

static const char *random_number(Arena *arena, uint64_t *seed)
{
    static const char *const formats[] = {"%.0f", "%.4f", "%.3e", "%.6E", "%g"};
    double value =
        ((double)next_random(seed, 2001) - 1000) * pow(10, (int)next_random(seed, 7) - 4);
    char text[64];
    strfromd(text, sizeof text, formats[next_random(seed, COUNT_OF(formats))], value);
    return text_copy(arena, text);
}

TEST(numbers_agree_with_the_c_library_where_it_has_digits_enough)
{
    uint64_t seed = 1;
    for (int round = 0; round < 20000; round++) {
        SCOPED_ARENA(arena);
        const char *a = random_number(&arena, &seed), *b = random_number(&arena, &seed);
        Number x = number_of(a), y = number_of(b);
        double u = strtod(a, NULL), v = strtod(b, NULL);
        int order = number_order(&x, &y);
        assert_int_equal((order > 0) - (order < 0), (u > v) - (u < v));
        assert_true(fabsl(number_value(&x) - u) <= 1e-14 * fabs(u));
        assert_true(fabsl(number_distance(&x, &y) - fabs(u - v)) <= 1e-14 * (fabs(u) + fabs(v)));
    }
}

TEST(the_distance_of_long_numbers_is_exact)
{
    Number a = number_of("1000000000000000000000000000000000000003");
    Number b = number_of("999999999999999999999999999999999999996.5");
    assert_true(fabsl(number_distance(&a, &b) - 6.5) < 1e-12);
}

static Answer matches_itself(const char *method, const char *text)
{
    SCOPED_ARENA(arena);
    AUTO_REMOVE const char *folder = NULL;
    Error error;
    assert_true(make_temporary_directory(&arena, NULL, &folder, &error));
    const char *path = path_join(&arena, folder, "result");
    assert_true(file_write(path, text, 0600, &error));
    Rule rule = exact_rule();
    rule.method = method;
    Comparison result = compare_files(&arena, &rule, "result", path, path);
    return comparison_matches(&result);
}

TEST(a_nan_is_no_evidence_in_any_letter_case)
{
    static const char *const nans[] = {"1 Nan\n",  "-Nan m/s\n", "Nan 2.5\n", "x=nAn\n",
                                       "1 QNaN\n", "1 sNAN\n",   "1 NaNq\n",  "1 NaNS\n"};
    FOR_EACH_ROW (text, nans) {
        assert_int_equal(matches_itself("text", *text), UNKNOWN);
        assert_int_equal(matches_itself("exact", *text), UNKNOWN);
    }
}

TEST(a_word_that_resembles_nan_is_none)
{
    static const char *const words[] = {"0 NaNs found\n", "by Nan Li\n", "1 Nano\n", "Nancy\n"};
    FOR_EACH_ROW (text, words) {
        assert_int_equal(matches_itself("text", *text), YES);
        assert_int_equal(matches_itself("exact", *text), YES);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_of_one_key_and_different_lengths_may_come_in_any_order),
        cmocka_unit_test(numbers_agree_with_the_c_library_where_it_has_digits_enough),
        cmocka_unit_test(the_distance_of_long_numbers_is_exact),
        cmocka_unit_test(a_nan_is_no_evidence_in_any_letter_case),
        cmocka_unit_test(a_word_that_resembles_nan_is_none),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
