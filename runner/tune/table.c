#include "tune/table.h"

#include "tune/rates.h"
#include "tune/student.h"

#include <math.h>

/* Until a setting has been repeated, trials are taken to differ by the first share. Repeats that
 * agree better than the second have done so by luck. */
static const double assumed_noise = 0.03, least_noise = 0.005;

const AimRow aim_table[AIM_COUNT] = {
    [AIM_SPEED] = {"speed", "tasks an hour", FIGURE_SPEED, 1},
    [AIM_ENERGY] = {"energy", "energy a task", FIGURE_JOULES, -1},
    [AIM_CPU] = {"cpu", "CPU time a task", FIGURE_CPU_SECONDS, -1},
};

static double mean_rate(const Row *row)
{
    double sum = 0;
    FOR_EACH (trial, row->trials)
        sum += trial->rate;
    return row->trials.count ? sum / (double)row->trials.count : NAN;
}

/* All variants get the same value, from the first that was tried with both this many tasks and
 * the next fewer. Otherwise the order of the search would favour one. */
static double elasticity_at(const Table *table, long tasks)
{
    long fewer = 0;
    double elasticity = 1;
    FOR_EACH (high, table->rows) {
        const Setting *a = &(*high)->setting;
        FOR_EACH (low, a->tasks == tasks ? table->rows : (Rows){0}) {
            const Setting *b = &(*low)->setting;
            bool is_nearer = b->tasks < tasks && b->tasks > fewer && a->sleeps == b->sleeps &&
                             same_variant(a, b);
            double growth = is_nearer ? mean_rate(*high) / mean_rate(*low) : NAN;
            if (isnan(growth))
                continue;
            fewer = b->tasks;
            elasticity = log(growth) / log((double)tasks / (double)fewer);
        }
    }
    return fmin(fmax(elasticity, 0), 1);
}

/* A driver compiles a program's kernels only once, so the shortest start-up is the usual one. */
static double overhead_of(const Table *table, const Row *row, const Measurement *trial)
{
    double least = trial->overhead;
    FOR_EACH (other, trial == row->whole ? (Rows){0} : table->rows)
        FOR_EACH (earlier, (*other)->trials)
            if (earlier->overhead > 0 && same_variant(&(*other)->setting, &row->setting) &&
                (*other)->setting.tasks >= row->setting.tasks)
                least = fmin(least, earlier->overhead);
    return least;
}

double trial_figure(const Table *table, const Row *row, const Measurement *trial, Figure figure)
{
    long tasks = row->setting.tasks;
    double rate = trial->rate;
    if (trial->overhead > 0 && rate > 0)
        rate = rate_with_overhead(rate, tasks, overhead_of(table, row, trial),
                                  elasticity_at(table, tasks));
    /* A task that uses no CPU time would have no logarithm. */
    double cores = isnan(trial->cores) ? NAN : fmax(trial->cores, 0.001);
    const double figures[] = {[FIGURE_SPEED] = 3600 * rate,
                              [FIGURE_JOULES] = trial->watts / rate,
                              [FIGURE_CPU_SECONDS] = cores * (double)tasks / rate,
                              [FIGURE_CORES] = cores};
    return figures[figure];
}

typedef struct {
    double count, mean, squares, spread;
} Moments;

static Moments moments_of(const Table *table, const Row *row, Figure figure)
{
    Moments moments = {0};
    FOR_EACH (trial, row->trials) {
        double value = log(trial_figure(table, row, trial, figure));
        if (!isfinite(value))
            continue;
        double step = value - moments.mean;
        moments.mean += step / ++moments.count;
        moments.squares += step * (value - moments.mean);
        moments.spread += (trial->spread - moments.spread) / moments.count;
    }
    return moments;
}

/* The noise is the largest of three: between the repeats of all settings, between those of this
 * one, and within its trials. */
Estimate row_estimate(const Table *table, const Row *row, Figure figure)
{
    double squares = 0, freedom = 0;
    FOR_EACH (other, table->rows) {
        Moments moments =
            (*other)->trials.count > 1 ? moments_of(table, *other, figure) : (Moments){0};
        squares += moments.squares;
        freedom += fmax(moments.count - 1, 0);
    }
    Moments own = moments_of(table, row, figure);
    if (own.count < 1)
        return (Estimate){NAN, NAN, 0, 0};
    double noise = freedom > 0 ? sqrt(squares / freedom) : assumed_noise;
    noise = fmax(noise, sqrt(own.squares / fmax(own.count - 1, 1)));
    noise = fmax(noise, fmax(own.spread, least_noise));
    return (Estimate){own.mean, noise / sqrt(own.count), (unsigned)own.count, (unsigned)freedom};
}

Estimate row_score(const Table *table, const Row *row)
{
    Estimate estimate = row_estimate(table, row, aim_table[table->aim].figure);
    estimate.mean *= aim_table[table->aim].sign;
    return estimate;
}

double estimate_margin(Estimate estimate)
{
    return estimate.error * (estimate.freedom ? student_bound(0.025, estimate.freedom) : 2);
}

Estimate estimate_ratio(Estimate a, Estimate b)
{
    return (Estimate){a.mean - b.mean, hypot(a.error, b.error),
                      a.count < b.count ? a.count : b.count, a.freedom};
}

/* The run to the end comes after the trials, and NULL after that. */
static const Measurement *measurement_at(const Row *row, size_t index)
{
    return index < row->trials.count    ? &row->trials.items[index]
           : index == row->trials.count ? row->whole
                                        : NULL;
}

#define FOR_EACH_MEASUREMENT(each, row)                                                            \
    for (size_t index = 0; (each = measurement_at(row, index)); index++)

const Measurement *row_failure(const Row *row)
{
    const Measurement *each;
    FOR_EACH_MEASUREMENT(each, row)
    if (each->cause != CAUSE_OK)
        break;
    return each;
}

const Measurement *row_difference(const Row *row)
{
    const Measurement *each;
    FOR_EACH_MEASUREMENT(each, row)
    if (each->results_match == NO)
        break;
    return each;
}

Answer row_results_match(const Row *row)
{
    if (row_difference(row))
        return NO;
    const Measurement *each;
    FOR_EACH_MEASUREMENT(each, row)
    if (each->finished && each->results_match == UNKNOWN)
        return UNKNOWN;
    return row_finished_tasks(row) && !row_failure(row) ? YES : UNKNOWN;
}

long row_finished_tasks(const Row *row)
{
    long count = 0;
    const Measurement *each;
    FOR_EACH_MEASUREMENT(each, row)
    count += each->finished;
    return count;
}
