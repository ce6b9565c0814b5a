#include "batch/benchmark.h"

#include "base/path.h"
#include "experiment/journal.h"

#include <math.h>
#include <stdlib.h>

typedef struct {
    double median, mean, deviation, least, most; /* Each is NAN without enough values. */
} Statistics;

/* A run whose results differ did the work, so its time counts. One that crashed did not. */
static bool was_timed(const Job *job)
{
    return job->done && job->round > 0 &&
           (job_passed(job) || job->is_undecided || job->cause == CAUSE_RESULT_DIFFERS);
}

static Statistics statistics_of(Jobs rounds, size_t offset)
{
    SCOPED_ARENA(scratch);
    LIST(double) values = {0};
    FOR_EACH (job, rounds) {
        double value = *(const double *)((const char *)&job->measured + offset);
        if (was_timed(job) && !isnan(value))
            *LIST_ADD(&scratch, &values) = value;
    }
    if (!values.count)
        return (Statistics){NAN, NAN, NAN, NAN, NAN};
    LIST_SORT(values, compare_doubles);
    double count = (double)values.count, mean = 0, squares = 0;
    FOR_EACH (value, values)
        mean += *value / count;
    FOR_EACH (value, values)
        squares += (*value - mean) * (*value - mean);
    return (Statistics){(values.items[(values.count - 1) / 2] + values.items[values.count / 2]) / 2,
                        mean, count > 1 ? sqrt(squares / (count - 1)) : NAN, values.items[0],
                        values.items[values.count - 1]};
}

#define STATISTICS(rounds, member) statistics_of(rounds, offsetof(Measurements, member))

static json_t *statistics_json(Statistics statistics)
{
    return json_pack("{s:o s:o s:o s:o s:o}", "median", json_known_real(statistics.median), "mean",
                     json_known_real(statistics.mean), "deviation",
                     json_known_real(statistics.deviation), "min",
                     json_known_real(statistics.least), "max", json_known_real(statistics.most));
}

static json_t *row_of(Jobs rounds, Statistics reference)
{
    Statistics work = STATISTICS(rounds, work);
    json_int_t timed = 0, failed = 0;
    Answer match = UNKNOWN;
    bool has_undecided = false;
    FOR_EACH (job, rounds) {
        timed += was_timed(job);
        failed += job->done && !job_passed(job) && !job->is_undecided;
        has_undecided |= job->is_undecided;
        match = job->cause == CAUSE_RESULT_DIFFERS ? NO
                : job->was_compared && match != NO ? YES
                                                   : match;
    }
    match = match == YES && has_undecided ? UNKNOWN : match;
    double speedup = reference.mean / work.mean;
    double deviation =
        rounds.items->variant_index
            ? speedup * hypot(reference.deviation / reference.mean, work.deviation / work.mean)
            : NAN;
    return json_pack(
        "{s:o s:o s:I s:I s:I s:o s:o s:o s:o s:o s:o s:o s:o}", "work_unit",
        json_text(rounds.items->work_unit), "variant", json_text(rounds.items->variant),
        "variant_index", (json_int_t)rounds.items->variant_index, "runs", timed, "failed", failed,
        "wall", statistics_json(STATISTICS(rounds, wall)), "work", statistics_json(work), "cpu",
        statistics_json(STATISTICS(rounds, cpu)), "peak_memory_bytes",
        json_known_count(STATISTICS(rounds, memory_bytes).most), "joules",
        statistics_json(STATISTICS(rounds, joules)), "speedup", json_known_real(speedup),
        "speedup_deviation", json_known_real(deviation), "results_match", json_answer(match));
}

/* Finds the row with the same work unit and variant. A new build has a name that the baseline
 * lacks, so it is compared with the work unit's first variant. */
static const json_t *row_in_baseline(const json_t *baseline, const json_t *row)
{
    const json_t *first = NULL;
    FOR_EACH_JSON (old, json_at(baseline, "rows")) {
        if (!same_member(old, row, "work_unit"))
            continue;
        if (same_member(old, row, "variant"))
            return old;
        first = first ? first : old;
    }
    return first;
}

static void compare_with_baseline(json_t *benchmark, json_t *row, const json_t *baseline,
                                  double limit)
{
    SCOPED_ARENA(scratch);
    double slowdown = json_number_at(row, "work.median") /
                          json_number_at(row_in_baseline(baseline, row), "work.median") -
                      1;
    json_object_set_new(row, "slowdown", json_known_real(slowdown));
    if (isnan(limit) || slowdown <= limit)
        return;
    const char *what = text_format(&scratch, "%s [%s]", json_text_at(row, "work_unit"),
                                   json_text_at(row, "variant"));
    const char *problem =
        isnan(slowdown)
            ? "has no time here or in the baseline, so the limit cannot be checked"
            : text_format(&scratch, "is %.1f %% slower than the baseline; the limit is %g %%",
                          100 * slowdown, 100 * limit);
    json_array_append_new(json_object_get(benchmark, "regressions"),
                          json_text(text_format(&scratch, "%s %s", what, problem)));
}

json_t *benchmark_of(Jobs jobs, const json_t *baseline, double max_slowdown)
{
    SCOPED_ARENA(scratch);
    if (!jobs.count || !*jobs.items->variant)
        return NULL;
    Jobs sorted = jobs;
    sorted.items = arena_copy(&scratch, jobs.items, jobs.count * sizeof(Job));
    jobs_sort(&sorted);
    json_t *benchmark = json_pack("{s:i s:[] s:[]}", "format", 1, "rows", "regressions");
    Jobs reference = {0};
    for (Job *first = sorted.items, *end = first; first < sorted.items + sorted.count;
         first = end) {
        while (end < sorted.items + sorted.count && end->variant_index == first->variant_index &&
               text_equal(end->work_unit, first->work_unit))
            end++;
        Jobs rounds = {.items = first, .count = (size_t)(end - first)};
        /* An unfinished shard may lack a work unit's first variant, which nothing can replace. */
        if (!first->variant_index)
            reference = rounds;
        else if (reference.count && !text_equal(reference.items->work_unit, first->work_unit))
            reference.count = 0;
        json_t *row = row_of(rounds, STATISTICS(reference, work));
        if (baseline)
            compare_with_baseline(benchmark, row, baseline, max_slowdown);
        json_array_append_new(json_object_get(benchmark, "rows"), row);
    }
    return benchmark;
}

json_t *baseline_read(const char *path, Error *error)
{
    SCOPED_ARENA(scratch);
    path = is_directory(path) ? path_join(&scratch, path, BENCHMARK_FILE) : path;
    AUTO_JSON json_t *whole = json_read(path, error);
    json_t *baseline = json_is_object(json_object_get(whole, "benchmark"))
                           ? json_object_get(whole, "benchmark")
                           : whole;
    if (json_number_at(baseline, "format") == 1 && json_array_size(json_at(baseline, "rows")))
        return json_incref(baseline);
    if (whole)
        error_set(error, CAUSE_BAD_INPUT, "%s is not a benchmark, or is from a newer boinc-replay",
                  path);
    return NULL;
}
