/* Writes one HTML page that needs no other file and no network. */
#include "report/html.h"

#include "base/clock.h"
#include "base/escape.h"
#include "page_assets.h"
#include "report/exports.h"
#include "report/page.h"

#include <math.h>

/* A browser is slow with the details of more runs than this. Every run has a row in the table. */
enum { MOST_DETAILED = 300 };

void write_element(FILE *file, const char *tag, const char *class_name, const char *text)
{
    SCOPED_ARENA(scratch);
    fprintf(file, "<%s%s>%s</%s>\n", tag,
            class_name ? text_format(&scratch, " class=\"%s\"", class_name) : "",
            as_markup(&scratch, text), tag);
}

static void write_heading_row(FILE *file, Words headings)
{
    SCOPED_ARENA(scratch);
    fputs("<thead><tr>", file);
    FOR_EACH (heading, headings)
        fprintf(file, "<th%s><button>%s</button></th>",
                matches_any("Work unit|Variant|Verdict|Cause|Results|Summary", *heading)
                    ? ""
                    : " class=\"number\"",
                as_markup(&scratch, *heading));
    fputs("</tr></thead>\n<tbody>\n", file);
}

static void write_number_cell(FILE *file, double value, const char *text)
{
    if (isnan(value))
        fputs("<td class=\"number\" data-value=\"-1\"></td>", file);
    else
        fprintf(file, "<td class=\"number\" data-value=\"%.9g\">%s</td>", value, text);
}

static void write_benchmark(FILE *file, const json_t *benchmark)
{
    static const char *const sorted_by[] = {NULL,
                                            NULL,
                                            "runs",
                                            "wall.median",
                                            "work.median",
                                            "cpu.median",
                                            "peak_memory_bytes",
                                            "joules.median",
                                            "speedup",
                                            "slowdown",
                                            NULL};
    SCOPED_ARENA(scratch);
    TextTable table = benchmark_table(&scratch, benchmark);
    fputs("<h2>Benchmark</h2>\n<p class=\"note\">Medians. The speed-up is over the first variant, "
          "by the mean time less the sleep in boinc_finish, with one standard deviation.</p>\n<div "
          "class=\"wide\"><table class=\"sortable\" id=\"benchmark\">",
          file);
    write_heading_row(file, *table.items);
    for (size_t row = 1; row < table.count; row++) {
        fputs("<tr>", file);
        for (size_t i = 0; i < table.items[row].count && i < COUNT_OF(sorted_by); i++) {
            const char *text = table.items[row].items[i];
            if (sorted_by[i])
                write_number_cell(
                    file,
                    json_number_at(json_array_get(json_at(benchmark, "rows"), row - 1),
                                   sorted_by[i]),
                    text);
            else
                write_element(file, "td", matches_any("DIFFER|FAILED", text) ? "fail" : NULL, text);
        }
        fputs("</tr>\n", file);
    }
    fputs("</tbody></table></div>\n", file);
}

/* If the details of only some runs can be shown, those that failed or are flaky come first. */
static bool *choose_detailed(Arena *arena, Jobs jobs)
{
    bool *chosen = arena_alloc(arena, jobs.count + 1);
    size_t count = 0;
    for (int failing = 1; failing >= 0; failing--)
        FOR_EACH (job, jobs)
            if (job_is_reported(job) && job_failed_or_is_flaky(job) == failing &&
                count++ < MOST_DETAILED)
                chosen[job - jobs.items] = true;
    return chosen;
}

static const char *verdict_of(const Job *job)
{
    return job_is_flaky(job) ? "flaky" : verdict_word(cause_verdict(job->cause));
}

static void write_row(FILE *file, const Job *job, size_t index, bool detailed)
{
    SCOPED_ARENA(scratch);
    const Measurements *measured = &job->measured;
    const char *title = as_markup(&scratch, job_title(&scratch, job));
    if (detailed)
        fprintf(file, "<tr><td><a href=\"#run-%zu\">%s</a></td>", index, title);
    else
        fprintf(file, "<tr><td>%s</td>", title);
    write_element(file, "td", verdict_of(job), verdict_of(job));
    write_element(file, "td", "cause", cause_word(job->cause));
    write_number_cell(file, measured->wall, fine_duration_text(&scratch, fmax(measured->wall, 0)));
    write_number_cell(file, measured->cpu, fine_duration_text(&scratch, fmax(measured->cpu, 0)));
    write_number_cell(file, measured->memory_bytes,
                      bytes_text(&scratch, fmax(measured->memory_bytes, 0)));
    write_element(file, "td", NULL,
                  job_passed(job) ? job->was_compared ? "Its results match." : "" : job->summary);
    fputs("</tr>\n", file);
}

static void write_details(FILE *file, const Job *job, size_t index)
{
    SCOPED_ARENA(scratch);
    AUTO_JSON json_t *report = job_report(job);
    fprintf(file, "<details id=\"run-%zu\"%s><summary><span class=\"%s\">%s</span> %s</summary>\n",
            index, job_passed(job) ? "" : " open", verdict_of(job), verdict_of(job),
            as_markup(&scratch, job_title(&scratch, job)));
    write_element(file, "p", NULL, job->summary);
    write_run_details(file, report);
    fputs("</details>\n", file);
}

static void write_batch(FILE *file, const Batch *batch)
{
    SCOPED_ARENA(scratch);
    Words problems = batch_regressions(&scratch, batch);
    words_extend(&scratch, &problems, batch->missing);
    FOR_EACH (problem, problems)
        write_element(file, "p", "fail", *problem);
    FOR_EACH (warning, batch->warnings)
        write_element(file, "p", "warning", *warning);
    if (batch->benchmark)
        write_benchmark(file, batch->benchmark);
    const bool *detailed = choose_detailed(&scratch, batch->jobs);
    fputs("<h2>Runs</h2>\n<div class=\"wide\"><table class=\"sortable\" id=\"runs\">", file);
    write_heading_row(file,
                      text_split(&scratch, "Work unit|Verdict|Cause|Wall|CPU|Memory|Summary", "|"));
    for (size_t i = 0; i < batch->jobs.count; i++)
        if (job_is_reported(&batch->jobs.items[i]))
            write_row(file, &batch->jobs.items[i], i, detailed[i]);
    fputs("</tbody></table></div>\n<h2>Details</h2>\n", file);
    for (int failing = 1; failing >= 0; failing--)
        for (size_t i = 0; i < batch->jobs.count; i++)
            if (detailed[i] && job_failed_or_is_flaky(&batch->jobs.items[i]) == failing)
                write_details(file, &batch->jobs.items[i], i);
}

void begin_page(FILE *file, const char *verdict, const char *class_name, const char *title)
{
    SCOPED_ARENA(scratch);
    title = as_markup(&scratch, title);
    fprintf(file,
            "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
            "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
            "<meta http-equiv=\"Content-Security-Policy\" content=\"default-src 'none'; style-src "
            "'unsafe-inline'; script-src 'unsafe-inline'\">\n"
            "<title>%s: %s - boinc-replay</title>\n<style>\n%s</style>\n</head>\n<body>\n"
            "<h1><span class=\"%s\">%s</span> %s</h1>\n",
            verdict, title, page_css, class_name, verdict, title);
}

void end_page(FILE *file)
{
    fprintf(file, "<script>\n%s</script>\n</body>\n</html>\n", page_js);
}

void write_html(FILE *file, const Batch *batch)
{
    SCOPED_ARENA(scratch);
    const Job *run = batch->is_one_run ? batch->jobs.items : NULL;
    Cause cause = batch_cause(batch);
    const char *verdict = run ? verdict_of(run)
                          : cause_verdict(cause) == VERDICT_ERROR
                              ? "incomplete"
                              : verdict_word(cause_verdict(cause));
    begin_page(file, verdict, verdict,
               run                ? run->work_unit
               : batch->benchmark ? "Benchmark"
                                  : "Batch");
    write_element(file, "p", "lead", run ? run->summary : batch_sentence(&scratch, batch));
    AUTO_JSON json_t *report = run ? job_report(run) : NULL;
    if (run)
        write_run_details(file, report);
    else
        write_batch(file, batch);
    end_page(file);
}
