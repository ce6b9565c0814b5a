#include "cuda_examine/ruling.h"
#include "cuda_examine/sanitizer_log.h"
#include "unit.h"

#define CLEAN_BOUNDS                                                                               \
    {                                                                                              \
        .memcheck = CHECK_CLEAN, .writes_outside = NO, .reads_outside = NO                         \
    }

static const Bounds clean = CLEAN_BOUNDS, unchecked = {.writes_outside = NO, .reads_outside = NO},
                    stray_read = {.memcheck = CHECK_REPORTS},
                    stray_write = {.memcheck = CHECK_REPORTS, .reports_write = true};

/* Each row changes a few things in one of these. The first two speak against the driver. */
static const DifferenceEvidence wrong_value = {
    .witness = WITNESS_INDEPENDENT,
    .is_same_model = true,
    .is_same_code = true,
    .suspect = AS_IN_PLAY,
    .on_witness = AS_IN_PLAY,
    .tests = {.bounds = CLEAN_BOUNDS, .races = CHECK_CLEAN}};
static const StopEvidence driver_fault = {.kind = FAULT_CRASH,
                                          .runs_kernel = true,
                                          .suspect = RUN_FAILS,
                                          .independent = RUN_PASSES,
                                          .tests = {.bounds = CLEAN_BOUNDS, .races = CHECK_CLEAN}};
static const StopEvidence app_fault = {.kind = FAULT_CRASH,
                                       .runs_kernel = true,
                                       .suspect = RUN_FAILS,
                                       .tests.bounds.memcheck = CHECK_REPORTS};
static const StopEvidence hang = {
    .kind = FAULT_HANG, .runs_kernel = true, .suspect = RUN_FAILS, .independent = RUN_FAILS};
static const StopEvidence refusal = {
    .kind = FAULT_API_ERROR, .suspect = RUN_FAILS, .independent = RUN_PASSES};

static void check_row(const char *name, Ruling ruling, Basis basis)
{
    if (ruling.basis != basis)
        fail_msg("%s: basis %d, and not %d", name, ruling.basis, basis);
    bool is_open = !blame_of(basis) && !is_harmless(basis);
    assert_int_equal(what_would_rule(basis) != NULL, is_open);
}

/* `e` is the evidence, and the last arguments are assignments to it. */
#define VALUE(basis, ...)                                                                          \
    check_row(#__VA_ARGS__, (e = wrong_value, __VA_ARGS__, rule_on_difference(&e)), basis)
#define STOP(start, basis, ...)                                                                    \
    check_row(#__VA_ARGS__, (e = (start), __VA_ARGS__, rule_on_stop(&e)), basis)

#define ONE_CARD e.witness = WITNESS_NONE, e.is_same_card = true
#define BY_PTX e.witness = WITNESS_PTX, e.is_same_card = true, e.is_same_code = false
#define OTHER_MODEL e.is_same_model = e.is_same_code = false
#define ONCE e.suspect = NEVER_AS_IN_PLAY, e.is_right_alone = true
#define ONE_REPORTED e.suspect = SOMETIMES_OTHERWISE, e.tests.races = CHECK_REPORTS
#define BOTH_VARY e.suspect = e.on_witness = SOMETIMES_OTHERWISE

TEST(the_first_and_last_basis_of_each_blame_have_it)
{
    assert_int_equal(blame_of(APP_LEAVES_BUFFERS), BLAME_APP);
    assert_int_equal(blame_of(APP_FAILS_EVERYWHERE), BLAME_APP);
    assert_int_equal(blame_of(DRIVER_FAILS_ALONE), BLAME_DRIVER);
    assert_int_equal(blame_of(DRIVER_IS_UNSTABLE), BLAME_DRIVER);
    assert_int_equal(blame_of(HARMLESS_ATOMICS), BLAME_NOBODY);
}

TEST(evidence_that_was_never_gathered_blames_nobody)
{
    for (Witness witness = WITNESS_NONE; witness <= WITNESS_INDEPENDENT; witness++)
        assert_non_null(
            what_would_rule(rule_on_difference(&(DifferenceEvidence){.witness = witness}).basis));
    for (FaultKind kind = FAULT_OUT_OF_BOUNDS; kind <= FAULT_HANG; kind++)
        assert_non_null(
            what_would_rule(rule_on_stop(&(StopEvidence){kind, .runs_kernel = true}).basis));
}

TEST(a_wrong_value_is_the_drivers_only_with_clean_tests_and_a_steady_witness)
{
    DifferenceEvidence e;
    VALUE(DRIVER_FAILS_ALONE, e.may_use_reals = true);
    VALUE(DRIVER_FAILS_ALONE, ONCE, e.recurs = true);
    VALUE(DRIVER_FAILS_ALONE, ONCE, e.recurs = true, e.tests.bounds = unchecked, e.tests.races = 0);
    VALUE(UNSURE_NOT_CHECKED, ONCE, e.recurs = true, e.tests.bounds = unchecked, e.tests.races = 0,
          e.may_use_shared_memory = true);
    VALUE(UNSURE_NOT_CHECKED, e.tests.bounds = unchecked);
    VALUE(UNSURE_NOT_CHECKED, e.tests.races = NOT_CHECKED);
    VALUE(UNSURE_REPORT, e.tests.races = CHECK_REPORTS);
    VALUE(UNSURE_REPORT, e.tests.bounds = stray_read);
    VALUE(UNSURE_REPORT, e.tests.bounds.memcheck = CHECK_UNCLEAR);
    VALUE(UNSURE_VARIES, e.depends_on_timing = true);
    VALUE(UNSURE_REFERENCE, e.on_witness = SOMETIMES_OTHERWISE);
    VALUE(UNSURE_REFERENCE, e.on_witness = NEVER_AS_IN_PLAY);
    VALUE(UNSURE_REFERENCE, e.recording_sides_with_suspect = true);
    VALUE(UNSURE_WITNESSES_SPLIT, e.on_witness = NOT_REPEATED);
    VALUE(UNSURE_WITNESSES_SPLIT, e.suspect = NEVER_AS_IN_PLAY, e.recurs = true);
}

TEST(another_model_may_give_other_values)
{
    DifferenceEvidence e;
    VALUE(UNSURE_OTHER_MODEL, OTHER_MODEL);
    VALUE(UNSURE_OTHER_MODEL, e.uses_atomics = true);
    VALUE(UNSURE_OTHER_MODEL, OTHER_MODEL, e.is_one_bit = e.is_low_bit = true);
    VALUE(UNSURE_OTHER_MODEL, OTHER_MODEL, e.recording_sides_with_witness = e.may_use_reals = true);
    VALUE(DRIVER_FAILS_ALONE, OTHER_MODEL, e.recording_sides_with_witness = true);
    VALUE(DRIVER_FAILS_ALONE, OTHER_MODEL, e.is_one_bit = true);
    VALUE(DRIVER_FAILS_ALONE, OTHER_MODEL, e.ptx_sides_with_witness = e.may_use_reals = true);
}

TEST(a_card_is_unstable_only_beside_a_lasting_witness_or_after_unrelated_flips)
{
    DifferenceEvidence e;
    VALUE(DRIVER_IS_UNSTABLE, ONCE, e.witness_outlasts = true);
    VALUE(DRIVER_IS_UNSTABLE, e.suspect = SOMETIMES_OTHERWISE, e.witness_outlasts = true);
    VALUE(UNSURE_CHANCE, ONCE);
    VALUE(UNSURE_CHANCE, ONCE, e.witness_outlasts = e.may_use_atomics = true);
    VALUE(UNSURE_CHANCE, ONE_CARD, ONCE, e.is_one_bit = true);
    VALUE(DRIVER_IS_UNSTABLE, ONE_CARD, ONCE, e.card_flips_bits = true);
    VALUE(UNSURE_REPORT, ONE_CARD, ONCE, e.card_flips_bits = true, e.tests.races = CHECK_REPORTS);
}

TEST(a_race_needs_values_that_vary_and_a_report_or_a_second_card)
{
    DifferenceEvidence e;
    VALUE(APP_RACES, ONE_CARD, BOTH_VARY, e.tests.races = CHECK_REPORTS);
    VALUE(APP_RACES, BOTH_VARY);
    VALUE(APP_RACES, ONE_REPORTED, OTHER_MODEL, e.varies_mostly = true);
    VALUE(UNSURE_REPORT, ONE_REPORTED, OTHER_MODEL);
    VALUE(UNSURE_REPORT, ONE_REPORTED, e.varies_mostly = true);
    VALUE(APP_RACES, BOTH_VARY, e.is_same_card = e.varies_mostly = true);
    VALUE(UNSURE_VARIES, ONE_CARD, BOTH_VARY, e.varies_mostly = true);
    VALUE(UNSURE_VARIES, BY_PTX, BOTH_VARY, e.varies_mostly = true);
    VALUE(UNSURE_CHANCE, ONE_CARD, ONCE, e.tests.races = CHECK_REPORTS);
    VALUE(UNSURE_CHANCE, ONE_CARD, BOTH_VARY, e.tests.races = CHECK_REPORTS, e.is_one_bit = true);
    VALUE(UNSURE_WITNESSES_SPLIT, BOTH_VARY, e.is_same_card = true);
    VALUE(UNSURE_WITNESSES_SPLIT, BOTH_VARY, e.is_one_bit = true);
    VALUE(UNSURE_WITNESSES_SPLIT, BOTH_VARY, e.may_use_atomics = e.varies_mostly = true);
    VALUE(HARMLESS_ATOMICS, BOTH_VARY, e.may_use_atomics = e.uses_atomics = e.varies_mostly = true);
    VALUE(UNSURE_CHANCE, ONE_CARD, BOTH_VARY, e.may_use_atomics = e.uses_atomics = true);
}

TEST(another_build_blames_the_driver_only_with_a_good_recording)
{
    DifferenceEvidence e;
    VALUE(UNSURE_OTHER_BUILD, BY_PTX);
    VALUE(UNSURE_OTHER_BUILD, BY_PTX, e.tests.is_compiled = true);
    VALUE(UNSURE_OTHER_BUILD, BY_PTX, e.recording_sides_with_witness = true);
    VALUE(UNSURE_OTHER_BUILD, BY_PTX, e.may_use_reals = e.task_goes_wrong = true);
    VALUE(HARMLESS_OTHER_BUILD, BY_PTX, e.may_use_reals = e.recording_sides_with_suspect = true);
    VALUE(DRIVER_MISCOMPILES, BY_PTX, e.recording_sides_with_suspect = true);
    VALUE(DRIVER_MISCOMPILES, BY_PTX, e.tests.is_compiled = e.recording_sides_with_witness = true);
    VALUE(UNSURE_NOT_CHECKED, BY_PTX, e.recording_sides_with_suspect = true,
          e.tests.bounds = unchecked);
}

TEST(checksums_blame_the_driver_only_on_the_same_model)
{
    DifferenceEvidence e;
    VALUE(DRIVER_FAILS_ALONE, e.witness = WITNESS_CHECKSUMS, e.recurs = true);
    VALUE(UNSURE_CHANCE, e.witness = WITNESS_CHECKSUMS);
    VALUE(UNSURE_VARIES, e.witness = WITNESS_CHECKSUMS, e.varies_mostly = true);
    VALUE(UNSURE_OTHER_MODEL, e.witness = WITNESS_CHECKSUMS, e.recurs = true, OTHER_MODEL);
    VALUE(UNSURE_INPUTS, e.witness = WITNESS_CHECKSUMS, e.recurs = e.inputs_may_differ = true);
    VALUE(UNSURE_NOT_CHECKED, e.witness = WITNESS_CHECKSUMS, e.recurs = true,
          e.tests.bounds = unchecked);
}

TEST(a_stray_access_explains_values_only_if_it_writes_or_changes_them)
{
    DifferenceEvidence e;
    VALUE(APP_LEAVES_BUFFERS, e.tests.bounds = stray_write);
    VALUE(APP_LEAVES_BUFFERS, e.tests.bounds.reads_outside = YES);
    VALUE(UNSURE_REPORT, e.tests.bounds = stray_write, e.tests.is_compiled = true);
    VALUE(APP_LEAVES_BUFFERS, e.tests.bounds = e.tests.from_ptx = stray_write,
          e.tests.is_compiled = true);
}

TEST(a_fault_is_the_apps_only_with_an_invalid_access_that_no_witness_avoids)
{
    StopEvidence e;
    STOP(app_fault, APP_LEAVES_BUFFERS, e.from_ptx = RUN_FAILS);
    STOP(app_fault, APP_LEAVES_BUFFERS, e.tests.bounds = stray_write, e.independent = RUN_PASSES);
    STOP(app_fault, UNSURE_REPORT, e.independent = RUN_PASSES);
    STOP(app_fault, UNSURE_CHANCE, e.suspect = RUN_PASSES);
    STOP(app_fault, UNSURE_NO_WITNESS, e.ends_process = true);
    STOP(app_fault, UNSURE_NO_WITNESS, e.tests.bounds.memcheck = CHECK_UNCLEAR);
    STOP(app_fault, UNSURE_NO_WITNESS, e.tests.is_compiled = true);
    STOP(app_fault, APP_LEAVES_BUFFERS, e.tests.is_compiled = true, e.tests.from_ptx = stray_read);
    STOP(app_fault, UNSURE_OTHER_BUILD, e.tests.bounds = stray_write, e.from_ptx = RUN_PASSES,
         e.tests.tried_ptx = true, e.tests.from_ptx = clean);
    STOP(app_fault, HARMLESS_WHEN_IN_PLACE, e.kind = FAULT_OUT_OF_BOUNDS,
         e.tests.bounds = ((Bounds){CHECK_UNCLEAR, .is_doubtful = true}));
}

TEST(without_the_sanitizer_only_an_independent_witness_blames_the_app)
{
    StopEvidence e, unsanitized = {FAULT_CRASH, .runs_kernel = true, .suspect = RUN_FAILS};
    STOP(unsanitized, APP_FAILS_EVERYWHERE, e.independent = RUN_FAILS);
    STOP(unsanitized, UNSURE_NOT_CHECKED, e.from_ptx = RUN_FAILS);
    STOP(unsanitized, UNSURE_NOT_CHECKED, e.independent = RUN_PASSES, e.tests.bounds = unchecked);
    STOP(unsanitized, UNSURE_WITNESSES_SPLIT, e.independent = RUN_FAILS, e.passed_for_app = true);
    STOP(unsanitized, UNSURE_WITNESSES_SPLIT, e.independent = RUN_FAILS, e.ends_process = true);
    STOP(unsanitized, UNSURE_WITNESSES_SPLIT, e.independent = RUN_FAILS,
         e.tests.is_compiled = true);
}

TEST(a_fault_is_the_drivers_only_if_a_witness_gets_through_cleanly)
{
    StopEvidence e;
    STOP(driver_fault, DRIVER_FAILS_ALONE, e.from_ptx = RUN_FAILS);
    STOP(driver_fault, UNSURE_REPORT, e.tests.races = CHECK_REPORTS);
    STOP(driver_fault, UNSURE_OTHER_BUILD, e.independent = 0, e.from_ptx = RUN_PASSES);
    STOP(driver_fault, DRIVER_MISCOMPILES, e.independent = 0, e.from_ptx = RUN_PASSES,
         e.tests.is_compiled = true, e.tests.bounds = stray_write, e.tests.from_ptx = clean);
    STOP(driver_fault, UNSURE_CHANCE, e.suspect = RUN_PASSES);
    STOP(driver_fault, UNSURE_WITNESSES_SPLIT, e.suspect = RUN_PASSES, e.fails_again = true);
    STOP(driver_fault, DRIVER_FAILS_ALONE, e.suspect = RUN_PASSES,
         e.fails_again = e.witness_plays = true, e.tests.bounds = unchecked, e.tests.races = 0);
    STOP(driver_fault, UNSURE_NO_WITNESS, e.suspect = e.from_ptx = RUN_PASSES, e.independent = 0,
         e.fails_again = true);
}

TEST(a_hang_is_the_apps_only_if_it_hangs_on_a_witness_and_waits_for_nothing)
{
    StopEvidence e;
    STOP(hang, APP_FAILS_EVERYWHERE, e.from_ptx = RUN_FAILS);
    STOP(hang, APP_FAILS_EVERYWHERE, e.independent = 0, e.from_ptx = RUN_FAILS);
    STOP(hang, UNSURE_NO_WITNESS, e.independent = 0);
    STOP(hang, UNSURE_NO_WITNESS, e.tests.is_compiled = true);
    STOP(hang, UNSURE_WITNESSES_SPLIT, e.from_ptx = RUN_PASSES);
    STOP(hang, UNSURE_WAITS, e.may_wait = true);
    STOP(hang, UNSURE_WAITS, e.passed_for_app = true);
    STOP(hang, UNSURE_SLOW, e.is_slow = true);
    STOP(hang, UNSURE_NOT_CHECKED, e.independent = RUN_PASSES);
    STOP(driver_fault, DRIVER_FAILS_ALONE, e.kind = FAULT_HANG);
}

TEST(a_refused_call_is_the_apps_only_if_it_is_invalid)
{
    StopEvidence e;
    STOP(refusal, DRIVER_FAILS_ALONE, e.fails_again = true);
    STOP(refusal, APP_CALL_IS_INVALID, e.is_invalid = true);
    STOP(refusal, UNSURE_SLOW, e.kind = FAULT_HANG);
    STOP(refusal, UNSURE_LIMITS, e.is_beyond_limits = true);
    STOP(refusal, UNSURE_WITNESSES_SPLIT, e.independent = RUN_FAILS);
    STOP(refusal, UNSURE_NO_WITNESS, e.independent = 0);
    STOP(refusal, UNSURE_CHANCE, e.suspect = RUN_PASSES);
}

static bool proves_with(BitFlip third)
{
    BitFlip flips[] = {{"a", 0x1000, 9, true}, {"a", 0x2000, 17, true}, third};
    return flips_prove_card((BitFlips){flips, COUNT_OF(flips), COUNT_OF(flips)});
}

TEST(flips_prove_a_card_unstable_only_if_no_one_race_explains_them)
{
    assert_true(proves_with((BitFlip){"b", 0x3000, 30, false}));
    assert_true(proves_with((BitFlip){"a", 0x3000, 30, true}));
    assert_false(proves_with((BitFlip){"a", 0x3000, 30, false}));
    assert_false(proves_with((BitFlip){"b", 0x2004, 30, false}));
    assert_false(proves_with((BitFlip){"b", 0x3000, 9, false}));
}

#define LINE(text) "========= " text "\n"
#define BAD_WRITE                                                                                  \
    LINE("Invalid __global__ write of size 4 bytes")                                               \
    LINE("    at poke+0x90")                                                                       \
    LINE("    by thread (0,0,0) in block (0,0,0)")                                                 \
    LINE("    Access to 0x7fede6a00400 is out of bounds")                                          \
    LINE("    and is 1 bytes after the nearest allocation at 0x7fede6a00000 of size 1,024 bytes")  \
    LINE("")

TEST(a_report_has_its_address_and_counts_only_for_its_own_kernel)
{
    SCOPED_ARENA(arena);
    SanitizerLog log = sanitizer_log_parse(&arena, "noise\n" BAD_WRITE, "poke");
    assert_int_equal(log.reports.count, 1);
    assert_true(log.reports.items->names_kernel);
    assert_true(log.reports.items->is_write);
    assert_int_equal(log.reports.items->address, 0x7fede6a00400);
    assert_false(sanitizer_log_parse(&arena, BAD_WRITE, "oke").reports.items->names_kernel);
    assert_false(sanitizer_log_parse(&arena, BAD_WRITE, "thread").reports.items->names_kernel);
}

TEST(a_report_in_a_function_belongs_to_the_kernel_that_calls_it)
{
    static const char *const outputs[] = {
        LINE("Invalid __shared__ read of size 8 bytes") LINE("    at _Z4stepi+0x10 in a.cu:3")
            LINE("        Device Frame: _Z3runv+0x40 in a.cu:9"),
        LINE("Invalid __local__ read of size 8 bytes") LINE("    at 0x10 in a.cu:3:_Z3runv"),
        LINE("Error: Race reported between Write access at $_Z3runv$_Z4stepi+0xa0"),
        LINE("Barrier error detected. Divergent thread(s) in block.") LINE("    at _Z3runv+0x40")};
    SCOPED_ARENA(arena);
    FOR_EACH_ROW (output, outputs) {
        SanitizerLog log = sanitizer_log_parse(&arena, *output, "_Z3runv");
        assert_int_equal(log.reports.count, 1);
        assert_true(log.reports.items->names_kernel);
        assert_null(log.refusal);
    }
}

TEST(a_log_is_clean_only_with_a_summary_and_no_complaint)
{
    static const char *const unclean[] = {
        "", LINE("COMPUTE-SANITIZER"), LINE("ERROR SUMMARY: 1 error"),
        LINE("Warning: kernel skipped") LINE("ERROR SUMMARY: 0 errors"),
        LINE("Error: Device not supported.") LINE("ERROR SUMMARY: 0 errors")};
    SCOPED_ARENA(arena);
    FOR_EACH_ROW (output, unclean)
        assert_false(sanitizer_log_parse(&arena, *output, "k").is_clean);
    assert_non_null(sanitizer_log_parse(&arena, unclean[4], "k").refusal);
    assert_true(sanitizer_log_parse(&arena, LINE("ERROR SUMMARY: 0 errors"), "k").is_clean);
    assert_true(
        sanitizer_log_parse(
            &arena, LINE("RACECHECK SUMMARY: 0 hazards displayed (0 errors, 0 warnings)"), "k")
            .is_clean);
}

TEST(a_warning_of_a_race_is_not_held_against_a_kernel_with_atomics)
{
    SCOPED_ARENA(arena);
    SanitizerLog log =
        sanitizer_log_parse(&arena,
                            "========= Warning: Race reported between Write access at sort+0x3160\n"
                            "=========     and Read access at sort+0x3330 [5288 hazards]\n"
                            "========= Error: Race reported between Write access at sort+0x10\n",
                            "sort");
    assert_false(report_counts(&log.reports.items[0], true));
    assert_true(report_counts(&log.reports.items[0], false));
    assert_true(report_counts(&log.reports.items[1], true));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_first_and_last_basis_of_each_blame_have_it),
        cmocka_unit_test(evidence_that_was_never_gathered_blames_nobody),
        cmocka_unit_test(a_wrong_value_is_the_drivers_only_with_clean_tests_and_a_steady_witness),
        cmocka_unit_test(another_model_may_give_other_values),
        cmocka_unit_test(a_card_is_unstable_only_beside_a_lasting_witness_or_after_unrelated_flips),
        cmocka_unit_test(a_warning_of_a_race_is_not_held_against_a_kernel_with_atomics),
        cmocka_unit_test(a_race_needs_values_that_vary_and_a_report_or_a_second_card),
        cmocka_unit_test(another_build_blames_the_driver_only_with_a_good_recording),
        cmocka_unit_test(checksums_blame_the_driver_only_on_the_same_model),
        cmocka_unit_test(a_stray_access_explains_values_only_if_it_writes_or_changes_them),
        cmocka_unit_test(a_fault_is_the_apps_only_with_an_invalid_access_that_no_witness_avoids),
        cmocka_unit_test(without_the_sanitizer_only_an_independent_witness_blames_the_app),
        cmocka_unit_test(a_fault_is_the_drivers_only_if_a_witness_gets_through_cleanly),
        cmocka_unit_test(a_hang_is_the_apps_only_if_it_hangs_on_a_witness_and_waits_for_nothing),
        cmocka_unit_test(a_refused_call_is_the_apps_only_if_it_is_invalid),
        cmocka_unit_test(flips_prove_a_card_unstable_only_if_no_one_race_explains_them),
        cmocka_unit_test(a_report_has_its_address_and_counts_only_for_its_own_kernel),
        cmocka_unit_test(a_report_in_a_function_belongs_to_the_kernel_that_calls_it),
        cmocka_unit_test(a_log_is_clean_only_with_a_summary_and_no_complaint),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
