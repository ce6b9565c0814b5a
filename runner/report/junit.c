#include "base/escape.h"
#include "report/exports.h"

#include <math.h>

static void write_details(FILE *file, const json_t *report)
{
    SCOPED_ARENA(scratch);
    FOR_EACH_JSON (check, json_at(report, "checks")) {
        if (!json_is_true(json_at(check, "ok")))
            fprintf(file, "%s\n", as_markup(&scratch, json_text_at(check, "detail")));
    }
    const char *const more[] = {json_text_at(report, "hang.explanation"),
                                json_text_at(report, "run_directory")};
    FOR_EACH_ROW (text, more)
        if (**text)
            fprintf(file, "%s\n", as_markup(&scratch, *text));
}

static void write_case(FILE *file, const Job *job)
{
    SCOPED_ARENA(scratch);
    AUTO_JSON json_t *report = job_report(job);
    const char *app = json_text_at(report, "task.app");
    fprintf(file, "<testcase name=\"%s\" classname=\"%s\" time=\"%.3f\">",
            as_markup(&scratch, job_title(&scratch, job)),
            as_markup(&scratch, *app ? app : "boinc-replay"), fmax(job->measured.wall, 0));
    if (!job_passed(job)) {
        const char *element = cause_verdict(job->cause) == VERDICT_ERROR ? "error" : "failure";
        fprintf(file, "<%s type=\"%s\" message=\"%s\">", element, cause_word(job->cause),
                as_markup(&scratch, job->summary));
        write_details(file, report);
        fprintf(file, "</%s>", element);
    }
    if (job_is_flaky(job))
        fprintf(file, "<flakyFailure type=\"flaky\" message=\"passed at attempt %ld\"/>",
                job->attempts);
    Words warnings = words_of_json(&scratch, json_at(report, "warnings"));
    FOR_EACH (warning, warnings)
        fprintf(file, "%swarning: %s\n%s", warning == warnings.items ? "<system-out>" : "",
                as_markup(&scratch, *warning), warning[1] ? "" : "</system-out>");
    fputs("</testcase>\n", file);
}

static void write_extra_case(FILE *file, const char *element, const char *type, const char *text)
{
    SCOPED_ARENA(scratch);
    text = as_markup(&scratch, text);
    fprintf(file,
            "<testcase name=\"%s\" classname=\"boinc-replay\"><%s type=\"%s\" "
            "message=\"%s\"/></testcase>\n",
            text, element, type, text);
}

/* Jobs that were not run count as an error. A CI server would otherwise show a batch that was
 * interrupted as a success. */
void write_junit(FILE *file, const Batch *batch)
{
    SCOPED_ARENA(scratch);
    BatchTotals totals = batch_totals(batch);
    Words regressions = batch_regressions(&scratch, batch);
    Words not_run = words_copy(&scratch, batch->missing);
    if (totals.not_run)
        words_format(&scratch, &not_run, "%zu runs were not made", totals.not_run);
    size_t errors = 0;
    double seconds = 0;
    FOR_EACH (job, batch->jobs) {
        errors += job->done && cause_verdict(job->cause) == VERDICT_ERROR;
        seconds += job_is_reported(job) ? fmax(job->measured.wall, 0) : 0;
    }
    const char *attributes = text_format(
        &scratch,
        "name=\"boinc-replay\" tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" time=\"%.3f\"",
        totals.passed + totals.failed + regressions.count + not_run.count,
        totals.failed - errors + regressions.count, errors + not_run.count, seconds);
    fprintf(file, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites %s>\n<testsuite %s>\n",
            attributes, attributes);
    FOR_EACH (job, batch->jobs)
        if (job_is_reported(job))
            write_case(file, job);
    FOR_EACH (text, regressions)
        write_extra_case(file, "failure", "slower", *text);
    FOR_EACH (text, not_run)
        write_extra_case(file, "error", "not-run", *text);
    fputs("</testsuite>\n</testsuites>\n", file);
}
