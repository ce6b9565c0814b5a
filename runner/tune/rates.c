#include "tune/rates.h"

#include <math.h>
#include <stdlib.h>

/* The API passes a fraction on only once a second. If the app renews it more seldom than that, its
 * age is unknown by up to a second, which is a standard deviation of 0.29 s. */
static const double seldom_seconds = 1.5, seldom_jitter = 0.29, usual_jitter = 0.02;

/* With several lanes, the others use the pause in which we prepare a copy, so the pause has to
 * count. That errs against more tasks at once, and never for them. */
static double duration_of(const CopyRecord *copy, long lanes)
{
    return lanes == 1 ? copy->wall : copy->ended_at - copy->started_at;
}

/* Copies that take turns can each seem fast while the others wait, but no more can have been done
 * than has ended. Only whole rounds of the lanes count, since their ends need not be even. */
static double rate_of_ends(CopyRecords copies, long lanes, double since)
{
    SCOPED_ARENA(scratch);
    LIST(double) ends = {0};
    FOR_EACH (copy, copies)
        if (copy->is_finished && copy->ended_at >= since)
            *LIST_ADD(&scratch, &ends) = copy->ended_at;
    if (lanes == 1 || ends.count <= (size_t)lanes)
        return INFINITY;
    LIST_SORT(ends, compare_doubles);
    size_t last = ends.count - 1, counted = last - last % (size_t)lanes;
    return (double)counted / (ends.items[last] - ends.items[last - counted]);
}

Rate rate_of_refills(CopyRecords copies, long lanes, double since)
{
    Rate rate = {.from = INFINITY};
    double count = 0, seconds = 0, squares = 0, cpu = 0;
    for (long lane = 0; lane < lanes; lane++) {
        double lane_count = 0, lane_seconds = 0;
        FOR_EACH (copy, copies) {
            if (copy->lane != lane || !copy->is_finished || copy->started_at < since)
                continue;
            double duration = duration_of(copy, lanes);
            lane_count++;
            lane_seconds += duration;
            squares += duration * duration;
            cpu += copy->cpu_seconds;
            rate.from = fmin(rate.from, copy->started_at);
            rate.to = fmax(rate.to, copy->ended_at);
        }
        if (lane_seconds <= 0)
            return (Rate){0};
        rate.tasks_per_second += lane_count / lane_seconds;
        count += lane_count;
        seconds += lane_seconds;
    }
    rate.tasks_per_second = fmin(rate.tasks_per_second, rate_of_ends(copies, lanes, since));
    double mean = seconds / count, variance = fmax(squares / count - mean * mean, 0);
    rate.spread = count > 1 ? sqrt(variance / (count - 1)) / mean : 0;
    rate.cores = cpu / seconds;
    return rate;
}

/* The round lasts until its last copy ends, however early the first did. */
Rate rate_of_one_round(CopyRecords copies, long lanes)
{
    Rate rate = rate_of_refills(copies, lanes, 0);
    if (lanes > 1 && rate.tasks_per_second > 0)
        rate.tasks_per_second = (double)lanes / (rate.to - rate.from);
    return rate;
}

static Samples samples_since(Samples samples, double since)
{
    while (samples.count && samples.items->at < since) {
        samples.items++;
        samples.count--;
    }
    return samples;
}

/* The noise is in the times, so they are fitted to the fractions and not the other way round. */
static Rate fit_progress(const CopyRecord *copy, double since)
{
    Samples samples = samples_since(copy->fractions, since);
    if (samples.count < 2)
        return (Rate){0};
    double count = (double)samples.count, mean_at = 0, mean_value = 0;
    FOR_EACH (sample, samples) {
        mean_at += sample->at / count;
        mean_value += sample->value / count;
    }
    double values = 0, products = 0, times = 0;
    FOR_EACH (sample, samples) {
        values += pow(sample->value - mean_value, 2);
        products += (sample->value - mean_value) * (sample->at - mean_at);
        times += pow(sample->at - mean_at, 2);
    }
    if (!(products > 0))
        return (Rate){0};
    double seconds = products / values, from = samples.items->at,
           to = samples.items[samples.count - 1].at;
    double residual = count > 2 ? sqrt(fmax(times - seconds * products, 0) / (count - 2)) : 0;
    double jitter = (to - from) / (count - 1) > seldom_seconds ? seldom_jitter : usual_jitter;
    double startup = fmin(mean_at - seconds * mean_value, copy->fractions.items->at);
    return (Rate){1 / seconds, fmax(residual, jitter) / sqrt(times), .from = from, .to = to,
                  .startup = fmax(startup - copy->started_at, 0)};
}

static double cores_of(const CopyRecord *copy, double since)
{
    Samples samples = samples_since(copy->cpu, since);
    if (samples.count < 2)
        return NAN;
    Sample first = samples.items[0], last = samples.items[samples.count - 1];
    return fmax(last.value - first.value, 0) / (last.at - first.at);
}

/* Only the last copy started beside all the others, so its start-up is the typical one. */
Rate rate_of_progress(CopyRecords copies, double since)
{
    Rate sum = {.from = INFINITY};
    FOR_EACH (copy, copies) {
        Rate rate = fit_progress(copy, since);
        if (rate.tasks_per_second <= 0)
            return (Rate){0};
        sum.tasks_per_second += rate.tasks_per_second;
        sum.spread = hypot(sum.spread, rate.spread * rate.tasks_per_second);
        sum.cores += cores_of(copy, since) / (double)copies.count;
        sum.from = fmin(sum.from, rate.from);
        sum.to = fmax(sum.to, rate.to);
        sum.startup = rate.startup;
    }
    sum.spread /= sum.tasks_per_second;
    return sum;
}

/* By Little's law, rate times overhead of the tasks are not computing. The rate that agrees with
 * that is found by halving. */
double rate_with_overhead(double computing, long tasks, double overhead, double elasticity)
{
    double low = 0, high = computing, all = (double)tasks;
    for (int step = 0; step < 50; step++) {
        double rate = (low + high) / 2, busy = fmax(all - rate * overhead, 0);
        double possible = computing * pow(fmax(busy, 1) / all, elasticity) * fmin(busy, 1);
        *(possible >= rate ? &low : &high) = rate;
    }
    return high;
}
