#include "base/copy.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "judge/disturbances.h"
#include "stress/kill_points.h"
#include "stress/loss.h"
#include "unit.h"
#include "watch/resumption.h"

#include <math.h>
#include <stdio.h>

TEST(a_disturbance_is_written_as_it_was_read)
{
    SCOPED_ARENA(memory);
    static const char *const texts[] = {
        "quit@30%",          "quit=0.5@12",          "kill@0:create:state.tmp",
        "suspend=4@0.125%",  "kill@43%:write:a@b:2", "kill@43%:write:part:7:0",
        "throttle=75@1",     "client-gone=30@50%",   "move=/etc/a.icd@10%",
        "move=device:1@10%", "kill@1:rename:a:b"};
    FOR_EACH_ROW (text, texts) {
        Disturbance read;
        assert_true(disturbance_parse(&memory, *text, &read, IGNORED_ERROR));
        assert_string_equal(disturbance_text(&memory, &read), *text);
    }
}

TEST(a_malformed_disturbance_is_refused)
{
    SCOPED_ARENA(memory);
    static const char *const texts[] = {"",
                                        "quit",
                                        "quit@",
                                        "stop@1",
                                        "quit@101%",
                                        "quit@-1",
                                        "quit=x@1",
                                        "throttle=100@1",
                                        "move@1",
                                        "move=device:x@1",
                                        "kill@1:",
                                        "kill@1:write",
                                        "kill@1:write:",
                                        "kill@1:chmod:a",
                                        "quit@1:write:a",
                                        "quit@nan",
                                        "kill=1@1:write:a",
                                        "kill@1:write:a:-1"};
    FOR_EACH_ROW (text, texts)
        assert_false(disturbance_parse(&memory, *text, &(Disturbance){0}, IGNORED_ERROR));
}

/* This app saves at each report, and tells of that in the next. */
typedef struct {
    double speed; /* It does this share of its task in a second. */
    double grain; /* It reports a multiple of this. */
    double base;  /* It reports at least this, as if setting up were a part of the work. */
    unsigned loading_reports;
} SimulatedApp;

static double simulate(Arena *memory, const SimulatedApp *app, unsigned start, double done,
                       double until, StatusReports *reports)
{
    for (unsigned i = 0; i < app->loading_reports; i++)
        *LIST_ADD(memory, reports) = (StatusReport){.start = start};
    for (bool has_saved = false; done < until; has_saved = true) {
        done = fmin(1, done + app->speed);
        double shown = floor(done / app->grain) * app->grain;
        *LIST_ADD(memory, reports) = (StatusReport){0, app->base + (1 - app->base) * shown, start,
                                                    .checkpointed = has_saved};
    }
    return done - app->speed;
}

static ResumptionKind restart(uint64_t *seed, bool resumes)
{
    SCOPED_ARENA(memory);
    static const double grains[] = {1e-9, 0.01, 0.1, 0.3}, bases[] = {0, 0, 0.05, 0.3};
    SimulatedApp app = {1.0 / (6 + next_random(seed, 200)), grains[next_random(seed, 4)],
                        bases[next_random(seed, 4)], next_random(seed, 4)};
    StatusReports reports = {0};
    double saved = simulate(&memory, &app, 0, 0, (5 + next_random(seed, 90)) / 100.0, &reports);
    app.speed *= 0.3 + next_random(seed, 170) / 100.0;
    simulate(&memory, &app, 1, resumes ? saved : 0, 1, &reports);
    return resumption_after(reports, 0, (Remainder){0, 0}).kind;
}

TEST(an_app_that_starts_over_is_never_taken_to_go_on)
{
    uint64_t seed = 1;
    unsigned found = 0;
    for (int round = 0; round < 5000; round++) {
        ResumptionKind kind = restart(&seed, false);
        assert_int_not_equal(kind, RESUMPTION_WENT_ON);
        assert_int_not_equal(kind, RESUMPTION_WENT_BACK);
        found += kind == RESUMPTION_STARTED_OVER;
    }
    assert_in_range(found, 3500, 5000);
}

TEST(an_app_that_goes_on_is_never_taken_to_start_over)
{
    uint64_t seed = 2;
    unsigned found = 0;
    for (int round = 0; round < 5000; round++) {
        ResumptionKind kind = restart(&seed, true);
        assert_int_not_equal(kind, RESUMPTION_STARTED_OVER);
        found += kind == RESUMPTION_WENT_ON;
    }
    assert_in_range(found, 3500, 5000);
}

TEST(a_start_that_is_cut_short_after_starting_over_is_not_taken_to_go_on)
{
    SCOPED_ARENA(memory);
    SimulatedApp app = {0.125, 1e-9, 0, 0};
    StatusReports reports = {0};
    simulate(&memory, &app, 0, 0, 0.75, &reports);
    simulate(&memory, &app, 1, 0, 0.125, &reports);
    assert_true(is_behind_checkpoint(reports));
    assert_int_equal(resumption_after(reports, 0, (Remainder){8, 0}).kind, RESUMPTION_UNKNOWN);
}

TEST(an_app_that_shows_its_saved_fraction_and_starts_over_is_not_taken_to_go_on)
{
    SCOPED_ARENA(memory);
    SimulatedApp app = {0.05, 1e-9, 0, 0};
    StatusReports falling = {0}, standing = {0};
    double saved = simulate(&memory, &app, 0, 0, 0.5, &falling);
    LIST_EXTEND(&memory, &standing, falling);
    *LIST_ADD(&memory, &falling) = (StatusReport){0, saved, .start = 1};
    simulate(&memory, &app, 1, 0, 1, &falling);
    assert_int_equal(resumption_after(falling, 0, (Remainder){20, 0}).kind,
                     RESUMPTION_STARTED_OVER);

    simulate(&memory, &app, 1, 0, 1, &standing);
    FOR_EACH (report, standing)
        report->fraction = report->start ? fmax(report->fraction, saved) : report->fraction;
    assert_int_equal(resumption_after(standing, 0, (Remainder){20, 0}).kind, RESUMPTION_UNKNOWN);
}

TEST(a_start_without_reports_went_on_only_if_it_finished_soon)
{
    SCOPED_ARENA(memory);
    DisturbanceLog log = {.plan = &(DisturbancePlan){.whole_task_reports = 10}};
    simulate(&memory, &(SimulatedApp){0.1, 1e-9, 0, 0}, 0, 0, 0.95, &log.reports);
    Observation observation = {.protocol = &boinc_protocol, .disturbed = &log, .time.active = 11};
    *LIST_ADD(&memory, &observation.starts) = (AppStart){.app_exit.known = true};
    Disturbed kill = {.ended_at = 10};
    assert_int_equal(resumption_of(&observation, &kill).kind, RESUMPTION_WENT_ON);
    observation.time.active = 20;
    assert_int_equal(resumption_of(&observation, &kill).kind, RESUMPTION_UNKNOWN);
}

/* This app reports its fraction every tenth second, and at once if it has read a checkpoint. */
static ResumptionKind restart_seldom(double shown_at_once, double done)
{
    SCOPED_ARENA(memory);
    StatusReports reports = {0};
    for (unsigned second = 1; second <= 12; second++)
        *LIST_ADD(&memory, &reports) =
            (StatusReport){0, second < 10 ? 0 : 0.4, 0, .checkpointed = second > 1};
    double shown = shown_at_once;
    for (unsigned second = 1; shown < 1; second++) {
        done += 0.05;
        shown = done >= 1 ? 1 : second % 10 ? shown : done;
        *LIST_ADD(&memory, &reports) = (StatusReport){0, shown, 1, .checkpointed = second > 1};
    }
    return resumption_after(reports, 0, (Remainder){0, 0}).kind;
}

TEST(an_app_that_reports_seldom_is_judged_by_its_first_two_fractions)
{
    assert_int_equal(restart_seldom(0.44, 0.44), RESUMPTION_WENT_ON);
    assert_int_equal(restart_seldom(0, 0.44), RESUMPTION_WENT_ON);
    assert_int_equal(restart_seldom(0, 0), RESUMPTION_UNKNOWN);
    assert_int_equal(restart_seldom(0.44, 0), RESUMPTION_UNKNOWN);
}

TEST(a_late_first_fraction_that_happens_to_reach_the_checkpoint_shows_nothing)
{
    SCOPED_ARENA(memory);
    StatusReports reports = {0};
    simulate(&memory, &(SimulatedApp){0.05, 1e-9, 0, 0}, 0, 0, 0.55, &reports);
    simulate(&memory, &(SimulatedApp){0.05, 0.5, 0, 0}, 1, 0, 1, &reports);
    assert_int_equal(resumption_after(reports, 0, (Remainder){0, 0}).kind, RESUMPTION_UNKNOWN);
}

typedef struct {
    OperationKind kind;
    const char *name; /* A # stands for the checkpoint's number, and a % for its parity. */
    unsigned writes;
} Step;

static const char *points_of(Arena *memory, const Step *steps, unsigned most_writes)
{
    DisturbanceLog log = {0};
    Undisturbed undisturbed = {{.observation = &(Observation){0}}, &log, .checkpoints = 8};
    for (unsigned second = 1; second <= 9; second++) {
        *LIST_ADD(memory, &log.reports) = (StatusReport){second, .checkpointed = second > 1};
        for (const Step *step = steps; step->name; step++) {
            FileOperation *operation = LIST_ADD(memory, &log.operations);
            *operation =
                (FileOperation){step->kind, step->writes > 0, step->writes ? step->writes : 1,
                                starts_with(step->name, "out"), .at = second + 0.1};
            const char *name = text_replace(memory, step->name, "%", second % 2 ? "1" : "0");
            snprintf(operation->name, sizeof operation->name, "%s",
                     text_replace(memory, name, "#", text_format(memory, "%u", 7 * second)));
        }
    }
    Words texts = {0};
    FOR_EACH (found, find_kill_points(memory, &undisturbed, most_writes).recurring)
        words_format(memory, &texts, "%s:%s:%u", operation_word(found->point.kind),
                     found->point.pattern, found->point.number);
    return words_join(memory, texts, " ");
}

TEST(each_operation_of_a_checkpoint_is_a_kill_point)
{
    SCOPED_ARENA(memory);
    const Step steps[] = {{OPERATION_WRITE, "out", 3},
                          {OPERATION_CREATE, "a*", 0},
                          {OPERATION_WRITE, "a*", 2},
                          {OPERATION_RENAME, "a*", 0},
                          {0}};
    assert_string_equal(points_of(&memory, steps, 16),
                        "write:out:0 create:a\\*:0 write:a\\*:1 write:a\\*:2 rename:a\\*:0");
}

TEST(many_writes_are_thinned_but_the_first_and_the_last_stay)
{
    SCOPED_ARENA(memory);
    const Step steps[] = {{OPERATION_WRITE, "a", 1001}, {0}};
    assert_string_equal(points_of(&memory, steps, 3), "write:a:1 write:a:501 write:a:1001");
}

TEST(files_that_take_turns_are_both_tried_and_numbered_ones_get_a_pattern)
{
    SCOPED_ARENA(memory);
    const Step steps[] = {{OPERATION_CREATE, "a%", 0}, {OPERATION_CREATE, "b#.x", 0}, {0}};
    assert_string_equal(points_of(&memory, steps, 3), "create:a1:0 create:b[0-9]*.x:0 create:a0:0");
}

TEST(a_gzipped_result_is_read_unpacked)
{
    SCOPED_ARENA(memory);
    AUTO_REMOVE const char *folder = NULL;
    assert_true(make_temporary_directory(&memory, NULL, &folder, IGNORED_ERROR));
    const char *plain = path_join(&memory, folder, "a"), *packed = path_join(&memory, folder, "b");
    assert_true(file_write(plain, "one\ntwo\n", 0600, IGNORED_ERROR));
    assert_true(file_gzip(plain, packed, IGNORED_ERROR));
    assert_string_equal(result_beginning(&memory, packed, 5).items, "one\nt");
    assert_string_equal(result_beginning(&memory, plain, 99).items, "one\ntwo\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_disturbance_is_written_as_it_was_read),
        cmocka_unit_test(a_malformed_disturbance_is_refused),
        cmocka_unit_test(an_app_that_starts_over_is_never_taken_to_go_on),
        cmocka_unit_test(an_app_that_goes_on_is_never_taken_to_start_over),
        cmocka_unit_test(a_start_that_is_cut_short_after_starting_over_is_not_taken_to_go_on),
        cmocka_unit_test(
            an_app_that_shows_its_saved_fraction_and_starts_over_is_not_taken_to_go_on),
        cmocka_unit_test(a_start_without_reports_went_on_only_if_it_finished_soon),
        cmocka_unit_test(an_app_that_reports_seldom_is_judged_by_its_first_two_fractions),
        cmocka_unit_test(a_late_first_fraction_that_happens_to_reach_the_checkpoint_shows_nothing),
        cmocka_unit_test(each_operation_of_a_checkpoint_is_a_kill_point),
        cmocka_unit_test(many_writes_are_thinned_but_the_first_and_the_last_stay),
        cmocka_unit_test(files_that_take_turns_are_both_tried_and_numbered_ones_get_a_pattern),
        cmocka_unit_test(a_gzipped_result_is_read_unpacked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
