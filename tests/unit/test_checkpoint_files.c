#include "base/text.h"
#include "unit.h"
#include "watch/checkpoint_files.h"

#include <math.h>

static SlotWrites writes;
static ReportedCheckpoint found;

/* The app sends status N at N seconds. */
static WriteMoment at(double time)
{
    return (WriteMoment){time, (unsigned)time + 1};
}

static void note(const char *name, WriteKind kind, double time, double bytes)
{
    WrittenFile *file = written_file(&writes, name);
    file->is_output = text_equal(name, "out");
    writes_note(&writes, file, kind, at(time), bytes);
}

static void write_whole(const char *name, double began, double ended, double bytes)
{
    note(name, WRITE_CREATED, began, 0);
    note(name, WRITE_CHANGED, ended, bytes);
    note(name, WRITE_CLOSED, ended, bytes);
}

static void move(const char *from, const char *to, double time)
{
    writes_note_rename(written_file(&writes, from), written_file(&writes, to), at(time), NAN);
}

static const char *files_of(unsigned status)
{
    found = (ReportedCheckpoint){0};
    if (!find_checkpoint_files(&writes, status, &found))
        return "unknown";
    Words names = {0};
    for (size_t i = 0; i < found.file_count && i < MOST_CHECKPOINT_FILES; i++)
        words_add(&writes.arena, &names, found.files[i].name);
    return words_join(&writes.arena, names, " ");
}

static int forget(void **state __attribute__((unused)))
{
    writes_forget(&writes);
    return 0;
}

TEST(the_next_checkpoint_is_not_taken_for_the_reported_one)
{
    write_whole("state", 1.01, 1.11, 100);
    write_whole("state", 2.01, 2.31, 200);
    assert_string_equal(files_of(2), "state");
    assert_float_equal(found.seconds, 0.1, 1e-6);
    assert_float_equal(found.bytes, 100, 0);
    assert_string_equal(files_of(3), "state");
    assert_float_equal(found.began_at, 2.01, 1e-6);
    assert_string_equal(files_of(4), "unknown");
}

TEST(a_renamed_file_has_its_last_name_and_a_backup_does_not_count)
{
    for (unsigned second = 1; second <= 2; second++) {
        write_whole("new", second + 0.1, second + 0.2, 10 * second);
        move("state", "old", second + 0.21);
        move("new", "state", second + 0.22);
    }
    assert_string_equal(files_of(2), "state");
    assert_float_equal(found.bytes, 10, 0);
    assert_float_equal(found.seconds, 0.12, 1e-6);
    assert_string_equal(files_of(3), "state");
}

TEST(what_is_written_at_every_step_does_not_count)
{
    static const double steps[] = {0.01, 0.1, 0.3, 0.6};
    FOR_EACH_ROW (step, steps) {
        for (int count = 1; count * *step < 2.9; count++) {
            double time = count * *step;
            note("log", WRITE_CHANGED, time, count);
            note("out", WRITE_CHANGED, time, count);
            note("out", WRITE_CLOSED, time, count);
            write_whole("fraction", time, time, 4);
            if (time >= 1.15 && time - *step < 1.15)
                write_whole("state", time, time + 0.001, 8);
        }
        assert_string_equal(files_of(2), "state");
        writes_forget(&writes);
    }
}

TEST(an_output_counts_if_it_is_flushed_only_at_checkpoints)
{
    note("out", WRITE_CREATED, 0.01, 0);
    note("out", WRITE_CHANGED, 1.1, 50);
    write_whole("state", 1.101, 1.102, 8);
    note("out", WRITE_CLOSED, 1.4, 50);
    assert_string_equal(files_of(2), "out state");
    assert_float_equal(found.seconds, 0.002, 1e-6);
}

TEST(the_result_and_a_scratch_file_do_not_count)
{
    write_whole("scratch", 1.09, 1.09, 8);
    write_whole("state", 1.1, 1.1, 8);
    note("scratch", WRITE_REMOVED, 1.1, NAN);
    write_whole("out", 1.11, 1.11, 8);
    assert_string_equal(files_of(2), "state");
}

TEST(a_last_checkpoint_may_follow_closely_and_be_removed)
{
    write_whole("state", 1.1, 1.1, 8);
    assert_string_equal(files_of(2), "state");
    write_whole("state", 2.1, 2.1, 8);
    write_whole("state", 2.5, 2.5, 8);
    write_whole("out", 2.501, 2.501, 99);
    note("state", WRITE_REMOVED, 2.502, NAN);
    assert_string_equal(files_of(3), "state");
}

TEST(a_slow_checkpoint_is_measured_whole)
{
    note("state", WRITE_CREATED, 1.1, 0);
    note("state", WRITE_CHANGED, 2.1, 100);
    note("state", WRITE_CHANGED, 3.1, 200);
    note("state", WRITE_CLOSED, 4.6, 200);
    assert_string_equal(files_of(5), "state");
    assert_float_equal(found.seconds, 3.5, 1e-6);
}

TEST(a_file_from_long_before_is_no_checkpoint)
{
    write_whole("cache", 0.1, 0.2, 8);
    assert_string_equal(files_of(5), "unknown");
}

TEST(a_wrapper_reports_the_checkpoint_that_it_had_noticed)
{
    write_whole("state", 0.1, 0.1, 1);
    write_whole("wrapper_checkpoint.txt", 1.001, 1.001, 9);
    write_whole("state", 1.6, 1.6, 2);
    write_whole("wrapper_checkpoint.txt", 2.001, 2.001, 9);
    assert_string_equal(files_of(2), "state");
    assert_float_equal(found.bytes, 1, 0);
    assert_int_equal(found.status_before, 0);
    assert_string_equal(files_of(3), "state");
    assert_float_equal(found.bytes, 2, 0);
}

TEST(the_log_keeps_the_first_checkpoints_and_the_last)
{
    CheckpointLog log = {0};
    for (int i = 1; i <= 5000; i++)
        checkpoint_log_add(&writes.arena, &log,
                           (ReportedCheckpoint){.seconds = i == 700 ? 3 : 1,
                                                .unknown_because = i == 1 ? "" : NULL});
    assert_int_equal(log.listed.count, MOST_LISTED_CHECKPOINTS);
    assert_int_equal(log.listed.items[MOST_LISTED_CHECKPOINTS - 1].number, 5000);
    assert_int_equal(log.measured, 4999);
    assert_float_equal(log.longest_seconds, 3, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(the_next_checkpoint_is_not_taken_for_the_reported_one, forget),
        cmocka_unit_test_teardown(a_renamed_file_has_its_last_name_and_a_backup_does_not_count,
                                  forget),
        cmocka_unit_test_teardown(what_is_written_at_every_step_does_not_count, forget),
        cmocka_unit_test_teardown(an_output_counts_if_it_is_flushed_only_at_checkpoints, forget),
        cmocka_unit_test_teardown(the_result_and_a_scratch_file_do_not_count, forget),
        cmocka_unit_test_teardown(a_last_checkpoint_may_follow_closely_and_be_removed, forget),
        cmocka_unit_test_teardown(a_slow_checkpoint_is_measured_whole, forget),
        cmocka_unit_test_teardown(a_file_from_long_before_is_no_checkpoint, forget),
        cmocka_unit_test_teardown(a_wrapper_reports_the_checkpoint_that_it_had_noticed, forget),
        cmocka_unit_test_teardown(the_log_keeps_the_first_checkpoints_and_the_last, forget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
