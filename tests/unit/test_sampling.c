/* Runs the OpenCL probe's sampling on made-up launches, whose true time is known. */
#include "unit.h"

#include <math.h>

/* The probes are not in the runner's library, so this file of theirs is compiled in. */
#include "probe/opencl/sampling.c" /* NOLINT(bugprone-suspicious-include) */

enum { LAUNCHES = 400000 };

typedef struct {
    uint32_t name;
    bool is_delayed;
    uint64_t launches, timed, now;
    double true_ns, estimate_ns, variance;
} Kernel;

static Kernel new_kernel(uint32_t name)
{
    commands_of_process = FIRST_OF_PROCESS;
    return (Kernel){.name = name};
}

static void launch(Kernel *kernel, uint64_t shape, uint64_t ns)
{
    Group *group = group_of(kernel->name, shape);
    Choice choice = sampling_choose(group, kernel->launches, kernel->now);
    Sample sample = sampling_note(group, choice, kernel->launches++, kernel->now);
    kernel->now += ns;
    kernel->true_ns += (double)ns;
    if (choice == PASS_OVER) {
        kernel->estimate_ns += (double)sample.assumed_ns;
        return;
    }
    Correction correction = sampling_learn(group, sample, ns, kernel->is_delayed);
    kernel->timed++;
    kernel->estimate_ns += (double)ns + (double)correction.ns;
    kernel->variance += correction.variance;
}

static double error_of(const Kernel *kernel)
{
    return fabs(kernel->estimate_ns / kernel->true_ns - 1);
}

TEST(few_short_launches_are_timed)
{
    Kernel kernel = new_kernel(1);
    for (int i = 0; i < LAUNCHES; i++)
        launch(&kernel, 0, 5000);
    assert_in_range(kernel.timed, LAUNCHES / 400, LAUNCHES / 150);
    assert_true(error_of(&kernel) < 1e-9);
}

/* Each of these periods divides the longest interval, so a fixed interval would always meet the
 * same place in it. */
TEST(no_period_stays_in_step_with_the_sampling)
{
    for (uint32_t period = 2; period <= LONGEST_INTERVAL; period *= 2) {
        Kernel kernel = new_kernel(100 + period);
        for (uint32_t i = 0; i < LAUNCHES; i++)
            launch(&kernel, 0, i % period < period / 2 ? 2000 : 6000);
        assert_true(error_of(&kernel) < 0.05);
    }
}

TEST(a_long_launch_with_other_arguments_is_always_timed)
{
    Kernel kernel = new_kernel(2);
    for (int i = 1; i <= LAUNCHES; i++)
        launch(&kernel, magnitude_of(i % 1000 ? 1 : 1000000),
               i % 1000 ? 5000 : 1000000 + (uint64_t)i * 100);
    assert_true(error_of(&kernel) < 1e-9);
}

TEST(a_kernel_that_has_become_long_is_timed_from_then_on)
{
    Kernel kernel = new_kernel(3);
    for (int i = 0; i < 50000; i++)
        launch(&kernel, 0, i < 49000 ? 5000 : 2000000);
    uint64_t timed = kernel.timed;
    for (int i = 0; i < 1000; i++)
        launch(&kernel, 0, 2000000);
    assert_int_equal(kernel.timed - timed, 1000);
}

TEST(a_delay_in_the_launch_call_is_not_multiplied)
{
    Kernel kernel = new_kernel(6);
    for (int i = 0; i < LAUNCHES; i++) {
        const Group *group = group_of(kernel.name, 0);
        kernel.is_delayed = i > LAUNCHES / 2 && kernel.true_ns < 5000.0 * i + 1 &&
                            sampling_choose(group, kernel.launches, kernel.now) == TIME_AS_SAMPLE;
        launch(&kernel, 0, kernel.is_delayed ? 400000 : 5000);
    }
    assert_true(kernel.true_ns > 5000.0 * LAUNCHES);
    assert_true(error_of(&kernel) < 1e-6);
}

TEST(a_rare_launch_is_always_timed)
{
    Kernel kernel = new_kernel(4);
    for (int i = 0; i < 5000; i++, kernel.now += RARE_NS)
        launch(&kernel, 0, 5000);
    assert_int_equal(kernel.timed, 5000);
}

TEST(the_margin_covers_times_that_vary_with_the_data)
{
    enum { RUNS = 40 };
    uint64_t seed = 1;
    int covered = 0;
    for (uint32_t run = 0; run < RUNS; run++) {
        Kernel kernel = new_kernel(1000 + run);
        for (int i = 0; i < LAUNCHES / 8; i++)
            launch(&kernel, 0, next_random(&seed, 20) ? 3000 : 100000);
        covered += fabs(kernel.estimate_ns - kernel.true_ns) < 2 * sqrt(kernel.variance);
    }
    assert_in_range(covered, 0.85 * RUNS, RUNS);
}

TEST(shapes_without_end_share_a_group)
{
    Kernel kernel = new_kernel(5);
    for (uint64_t shape = 1; shape <= LAUNCHES; shape++)
        launch(&kernel, shape, 5000);
    assert_in_range(kernel.timed, 1, LAUNCHES / 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(few_short_launches_are_timed),
        cmocka_unit_test(no_period_stays_in_step_with_the_sampling),
        cmocka_unit_test(a_long_launch_with_other_arguments_is_always_timed),
        cmocka_unit_test(a_kernel_that_has_become_long_is_timed_from_then_on),
        cmocka_unit_test(a_delay_in_the_launch_call_is_not_multiplied),
        cmocka_unit_test(a_rare_launch_is_always_timed),
        cmocka_unit_test(the_margin_covers_times_that_vary_with_the_data),
        cmocka_unit_test(shapes_without_end_share_a_group)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
