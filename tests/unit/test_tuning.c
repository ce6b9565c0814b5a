/* The search and its statistics are tried on made-up hosts whose true speeds are known. */
#include "tune/ranking.h"
#include "tune/rates.h"
#include "tune/search.h"
#include "tune/student.h"
#include "unit.h"

#include <math.h>
#include <stdlib.h>

/* These are a sweep's tasks an hour and seconds a trial, for 1 task at once and upward. */
typedef struct {
    long counts;
    size_t variants;
    double speeds[12], seconds[12];
} Curve;

/* They were measured on an H200, with the tasks of scripts/explaining/tuning.py. */
static const Curve sieve = {8,
                            3,
                            {858, 1755, 1934, 1887, 1806, 1792, 1800, 1788},
                            {4.3, 10.4, 12.5, 19.5, 23.8, 29.2, 33.4, 37.2}};
static const Curve genefer = {
    12,
    2,
    {860, 1779, 2472, 2995, 3047, 2899, 2861, 2802, 2821, 2833, 2880, 2911},
    {4.2, 9.2, 11.7, 12.9, 16, 19.7, 22.9, 25.3, 28.9, 31, 32.5, 35.1}};
/* The search was not shaped on these two sweeps. */
static const Curve genefer_second = {
    12,
    2,
    {710, 1461, 2156, 2745, 2960, 3082, 2963, 2864, 2900, 2813, 2775, 2839},
    {5.1, 10.3, 13.6, 14.4, 16.4, 18.9, 23, 25.5, 28.3, 31.3, 33.9, 37}};
static const Curve genefer_third = {
    12,
    2,
    {768, 1584, 2362, 2939, 2931, 3017, 2792, 2719, 2784, 2752, 2904, 2781},
    {4.7, 9.1, 12.5, 13.6, 16.2, 19.6, 23.1, 26.5, 29.8, 31.5, 35, 37}};

typedef struct {
    Arena *arena;
    unsigned short seed[3];
    double noise;
    double stumbles;   /* This share of the trials is slowed by a fifth. */
    double saturation; /* The card is full with so many tasks. */
    double second_variant;
    long wrong_from;    /* So many tasks at once give wrong results, unless it is 0. */
    const Curve *curve; /* If it is set, the speeds are these. */
    size_t trials;
    double seconds;
} Host;

static double true_speed(const Host *host, const Setting *setting)
{
    if (host->curve)
        return host->curve->speeds[setting->tasks - 1];
    return fmin((double)setting->tasks, host->saturation) *
           (text_equal(setting->arguments, "-b") ? host->second_variant : 1);
}

static bool try_row(void *context, Row *row, Error *error)
{
    (void)error;
    Host *host = context;
    double normal = sqrt(-2 * log(1 - erand48(host->seed))) * cos(2 * M_PI * erand48(host->seed));
    double rate = true_speed(host, &row->setting) * exp(host->noise * normal) *
                  (erand48(host->seed) < host->stumbles ? 0.8 : 1);
    bool is_wrong = host->wrong_from && row->setting.tasks >= host->wrong_from;
    *LIST_ADD(host->arena, &row->trials) =
        (Measurement){.results_match = is_wrong ? NO : YES, .finished = 1, .rate = rate};
    host->trials++;
    host->seconds += host->curve ? host->curve->seconds[row->setting.tasks - 1] : 0;
    return true;
}

/* Without a curve, the space has 6 numbers of tasks and 4 variants. It gives the setting that would
 * be advised. */
static Setting tuned(Host *host)
{
    Arena *arena = host->arena;
    Task task = task_new();
    task.version.usage = (Usage){"", "", "NVIDIA", .gpu_count = 1};
    TuneRequest request = {.options.variants = WORDS(arena, "-a", "-b", "-c")};
    for (long count = 1; host->curve && count <= host->curve->counts; count++) {
        *LIST_ADD(arena, &request.options.task_counts) = count;
        request.options.variants.count = host->curve->variants - 1;
    }
    Space space;
    Table table = {0};
    Error error;
    assert_true(space_of_task(arena, &request, &task, MOST_TASKS_AT_ONCE, &space, &error));
    Search search = {arena, &space, &table, 6, try_row, host};
    Row *present = row_at(&search, space_present(&space));
    try_row(host, present, &error);
    assert_true(search_space(&search, false, &error));
    assert_true(repeat_close_settings(&search, &error));
    return (winner_of(&table) ? winner_of(&table) : present)->setting;
}

enum { SEARCHES = 500 };

TEST(where_nothing_matters_a_gain_is_hardly_ever_claimed)
{
    static const struct {
        double noise, stumbles;
    } hosts[] = {{0.002, 0}, {0.02, 0}, {0.1, 0}, {0.005, 0.1}, {0.02, 0.3}};
    FOR_EACH_ROW (kind, hosts) {
        SCOPED_ARENA(arena);
        Host host = {&arena, {1, 2, 3}, kind->noise, kind->stumbles, 1, .second_variant = 1};
        unsigned claims = 0;
        for (int i = 0; i < SEARCHES; i++)
            claims += tuned(&host).changes > 0;
        print_message("noise %g, stumbles %g: %u claims\n", kind->noise, kind->stumbles, claims);
        assert_in_range(claims, 0, SEARCHES / 100);
    }
}

TEST(the_simplest_of_the_best_is_found_in_fewer_trials_than_there_are_settings)
{
    SCOPED_ARENA(arena);
    Host host = {&arena, {4, 5, 6}, 0.01, 0, 2.6, .second_variant = 1.1};
    unsigned exact = 0;
    for (int i = 0; i < SEARCHES; i++) {
        Setting best = tuned(&host);
        assert_true(true_speed(&host, &best) > 0.99 * 2.6 * 1.1);
        exact += best.tasks == 3;
    }
    print_message("%u exact, %zu trials\n", exact, host.trials);
    assert_in_range(exact, 9 * SEARCHES / 10, SEARCHES);
    assert_in_range(host.trials / SEARCHES, 1, 20);
}

TEST(on_the_curves_of_real_apps_the_best_is_found_and_mostly_quickly)
{
    static const struct {
        const Curve *curve;
        unsigned least_close;
        double share_of_sweep;
    } cases[] = {{&sieve, SEARCHES, 0.25},
                 {&genefer, SEARCHES, 0.25},
                 {&genefer_second, 19 * SEARCHES / 20, 0.33},
                 {&genefer_third, 19 * SEARCHES / 20, 0.36}};
    FOR_EACH_ROW (one, cases) {
        double sweep = 0, fastest = 0, seconds = 0;
        for (long i = 0; i < one->curve->counts; i++) {
            sweep += (double)one->curve->variants * one->curve->seconds[i];
            fastest = fmax(fastest, one->curve->speeds[i]);
        }
        SCOPED_ARENA(arena);
        Host host = {&arena, {3, 1, 4}, .noise = 0.01, .curve = one->curve};
        unsigned quick = 0, close = 0;
        for (int i = 0; i < SEARCHES; i++) {
            host.seconds = one->curve->seconds[0]; /* The survey is one task alone. */
            Setting best = tuned(&host);
            close += true_speed(&host, &best) >= 0.97 * fastest;
            quick += host.seconds <= sweep * one->share_of_sweep;
            seconds += host.seconds;
        }
        print_message("%u are within 3 %% of the best, in %.2f of the sweep's time on average\n",
                      close, seconds / SEARCHES / sweep);
        assert_in_range(close, one->least_close, SEARCHES);
        assert_in_range(quick, 2 * SEARCHES / 3, SEARCHES);
    }
}

TEST(a_slow_trial_seldom_ends_the_climb_early)
{
    static const Curve gradual = {6, 2, {100, 130, 145, 152, 153, 153}, {0}};
    SCOPED_ARENA(arena);
    Host host = {&arena, {2, 7, 1}, 0.01, .stumbles = 0.1, .curve = &gradual};
    unsigned close = 0;
    for (int i = 0; i < SEARCHES; i++) {
        Setting best = tuned(&host);
        close += true_speed(&host, &best) >= 0.97 * 153;
    }
    print_message("%u are within 3 %% of the best\n", close);
    assert_in_range(close, 9 * SEARCHES / 10, SEARCHES);
}

TEST(a_load_that_gives_wrong_results_never_wins_with_any_variant)
{
    SCOPED_ARENA(arena);
    Host host = {&arena, {7, 8, 9}, 0.01, 0, 8, 1.3, .wrong_from = 3};
    Setting best = tuned(&host);
    assert_int_equal(best.tasks, 2);
    assert_string_equal(best.arguments, "-b");
}

TEST(students_distribution_has_the_values_of_the_tables)
{
    assert_float_equal(student_bound(0.025, 1), 12.706, 0.001);
    assert_float_equal(student_bound(0.025, 2), 4.303, 0.001);
    assert_float_equal(student_bound(0.025, 5), 2.571, 0.001);
    assert_float_equal(student_bound(0.001, 30), 3.385, 0.001);
}

TEST(start_up_costs_a_lone_task_its_whole_length_and_a_full_card_nothing)
{
    assert_float_equal(rate_with_overhead(0.1, 1, 5, 0), 1.0 / 15, 1e-6);
    assert_float_equal(rate_with_overhead(0.1, 3, 5, 0), 0.1, 1e-6);
    assert_float_equal(rate_with_overhead(0.3, 3, 5, 1), 3.0 / 15, 1e-6);
}

TEST(progress_gives_the_rate_and_the_start_up_and_seldom_reports_make_it_less_sure)
{
    SCOPED_ARENA(arena);
    CopyRecord copy = {.started_at = 100};
    for (int step = 1; step <= 3; step++)
        *LIST_ADD(&arena, &copy.fractions) = (Sample){104 + 10 * step, 0.01 * step};
    Rate rate = rate_of_progress((CopyRecords){&copy, 1, 0}, 0);
    assert_float_equal(rate.tasks_per_second, 0.001, 1e-9);
    assert_float_equal(rate.startup, 4, 1e-6);
    assert_float_equal(rate.spread, 0.0205, 1e-4);
}

static void add_copy(Arena *arena, CopyRecords *copies, long lane, double from, double to)
{
    *LIST_ADD(arena, copies) = (CopyRecord){lane, from, to, .is_finished = true, .wall = to - from};
}

TEST(copies_that_take_turns_do_no_more_than_one)
{
    SCOPED_ARENA(arena);
    CopyRecords copies = {0};
    add_copy(&arena, &copies, 0, 0, 1);
    add_copy(&arena, &copies, 1, 0.5, 2);
    assert_float_equal(rate_of_one_round(copies, 2).tasks_per_second, 1, 1e-9);
    add_copy(&arena, &copies, 0, 1, 3);
    assert_float_equal(rate_of_refills(copies, 2, 0.5).tasks_per_second, 1, 1e-9);
}

TEST(a_rate_waits_for_a_task_of_every_lane)
{
    SCOPED_ARENA(arena);
    CopyRecords copies = {0};
    add_copy(&arena, &copies, 0, 0, 1);
    add_copy(&arena, &copies, 1, 0.5, 2);
    assert_float_equal(rate_of_refills(copies, 2, 0.5).tasks_per_second, 0, 0);
}

TEST(lanes_that_end_at_uneven_times_keep_their_rate)
{
    SCOPED_ARENA(arena);
    CopyRecords copies = {0};
    for (int round = 0; round < 2; round++) {
        add_copy(&arena, &copies, 0, round, round + 1);
        add_copy(&arena, &copies, 1, round + 0.9, round + 1.9);
    }
    assert_float_equal(rate_of_refills(copies, 2, 0.9).tasks_per_second, 2, 1e-9);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(where_nothing_matters_a_gain_is_hardly_ever_claimed),
        cmocka_unit_test(the_simplest_of_the_best_is_found_in_fewer_trials_than_there_are_settings),
        cmocka_unit_test(on_the_curves_of_real_apps_the_best_is_found_and_mostly_quickly),
        cmocka_unit_test(a_slow_trial_seldom_ends_the_climb_early),
        cmocka_unit_test(a_load_that_gives_wrong_results_never_wins_with_any_variant),
        cmocka_unit_test(students_distribution_has_the_values_of_the_tables),
        cmocka_unit_test(start_up_costs_a_lone_task_its_whole_length_and_a_full_card_nothing),
        cmocka_unit_test(
            progress_gives_the_rate_and_the_start_up_and_seldom_reports_make_it_less_sure),
        cmocka_unit_test(copies_that_take_turns_do_no_more_than_one),
        cmocka_unit_test(a_rate_waits_for_a_task_of_every_lane),
        cmocka_unit_test(lanes_that_end_at_uneven_times_keep_their_rate),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
