/* Checks every method and every built-in rule on seeded random results. Any one change beyond the
 * tolerance must be reported. Changes within it must match, and the largest of them must be
 * reported. */
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "compare/comparison.h"
#include "task/profile.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 100, MOST_COLUMNS = 8, ROUNDS = 56, VALIDATOR_ROUNDS = 12 };

/* This says how many values each app prints in a row. Every one of them is part of the result, so
 * the test changes them all, whatever the app's rule lists. */
static const struct {
    const char *profiles;
    size_t columns;
} widths[] = {{"einstein-brp*", 7}, {"asteroids", 6}, {"pulsar-standin", 3}};

static const char own_rules[] =
    "[{'method': 'exact'}, {'method': 'text'}, {'method': 'text', 'relative': 0.01},"
    " {'method': 'text', 'absolute': 0.5, 'columns': '1 2:0.05 3~2 4'},"
    " {'method': 'rows', 'key': '1'}, {'method': 'rows', 'key': '1', 'relative': 0.02},"
    " {'method': 'rows', 'key': '1', 'relative': 0.02, 'rank': 2, 'may_drop': 5},"
    " {'method': 'tags', 'tags': 'a|b*'}, {'method': 'tags', 'tags': 'a', 'relative': 1e-6},"
    " {'method': 'validator', 'command': 'cmp {expected} {actual}'}]";

typedef struct {
    const char *name;
    Rule rule;
    size_t columns;
} RuleCase;

typedef struct {
    Arena *arena;
    const char *folder;
    LIST(RuleCase) cases;
} Suite;

typedef struct {
    const char *cells[MOST_ROWS][MOST_COLUMNS];
    size_t rows;
    const char *separator;
} Result;

static Suite suite;

static double uniform(uint64_t *seed, double low, double high)
{
    return low + (high - low) * next_random(seed, 1000000) / 1e6;
}

static const char *spelled(Arena *arena, long double value)
{
    return text_format(arena, "%.15Lf", value);
}

/* The first column rises, so that it can be a key. */
static Result random_result(Arena *arena, const RuleCase *tested, uint64_t *seed)
{
    static const char *const separators[] = {" ", ",", "\t", "; "};
    Result result = {.rows = *tested->rule.key ? MOST_ROWS : 4 + next_random(seed, 20),
                     .separator = separators[next_random(seed, COUNT_OF(separators))]};
    for (size_t row = 0; row < result.rows; row++)
        for (size_t column = 0; column < tested->columns; column++)
            result.cells[row][column] =
                spelled(arena, column ? uniform(seed, 50, 150)
                                      : 50.0 + (double)row + uniform(seed, 0, 0.5));
    return result;
}

static const char *text_of(Arena *arena, const RuleCase *tested, const Result *result)
{
    Words tags = text_split(arena, text_replace(arena, tested->rule.tags, "*", ""), "|");
    Buffer text = {0};
    for (size_t row = 0; row < result->rows; row++) {
        Words cells = {0};
        for (size_t column = 0; column < tested->columns; column++)
            if (result->cells[row][column])
                words_add(arena, &cells, result->cells[row][column]);
        const char *line = words_join(arena, cells, result->separator);
        const char *tag = tags.count ? tags.items[row % tags.count] : NULL;
        buffer_format(arena, &text, "%s\n",
                      tag ? text_format(arena, "log <%s> %s </%s>", tag, line, tag) : line);
    }
    return buffer_text(&text);
}

static Comparison compare(Arena *arena, const RuleCase *tested, const Result *expected,
                          const Result *actual)
{
    const char *a = path_join(arena, suite.folder, "a"), *b = path_join(arena, suite.folder, "b");
    Error error;
    assert_true(file_write(a, text_of(arena, tested, expected), 0600, &error));
    assert_true(file_write(b, text_of(arena, tested, actual), 0600, &error));
    return compare_files(arena, &tested->rule, tested->name, a, b);
}

/* A column that the rule leaves out gets no tolerance here, so leaving one out fails the test. */
static Column tolerance_of(Arena *arena, const Rule *rule, size_t index)
{
    Columns columns = {0};
    assert_true(parse_columns(arena, rule->columns, rule, &columns));
    if (*rule->key && index == 0)
        return (Column){0};
    FOR_EACH (column, columns)
        if (column->index == index)
            return *column;
    return columns.count ? (Column){0}
                         : (Column){index, rule->relative, .absolute = rule->absolute};
}

/* Returns the cell moved up or down by `share` times its tolerance. Without a tolerance, a share
 * above 1 changes its last digit. */
static const char *moved(Arena *arena, const char *cell, Column column, double share,
                         uint64_t *seed)
{
    long double value = strtold(cell, NULL);
    long double allowed = fmaxl(column.absolute, column.relative * value);
    long double step = allowed > 0 ? share * allowed : share > 1 ? 1e-15L : 0;
    return spelled(arena, next_random(seed, 2) ? value + step : value - step);
}

static void expect_answer(Arena *arena, const Comparison *comparison, Answer answer, int round)
{
    if (comparison_matches(comparison) != answer || proves_nothing(comparison))
        fail_msg("round %d: %s", round, comparison_sentence(arena, comparison));
}

typedef void Property(Arena *arena, const RuleCase *tested, uint64_t *seed, int round);

static void check_for_all(Property *property)
{
    FOR_EACH (tested, suite.cases) {
        uint64_t seed = 11;
        for (int round = 0; round < (*tested->rule.command ? VALIDATOR_ROUNDS : ROUNDS); round++) {
            SCOPED_ARENA(arena);
            property(&arena, tested, &seed, round);
        }
    }
}

/* Moves about half of the cells within their tolerance. */
static Result drifted(Arena *arena, const RuleCase *tested, Result result, uint64_t *seed)
{
    for (size_t column = 0; column < tested->columns; column++) {
        Column tolerance = tolerance_of(arena, &tested->rule, column);
        for (size_t row = 0; row < result.rows; row++)
            if (next_random(seed, 2))
                result.cells[row][column] = moved(arena, result.cells[row][column], tolerance,
                                                  uniform(seed, 0, 0.98), seed);
    }
    return result;
}

/* A changed key makes one row missing and another new, which the weakest rows may be. */
static bool may_drop_off(const RuleCase *tested, const Result *result, size_t row)
{
    if (!tested->rule.may_drop)
        return false;
    size_t weaker = 0, rank = (size_t)tested->rule.rank - 1;
    for (size_t other = 0; other < result->rows; other++)
        weaker += strtod(result->cells[other][rank], NULL) < strtod(result->cells[row][rank], NULL);
    return weaker < result->rows / 5;
}

static void one_change(Arena *arena, const RuleCase *tested, uint64_t *seed, int round)
{
    static const char *const wrong_values[] = {"nan", "-inf", "1.#QNAN", "0", "x", NULL};
    Result expected = random_result(arena, tested, seed);
    Result actual = round % 2 ? drifted(arena, tested, expected, seed) : expected;
    size_t column = (size_t)round / 2 % tested->columns, row;
    do
        row = next_random(seed, (unsigned)expected.rows);
    while (column == 0 && may_drop_off(tested, &expected, row));
    const char *cell = expected.cells[row][column];
    actual.cells[row][column] = next_random(seed, 3)
                                    ? moved(arena, cell, tolerance_of(arena, &tested->rule, column),
                                            uniform(seed, 1.02, 3), seed)
                                    : wrong_values[next_random(seed, COUNT_OF(wrong_values))];
    Comparison comparison = compare(arena, tested, &expected, &actual);
    expect_answer(arena, &comparison, NO, round);
}

TEST(any_one_change_beyond_the_tolerance_is_reported)
{
    check_for_all(one_change);
}

static void small_changes(Arena *arena, const RuleCase *tested, uint64_t *seed, int round)
{
    Result expected = random_result(arena, tested, seed);
    Result actual = drifted(arena, tested, expected, seed);
    double largest[TOLERANCE_KINDS] = {0};
    for (size_t column = 0; column < tested->columns; column++) {
        double relative = tolerance_of(arena, &tested->rule, column).relative;
        for (size_t row = 0; row < expected.rows; row++) {
            long double value = strtold(expected.cells[row][column], NULL);
            long double distance = fabsl(strtold(actual.cells[row][column], NULL) - value);
            int kind = distance <= relative * value ? BY_RELATIVE : BY_ABSOLUTE;
            largest[kind] =
                fmax(largest[kind], (double)(kind == BY_RELATIVE ? distance / value : distance));
        }
    }
    Comparison comparison = compare(arena, tested, &expected, &actual);
    expect_answer(arena, &comparison, YES, round);
    assert_true(fabs(comparison.tolerated[BY_RELATIVE].size - largest[BY_RELATIVE]) <=
                1e-3 * largest[BY_RELATIVE]);
    assert_true(fabs(comparison.tolerated[BY_ABSOLUTE].distance - largest[BY_ABSOLUTE]) <=
                1e-2 * largest[BY_ABSOLUTE]);

    RuleCase strict = {tested->name, rule_without_tolerance(&tested->rule), tested->columns};
    comparison = compare(arena, &strict, &expected, &actual);
    expect_answer(arena, &comparison, largest[BY_RELATIVE] + largest[BY_ABSOLUTE] > 0 ? NO : YES,
                  round);
}

TEST(changes_within_the_tolerance_match_and_the_largest_is_reported)
{
    check_for_all(small_changes);
}

static void nan_in_both(Arena *arena, const RuleCase *tested, uint64_t *seed, int round)
{
    if (*tested->rule.command) /* What a NaN means is then for the validator to say. */
        return;
    Result result = random_result(arena, tested, seed);
    result.cells[next_random(seed, (unsigned)result.rows)][(size_t)round % tested->columns] =
        "-nan";
    Comparison comparison = compare(arena, tested, &result, &result);
    expect_answer(arena, &comparison, UNKNOWN, round);
}

TEST(a_nan_on_both_sides_is_no_match)
{
    check_for_all(nan_in_both);
}

static void add_case(const char *name, const Rule *rule, bool is_built_in)
{
    Arena *arena = suite.arena;
    size_t columns = is_built_in && *rule->columns ? 0 : 4;
    FOR_EACH_ROW (row, widths)
        if (matches_any(row->profiles, name))
            columns = row->columns;
    if (!columns)
        fail_msg("%s lists columns, so the table of widths needs a row for it", name);
    *LIST_ADD(arena, &suite.cases) = (RuleCase){name, *rule, columns};
    /* A project's own validator is not at hand, so one that wants the same bytes stands in. */
    Error error;
    if (is_built_in && *rule->command)
        assert_true(file_write(
            path_join(arena, suite.folder, text_split(arena, rule->command, " ").items[0]),
            text_format(arena, "#!/bin/sh\ncmp -s \"$1\" \"$2\" && echo '%s'\nexit 0\n",
                        rule->match_output),
            0700, &error));
}

static int set_up(void **state)
{
    static Arena arena;
    Error error;
    Profiles profiles = {0};
    Rules rules = {0};
    suite.arena = *state = &arena;
    assert_true(make_temporary_directory(&arena, NULL, &suite.folder, &error));
    unsetenv("BOINC_REPLAY_PROFILES");
    setenv("XDG_CONFIG_HOME", suite.folder, 1);
    setenv("PATH", text_format(&arena, "%s:/usr/bin:/bin", suite.folder), 1);
    assert_true(profiles_load(&arena, &profiles, &error));
    FOR_EACH (profile, profiles)
        FOR_EACH (rule, profile->rules)
            add_case(profile->name, rule, true);
    assert_true(suite.cases.count >= 7);
    AUTO_JSON json_t *list =
        json_parse("rules", text_replace(&arena, own_rules, "'", "\""), &error);
    assert_non_null(list);
    assert_true(rules_from_json(&arena, "rules", list, &rules, &error));
    FOR_EACH (rule, rules)
        add_case(text_format(&arena, "rule %td", rule - rules.items + 1), rule, false);
    return 0;
}

static int tear_down(void **state)
{
    remove_temporary_directory(&suite.folder);
    arena_release(*state);
    return 0;
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_one_change_beyond_the_tolerance_is_reported),
        cmocka_unit_test(changes_within_the_tolerance_match_and_the_largest_is_reported),
        cmocka_unit_test(a_nan_on_both_sides_is_no_match),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
