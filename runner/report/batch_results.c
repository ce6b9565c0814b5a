#include "report/batch_results.h"

#include "base/path.h"
#include "report/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

bool job_passed(const Job *job)
{
    return job->done && cause_verdict(job->cause) == VERDICT_PASS;
}

bool job_is_flaky(const Job *job)
{
    return job_passed(job) && job->attempts > 1;
}

bool job_failed_or_is_flaky(const Job *job)
{
    return job->done && (!job_passed(job) || job_is_flaky(job));
}

bool job_is_reported(const Job *job)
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

/* A batch's directory is named by its real path, so a link on the way was put there by someone
 * else.
 */
const char *job_report_path(Arena *arena, const Job *job)
{
    const char *path = path_join(arena, job->run_directory, REPORT_FILE);
    return is_file(path) && text_equal(path, path_real(arena, path)) ? path : NULL;
}

json_t *job_report(const Job *job)
{
    SCOPED_ARENA(scratch);
    Error error;
    const char *path = job->run_directory ? job_report_path(&scratch, job) : NULL;
    json_t *report = path ? json_read(path, &error) : json_copy(job->report);
    /* If someone has removed the report, what the journal kept is all that is left. */
    if (!json_is_object(report)) {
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

static const char *bug_report_line(Arena *arena, const json_t *recurrence)
{
    Words omissions = words_of_json(arena, json_at(recurrence, "not_reproduced"));
    if (!omissions.count)
        return json_member_text(arena, recurrence, "summary");
    return text_format(arena, "%s Not as reported: %s.", json_text_at(recurrence, "summary"),
                       words_join(arena, omissions, "; "));
}

void job_set_result(Arena *arena, Job *job, const json_t *report)
{
    const json_t *cards = json_at(report, "gpu.cards");
    job->summary = json_member_text(arena, report, "summary");
    if (!job->summary || !cause_from_word(json_text_at(report, "cause"), &job->cause)) {
        job->cause = CAUSE_SYSTEM_ERROR;
        job->summary = "Its report cannot be read.";
    }
    job->bug_report = bug_report_line(arena, json_at(report, "bug_report"));
    const json_t *comparison = json_array_get(json_at(report, "comparisons"), 0);
    job->was_compared = json_is_true(json_at(comparison, "match")) &&
                        !json_is_true(json_at(comparison, "proves_nothing"));
    job->is_undecided = job->cause == CAUSE_NO_EVIDENCE &&
                        json_is_true(json_at(comparison, "may_differ_by_chance"));
    double wall = json_number_at(report, "time.wall");
    /* A container's wrapper builds an image first, and sees the end up to 10 s late. */
    double work = json_at(report, "time.container")
                      ? json_number_at(report, "time.container")
                      : wall - fmax(json_number_at(report, "time.finish_sleep"), 0);
    job->measured = (Measurements){
        wall, work, json_number_at(report, "time.user") + json_number_at(report, "time.system"),
        json_number_at(report, "app.peak_memory_bytes"), json_array_size(cards) ? 0 : NAN};
    FOR_EACH_JSON (card, cards)
        job->measured.joules += json_number_at(card, "joules");
}

static int job_order(const void *a, const void *b)
{
    const Job *left = a, *right = b;
    int order = strcmp(left->work_unit, right->work_unit);
    if (!order)
        order = (left->variant_index > right->variant_index) -
                (left->variant_index < right->variant_index);
    return order ? order : (left->round > right->round) - (left->round < right->round);
}

void jobs_sort(Jobs *jobs)
{
    LIST_SORT(*jobs, job_order);
}

Words batch_regressions(Arena *arena, const Batch *batch)
{
    return words_of_json(arena, json_at(batch->benchmark, "regressions"));
}

BatchTotals batch_totals(const Batch *batch)
{
    BatchTotals totals = {.regressions = json_array_size(json_at(batch->benchmark, "regressions"))};
    FOR_EACH (job, batch->jobs) {
        totals.not_run += !job->done;
        totals.passed += job_is_reported(job) && job_passed(job);
        totals.failed += job_is_reported(job) && !job_passed(job);
        totals.undecided += job_is_reported(job) && job->is_undecided;
        totals.flaky += job_is_reported(job) && job_is_flaky(job);
    }
    return totals;
}

Cause batch_cause(const Batch *batch)
{
    BatchTotals totals = batch_totals(batch);
    if (totals.not_run)
        return CAUSE_INTERRUPTED;
    if (totals.failed > totals.undecided || totals.regressions)
        return CAUSE_RESULT_DIFFERS;
    return batch->missing.count || totals.undecided ? CAUSE_NO_EVIDENCE : CAUSE_OK;
}

void batch_release(Batch *batch)
{
    json_decref(batch->benchmark);
}
