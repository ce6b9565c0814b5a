#include "base/clock.h"
#include "report/exports.h"
#include "report/page.h"

#include <math.h>
#include <string.h>

enum { SHOWN_JOBS = 30 };

const char *batch_sentence(Arena *arena, const Batch *batch)
{
    BatchTotals totals = batch_totals(batch);
    Words parts = {0};
    words_format(arena, &parts, "%zu passed%s", totals.passed,
                 totals.flaky ? text_format(arena, " (%zu flaky)", totals.flaky) : "");
    words_format(arena, &parts, "%zu failed", totals.failed - totals.undecided);
    if (totals.undecided)
        words_format(arena, &parts, "%zu with other values, which proves no fault",
                     totals.undecided);
    if (totals.not_run)
        words_format(arena, &parts, "%zu not run", totals.not_run);
    if (totals.regressions)
        words_format(arena, &parts, "%zu not within the baseline's limit", totals.regressions);
    if (batch->missing.count)
        words_add(arena, &parts, "and the batch is not whole");
    return text_format(arena, "%s.", words_join(arena, parts, ", "));
}

static const char *seconds_cell(Arena *arena, const json_t *row, const char *path)
{
    double seconds = json_number_at(row, path);
    return isnan(seconds) ? "" : fine_duration_text(arena, seconds);
}

static Words benchmark_row(Arena *arena, const json_t *row)
{
    double memory = json_number_at(row, "peak_memory_bytes"),
           joules = json_number_at(row, "joules.median");
    double speedup = json_number_at(row, "speedup"),
           deviation = json_number_at(row, "speedup_deviation");
    double slowdown = json_number_at(row, "slowdown");
    const json_t *match = json_at(row, "results_match");
    const char *cells[] = {
        json_text_at(row, "work_unit"),
        json_text_at(row, "variant"),
        text_format(arena, "%.0f", json_number_at(row, "runs")),
        seconds_cell(arena, row, "wall.median"),
        seconds_cell(arena, row, "work.median"),
        seconds_cell(arena, row, "cpu.median"),
        isnan(memory) ? "" : bytes_text(arena, memory),
        isnan(joules) ? "" : text_format(arena, "%.0f J", joules),
        isnan(speedup)     ? ""
        : isnan(deviation) ? text_format(arena, "%.2f", speedup)
                           : text_format(arena, "%.2f +/- %.2f", speedup, deviation),
        isnan(slowdown) ? "" : text_format(arena, "%+.1f %%", 100 * slowdown),
        json_is_false(match)                ? "DIFFER"
        : json_number_at(row, "failed") > 0 ? "FAILED"
        : json_is_true(match)               ? "match"
                                            : "not compared",
    };
    return words_copy(arena, (Words){.items = cells, .count = COUNT_OF(cells)});
}

TextTable benchmark_table(Arena *arena, const json_t *benchmark)
{
    TextTable table = {0};

    *LIST_ADD(arena, &table) = text_split(
        arena, "Work unit|Variant|Runs|Wall|Less sleep|CPU|Memory|Energy|Speed-up|Baseline|Results",
        "|");
    FOR_EACH_JSON (row, json_at(benchmark, "rows"))
        *LIST_ADD(arena, &table) = benchmark_row(arena, row);
    return table;
}

static void write_failed_and_flaky_jobs(Page *page, const Batch *batch)
{
    size_t count = 0;
    FOR_EACH (job, batch->jobs) {
        if (!job_failed_or_is_flaky(job) || ++count > SHOWN_JOBS)
            continue;
        page_coloured(page, job_passed(job) || job->is_undecided ? "33" : "31",
                      job_passed(job)     ? "  flaky   "
                      : job->is_undecided ? "  UNKNOWN "
                                          : "  FAILED  ");
        page_line(page, "%s: %s", job_title(page->arena, job),
                  job_passed(job) ? text_format(page->arena, "passed at attempt %ld", job->attempts)
                                  : job->summary);
        page_line(page, "          %s", shown_path(page->arena, job->run_directory));
    }
    if (count > SHOWN_JOBS)
        page_line(page, "  and %zu more in report.json", count - SHOWN_JOBS);
}

static void write_bug_reports(Page *page, const Batch *batch)
{
    FOR_EACH (job, batch->jobs) {
        if (!job->bug_report || !job_is_reported(job))
            continue;
        page_coloured(page, "33", "  report  ");
        page_line(page, "%s: %s", job_title(page->arena, job), job->bug_report);
    }
}

static void write_notes(Page *page, const char *code, const char *mark, Words notes)
{
    FOR_EACH (note, notes) {
        page_coloured(page, code, mark);
        page_line(page, "%s", *note);
    }
}

static void write_blessing(Page *page, const Job *job)
{
    AUTO_JSON json_t *report = job_report(job);
    const json_t *results = json_at(report, "blessed.results");
    const char *change = json_text_at(report, "blessed.change");
    if (json_array_size(results))
        page_line(page, "  %-9s %s", change, job->work_unit);
    FOR_EACH_JSON (result, results) {
        const char *difference = json_text_at(result, "difference");
        if (*difference)
            page_line(page, "            %s", difference);
    }
    SCOPED_ARENA(scratch);
    FOR_EACH (warning, words_of_json(&scratch, json_at(report, "warnings"))) {
        page_coloured(page, "33", "  warning ");
        page_line(page, "%s: %s", job->work_unit, *warning);
    }
}

static void write_uncompared(Page *page, const Batch *batch)
{
    size_t count = 0;
    FOR_EACH (job, batch->jobs)
        count += job_is_reported(job) && job_passed(job) && !job->was_compared;
    if (count && !batch->benchmark)
        page_line(page,
                  "%zu of the passes had no expected result to be compared with, or an empty one.",
                  count);
}

const char *batch_text(Arena *arena, const Batch *batch, bool colour)
{
    Page page = {.arena = arena, .colour = colour};
    Cause cause = batch_cause(batch);
    FOR_EACH (job, batch->jobs)
        if (batch->was_blessed && job_passed(job))
            write_blessing(&page, job);
    write_failed_and_flaky_jobs(&page, batch);
    write_bug_reports(&page, batch);
    write_notes(&page, "31", "  MISSING ", batch->missing);
    write_notes(&page, "31", "  SLOWER  ", batch_regressions(arena, batch));
    write_notes(&page, "33", "  warning ", batch->warnings);
    if (batch->benchmark)
        page_table(&page, benchmark_table(arena, batch->benchmark));
    if (!batch->was_blessed)
        write_uncompared(&page, batch);
    page_line(&page, "Batch directory: %s", shown_path(arena, batch->directory));
    page_coloured(&page, cause == CAUSE_OK ? "1;32" : "1;31",
                  cause == CAUSE_OK                      ? "PASS"
                  : cause_verdict(cause) == VERDICT_FAIL ? "FAIL"
                                                         : "INCOMPLETE");
    page_line(&page, ": %s", batch_sentence(arena, batch));
    return buffer_text(&page.text);
}
