#include "examine/decision.h"
#include "examine/oclgrind_log.h"
#include "unit.h"

typedef struct {
    const char *name;
    Decision decision;
    Blame blame;
    Ground ground;
} Row;

/* Each row changes one thing in the evidence for a driver's fault. */
static const ValueEvidence wrong_value = {.has_reference = true,
                                          .suspect = AS_IN_PLAY,
                                          .reference_repeats = YES,
                                          .repeating = CHANGES_NONE,
                                          .reversing = CHANGES_NONE,
                                          .guard_fill = CHANGES_NONE,
                                          .simulated = {.coverage = SIMULATED_WHOLE},
                                          .for_reference = 1};
static const FailureEvidence crash = {.kind = FAULT_CRASH,
                                      .suspect = RUN_FAILS,
                                      .passes = 1,
                                      .is_launch = true,
                                      .simulated = {.coverage = SIMULATED_WHOLE}};

static void check_row(Row row)
{
    if (row.decision.blame != row.blame || row.decision.ground != row.ground)
        fail_msg("%s: blame %d on ground %d", row.name, row.decision.blame, row.decision.ground);
    bool is_open = !row.decision.blame && !row.decision.is_harmless;
    assert_int_equal(what_would_settle(row.ground) != NULL, is_open);
}

/* `e` is the evidence, and the last arguments are assignments to it. */
#define VALUE(blame, ground, ...)                                                                  \
    check_row((Row){#__VA_ARGS__, (e = wrong_value, __VA_ARGS__, decide_difference(&e)),           \
                    BLAME_##blame, ground})
#define FAILURE(blame, ground, ...)                                                                \
    check_row(                                                                                     \
        (Row){#__VA_ARGS__, (e = crash, __VA_ARGS__, decide_failure(&e)), BLAME_##blame, ground})

TEST(a_driver_is_blamed_only_with_clean_tests_and_a_witness)
{
    ValueEvidence e;
    VALUE(DRIVER, BECAUSE_OF_WITNESS, e.simulated.bearing = REPORT_UNRELATED);
    VALUE(DRIVER, BECAUSE_OF_WITNESS, e.uses_reals = true, e.nudging = CHANGES_NONE);
    VALUE(DRIVER, BECAUSE_UNSTABLE, e.suspect = SOMETIMES_OTHERWISE, e.for_reference = 0);
    VALUE(DRIVER, BECAUSE_UNSTABLE, e.suspect = NEVER_AS_IN_PLAY, e.simulated.coverage = 0);
    VALUE(NOBODY, OPEN_NOT_SIMULATED, e.suspect = NEVER_AS_IN_PLAY, e.simulated.coverage = 0,
          e.uses_local_memory = true);
    VALUE(NOBODY, OPEN_NOT_SIMULATED, e.simulated.coverage = NOT_SIMULATED);
    VALUE(DRIVER, BECAUSE_OF_WITNESS, e.simulated.coverage = 0, e.is_wrong_without_others = true,
          e.leftovers = CHANGES_NONE);
    VALUE(NOBODY, OPEN_NO_WITNESS, e.for_reference = 0);
    VALUE(NOBODY, OPEN_WITNESSES_SPLIT, e.for_suspect = 1);
    VALUE(NOBODY, OPEN_REFERENCE_WRONG, e.for_suspect = 1, e.for_reference = 0);
    VALUE(NOBODY, OPEN_REPORT, e.simulated.bearing = REPORT_MAY_BEAR);
    VALUE(NOBODY, OPEN_APP_NOT_CLEAN, e.writes_outside = true);
    VALUE(NOBODY, OPEN_APP_NOT_CLEAN, e.repeating = CHANGES_SOME);
    VALUE(NOBODY, OPEN_NOT_TESTED, e.uses_atomics = true, e.reversing = NOT_TRIED);
    VALUE(NOBODY, OPEN_PARTLY_ROUNDING, e.uses_reals = true);
    VALUE(NOBODY, OPEN_PARTLY_ROUNDING, e.uses_reals = true, e.nudging = CHANGES_SOME);
    VALUE(NOBODY, OPEN_PARTLY_ROUNDING, e.uses_reals = e.is_off_by_one = true,
          e.nudging = CHANGES_NONE);
    VALUE(NOBODY, OPEN_DRIVER_SPECIFIC, e.is_driver_specific = true);
    VALUE(NOBODY, OPEN_NOT_SIMULATED, e = (ValueEvidence){0});
}

TEST(an_app_is_blamed_only_for_what_bears_on_the_values)
{
    ValueEvidence e;
    VALUE(APP, BECAUSE_OF_REPORT, e.simulated.bearing = REPORT_BEARS);
    VALUE(APP, BECAUSE_OF_STRAY_WRITE, e.writes_outside = e.write_may_reach = true);
    VALUE(APP, BECAUSE_OF_STRAY_READ, e.guard_fill = CHANGES_SOME, e.simulated.coverage = 0);
    VALUE(APP, BECAUSE_OF_LEFTOVERS, e.leftovers = CHANGES_SOME, e.simulated.coverage = 0);
    VALUE(APP, BECAUSE_OF_RACE, e.reversing = CHANGES_SOME, e.simulated.coverage = 0);
    VALUE(NOBODY, OPEN_APP_NOT_CLEAN, e.reversing = CHANGES_MOST);
    VALUE(NOBODY, BECAUSE_OF_ORDER, e.reversing = CHANGES_MOST, e.uses_atomics = true);
    VALUE(NOBODY, BECAUSE_OF_ROUNDING, e.nudging = CHANGES_MOST);
    VALUE(NOBODY, BECAUSE_OF_ROUNDING, e.uses_reals = true, e.scatter = CHANGES_MOST);
    VALUE(NOBODY, BECAUSE_OF_GROUP_SIZE, e.group_size = CHANGES_MOST);
}

TEST(an_experiment_on_an_unsteady_driver_proves_nothing)
{
    ValueEvidence e;
    VALUE(NOBODY, OPEN_APP_NOT_CLEAN, e.control_is_unsteady = true, e.leftovers = CHANGES_MOST,
          e.simulated.coverage = SIMULATED_IN_PART);
    VALUE(NOBODY, OPEN_APP_NOT_CLEAN, e.control_is_unsteady = true, e.reversing = CHANGES_MOST,
          e.simulated.coverage = SIMULATED_IN_PART);
    VALUE(NOBODY, OPEN_APP_NOT_CLEAN, e.control_is_unsteady = true, e.group_size = CHANGES_MOST);
    VALUE(NOBODY, OPEN_PARTLY_ROUNDING, e.control_is_unsteady = e.uses_reals = true,
          e.nudging = e.scatter = CHANGES_MOST);
    VALUE(NOBODY, OPEN_REFERENCE_WRONG, e.leftovers = CHANGES_MOST, e.for_suspect = 1,
          e.for_reference = 0, e.simulated.coverage = SIMULATED_IN_PART);
}

TEST(failures_are_weighed_in_the_same_way)
{
    FailureEvidence e;
    FAILURE(DRIVER, BECAUSE_OF_WITNESS, e.simulated.bearing = REPORT_UNRELATED);
    FAILURE(DRIVER, BECAUSE_OF_WITNESS, e.suspect = RUN_PASSES, e.simulated.coverage = 0);
    FAILURE(DRIVER, BECAUSE_OF_WITNESS, e.kind = FAULT_BUILD_FAILURE, e.is_launch = false,
            e.passes = 2);
    FAILURE(NOBODY, OPEN_NO_WITNESS, e.kind = FAULT_BUILD_FAILURE, e.is_launch = false);
    FAILURE(DRIVER, BECAUSE_OF_WITNESS, e.kind = FAULT_BUILD_FAILURE, e.is_launch = false,
            e.passed_in_recording = true);
    FAILURE(NOBODY, OPEN_NO_WITNESS, e.passes = 0, e.passed_in_recording = true);
    FAILURE(NOBODY, OPEN_NOT_SIMULATED, e.simulated.coverage = NOT_SIMULATED);
    FAILURE(NOBODY, OPEN_REPORT, e.simulated.bearing = REPORT_MAY_BEAR);
    FAILURE(NOBODY, OPEN_WITNESSES_SPLIT, e.passes = 0, e.fails = 1);
    FAILURE(NOBODY, OPEN_BEYOND_CLAIMS, e.is_beyond_claims = true);
    FAILURE(NOBODY, OPEN_LINE_IN_DOUBT, e.is_line_in_doubt = true);
    FAILURE(NOBODY, OPEN_OTHER_CALLS, e.may_depend_on_others = true);
    FAILURE(NOBODY, OPEN_SLOW, e.kind = FAULT_HANG, e.may_be_slow = true);
    FAILURE(NOBODY, OPEN_MAY_WAIT, e.kind = FAULT_HANG, e.may_wait = true);
    FAILURE(APP, BECAUSE_ALL_FAIL, e.kind = FAULT_HANG, e.passes = 0, e.fails = 1);
    FAILURE(APP, BECAUSE_OF_REPORT, e.simulated.bearing = REPORT_BEARS);
    FAILURE(APP, BECAUSE_OF_STRAY_WRITE, e.leaves_buffer = true);
    FAILURE(APP, BECAUSE_OF_INVALID_CALL, e.is_invalid = true);
}

TEST(oclgrinds_reports_give_a_place_in_the_buffer_and_in_the_source)
{
    SCOPED_ARENA(arena);
    OclgrindLog log = oclgrind_log_read(
        &arena, "\nInvalid read of size 4 at global memory address 0x1fffffffffffc\n"
                "\tKernel: k\n\tAt line 7 (column 9) of input.cl:\n\t  x = in[i - 1];\n\t\n"
                "\nRead-write data race at local memory address 0x1000000000004\n"
                "\tAt line 2 (column 1) of ./sum.h:\n\tAt line 3 (column 1) of input.cl:\n"
                "\nOCLGRIND FATAL ERROR (WorkItem.cpp:1)\nUnsupported instruction: x\n"
                "\nOclgrind: 1000 errors generated - suppressing further errors\n");
    assert_int_equal(log.reports.count, 2);
    const OclgrindReport *read = log.reports.items, *race = read + 1;
    assert_string_equal(read->title, "Invalid read of size 4 at global memory");
    assert_true(read->is_global);
    assert_int_equal(read->offset, -4);
    assert_int_equal(read->line, 7);
    assert_null(read->file);
    assert_int_equal(race->kind, OCLGRIND_READ_RACE);
    assert_false(race->is_global);
    assert_string_equal(race->file, "./sum.h");
    assert_string_equal(log.fatal_error, "Unsupported instruction: x");
    assert_true(log.is_cut_short);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_driver_is_blamed_only_with_clean_tests_and_a_witness),
        cmocka_unit_test(an_app_is_blamed_only_for_what_bears_on_the_values),
        cmocka_unit_test(an_experiment_on_an_unsteady_driver_proves_nothing),
        cmocka_unit_test(failures_are_weighed_in_the_same_way),
        cmocka_unit_test(oclgrinds_reports_give_a_place_in_the_buffer_and_in_the_source),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
