#include "batch/batch.h"

#include "base/path.h"
#include "replay/run_directory.h"

#include <math.h>
#include <string.h>

bool is_benchmark(const BatchOptions *options)
{
    return options->repeat;
}

bool job_passed(const Job *job)
{
    return job->done && cause_verdict(job->cause) == VERDICT_PASS;
}

bool job_is_flaky(const Job *job)
{
    return job_passed(job) && job->attempts > 1;
}

bool job_counts(const Job *job)
{
    return job->done && (!*job->variant || job->round > 0 || !job_passed(job));
}

const char *job_title(Arena *arena, const Job *job)
{
    if (!*job->variant)
        return job->work_unit;
    return text_format(arena, "%s [%s] %s", job->work_unit, job->variant,
                       job->round > 0 ? text_format(arena, "round %ld", job->round) : "warm-up");
}

bool job_is_of_first_release(const Job *job)
{
    enum { DIGITS_OF_ITS_FINGERPRINTS = 16 };
    return job->done && strlen(job->fingerprint) == DIGITS_OF_ITS_FINGERPRINTS;
}

/* A batch's directory is free of links, so any on the way was put inside it. */
const char *job_report_path(Arena *arena, const Job *job)
{
    const char *path = path_join(arena, job->run, REPORT_FILE);
    return is_file(path) && text_equal(path, path_real(arena, path)) ? path : NULL;
}

json_t *job_report(const Job *job)
{
    SCOPED_ARENA(scratch);
    Error error;
    const char *path = job->run ? job_report_path(&scratch, job) : NULL;
    json_t *report = path       ? json_read(path, &error)
                     : job->run ? NULL
                                : json_parse("", job->report_text, &error);
    if (!json_is_object(report)) { /* someone has removed it, and the journal is all that is left */
        json_decref(report);
        Report remembered = {.verdict = verdict_without_report(&scratch, job->cause, job->summary)};
        report = json_parse("", report_json(&scratch, &remembered), &error);
    }
    json_object_update_new(
        report, json_pack("{s:o s:I s:b}", "work_unit", json_text(job->work_unit), "attempts",
                          (json_int_t)job->attempts, "flaky", job_is_flaky(job)));
    if (*job->variant)
        json_object_update_new(report, json_pack("{s:o s:I}", "variant", json_text(job->variant),
                                                 "round", (json_int_t)job->round));
    return report;
}

void job_take_report(Arena *arena, Job *job, const json_t *report)
{
    const json_t *cards = json_at(report, "gpu.cards");
    job->summary = json_member_text(arena, report, "summary");
    if (!job->summary || !cause_from_word(json_text_at(report, "cause"), &job->cause)) {
        job->cause = CAUSE_SYSTEM_ERROR;
        job->summary = "Its report cannot be read.";
    }
    job->was_compared =
        json_is_true(json_at(json_array_get(json_at(report, "comparisons"), 0), "match")) &&
        !json_is_true(json_at(json_array_get(json_at(report, "comparisons"), 0), "proves_nothing"));
    double wall = json_number_at(report, "time.wall");
    job->figures = (Figures){
        wall, wall - fmax(json_number_at(report, "time.finish_sleep"), 0),
        json_number_at(report, "time.user") + json_number_at(report, "time.system"),
        json_number_at(report, "app.peak_memory_bytes"), json_array_size(cards) ? 0 : NAN};
    for (size_t i = 0; i < json_array_size(cards); i++)
        job->figures.joules += json_number_at(json_array_get(cards, i), "joules");
}

void warn_of_first_release(Arena *arena, Batch *batch)
{
    size_t count = 0;
    FOR_EACH (job, batch->jobs)
        count += job_passed(job) && job_is_of_first_release(job);
    if (count)
        words_format(arena, &batch->warnings,
                     "%zu of the passes are kept from an earlier release, which checked less; a "
                     "batch with a new --out judges them afresh",
                     count);
}

Score batch_score(const Batch *batch)
{
    Score score = {.regressions = json_array_size(json_at(batch->benchmark, "regressions"))};
    FOR_EACH (job, batch->jobs) {
        score.not_run += !job->done;
        score.passed += job_counts(job) && job_passed(job);
        score.failed += job_counts(job) && !job_passed(job);
        score.flaky += job_counts(job) && job_is_flaky(job);
    }
    return score;
}

Cause batch_cause(const Batch *batch)
{
    Score score = batch_score(batch);
    if (score.not_run)
        return CAUSE_INTERRUPTED;
    if (score.failed || score.regressions)
        return CAUSE_RESULT_DIFFERS;
    return batch->missing.count ? CAUSE_NO_EVIDENCE : CAUSE_OK;
}

void batch_release(Batch *batch)
{
    json_decref(batch->benchmark);
}
