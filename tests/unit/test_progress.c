#include "base/path.h"
#include "base/temporary.h"
#include "unit.h"
#include "watch/file_progress.h"
#include "watch/fraction.h"

#include <stdio.h>

static void climb(FractionTrend *trend, int from_percent, int to_percent)
{
    for (int percent = from_percent; percent <= to_percent; percent++)
        fraction_take(trend, percent / 100.0);
}

TEST(any_repeated_stretch_ends_up_as_a_circle_and_stays_one)
{
    uint64_t seed = 1;
    for (int round = 0; round < 500; round++) {
        FractionTrend trend = {0};
        int low = (int)next_random(&seed, 100);
        int high = low + 1 + (int)next_random(&seed, 100 - (unsigned)low);
        for (int lap = 0; lap < 6; lap++)
            climb(&trend, low, high);
        for (int percent = low; percent <= high; percent++) {
            fraction_take(&trend, percent / 100.0);
            assert_true(fraction_is_circling(&trend));
        }
    }
}

TEST(an_estimate_that_wavers_upwards_is_no_circle)
{
    FractionTrend trend = {0};
    for (int percent = 5; percent < 95; percent++) {
        climb(&trend, percent - 3, percent);
        assert_false(fraction_is_circling(&trend));
    }
}

TEST(phases_advance_although_they_start_from_zero)
{
    FractionTrend trend = {0};
    for (int phase = 0; phase < 5; phase++) {
        climb(&trend, 0, 49);
        assert_int_equal(fraction_take(&trend, 0.5), FRACTION_ADVANCED);
        climb(&trend, 51, 100);
        assert_false(fraction_is_circling(&trend));
    }
}

TEST(a_bundle_may_be_long_if_something_else_shows_each_input)
{
    FractionTrend logged = {0}, written = {0};
    for (int input = 0; input < 30; input++) {
        logged.log_has_counted = true;
        fraction_forget_falls(&written);
        climb(&logged, 0, 100);
        climb(&written, 0, 100);
        assert_false(fraction_is_circling(&logged));
        assert_false(fraction_is_circling(&written));
    }
}

typedef struct {
    Arena arena;
    const char *folder, *path;
    FileProgress progress;
} Watched;

static void release(Watched *file)
{
    file_progress_release(&file->progress);
    remove_temporary_directory(&file->folder);
    arena_release(&file->arena);
}

static FileChange after_writing(Watched *file, const char *mode, const char *text, bool is_output)
{
    Error error;
    if (!file->folder) {
        assert_true(make_temporary_directory(&file->arena, NULL, &file->folder, &error));
        file->path = path_join(&file->arena, file->folder, "file");
    }
    FILE *stream = fopen(file->path, mode);
    fputs(text, stream);
    fclose(stream);
    return file_progress_look(&file->progress, file->path, is_output);
}

TEST(an_output_that_regrows_is_new_only_beyond_its_largest_size)
{
    CLEANUP(release) Watched file = {0};
    FileChange change = FILE_UNCHANGED;
    for (int lap = 0; lap < 3; lap++) {
        after_writing(&file, "w", text_format(&file.arena, "lap %d\n", lap), true);
        change = after_writing(&file, "a", "row\n", true);
    }
    assert_int_equal(change, FILE_REGROWN);
    assert_int_equal(after_writing(&file, "a", "row\n", true), FILE_NEW_WORK);
}

TEST(an_output_that_is_rewritten_with_better_values_stays_new)
{
    CLEANUP(release) Watched file = {0};
    after_writing(&file, "w", "a long first answer\n", true);
    for (int i = 0; i < 10; i++) {
        const char *text = text_format(&file.arena, i % 2 ? "%d.25\n" : "%d.5\n", i);
        assert_int_equal(after_writing(&file, "w", text, true), FILE_NEW_CONTENT);
    }
}

TEST(a_large_state_file_that_comes_round_again_is_old)
{
    CLEANUP(release) Watched file = {0};
    FileChange change = FILE_UNCHANGED;
    for (int i = 0; i < 6; i++)
        change =
            after_writing(&file, "w", text_format(&file.arena, "%-*d", 9000 + i % 2, i % 2), false);
    assert_int_equal(change, FILE_OLD_CONTENT);
}

TEST(a_long_cycle_of_log_lines_is_not_new)
{
    CLEANUP(release) Watched file = {0};
    for (int i = 0; i < 2000; i++) {
        const char *line = text_format(&file.arena, "at 0x%x\n", 0xabc0 + i % 1000);
        assert_int_equal(after_writing(&file, "a", line, false), !i         ? FILE_NEW_WORK
                                                                 : i < 1000 ? FILE_NEW_NUMBERS
                                                                            : FILE_UNCHANGED);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_repeated_stretch_ends_up_as_a_circle_and_stays_one),
        cmocka_unit_test(an_estimate_that_wavers_upwards_is_no_circle),
        cmocka_unit_test(phases_advance_although_they_start_from_zero),
        cmocka_unit_test(a_bundle_may_be_long_if_something_else_shows_each_input),
        cmocka_unit_test(an_output_that_regrows_is_new_only_beyond_its_largest_size),
        cmocka_unit_test(an_output_that_is_rewritten_with_better_values_stays_new),
        cmocka_unit_test(a_large_state_file_that_comes_round_again_is_old),
        cmocka_unit_test(a_long_cycle_of_log_lines_is_not_new),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
