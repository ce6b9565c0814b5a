#include "base/clock.h"
#include "report/page.h"
#include "tune/tune_report.h"

#include <math.h>

const char *tuning_outcome(const TuneFindings *findings)
{
    if (!findings->best)
        return verdict_word(cause_verdict(findings->cause));
    return findings->best->setting.changes ? "change" : "keep";
}

const char *method_sentence(Arena *arena, const TuneFindings *findings)
{
    return text_format(
        arena, "%zu trial%s took %s. %s Each ± is a 95 %% confidence interval.", findings->trials,
        plural(findings->trials), duration_text(arena, findings->seconds),
        findings->window > 0
            ? text_format(arena,
                          "The figures are estimates from %s or more of each setting's progress, "
                          "with start-up added.",
                          duration_text(arena, findings->window))
            : "Whole tasks were timed, start-up included.");
}

static const char *cell_of(Arena *arena, const Table *table, const Row *row, Figure figure)
{
    Estimate estimate = row_estimate(table, row, figure);
    if (isnan(estimate.mean))
        return "";
    double percent = 100 * estimate_margin(estimate);
    return text_format(arena, "%s ±%.*f %%", figure_text(arena, exp(estimate.mean)), percent < 10,
                       percent);
}

static const char *results_word(Arena *arena, const TuneFindings *findings, const Row *row)
{
    const char *status = row_status(findings, row);
    if (text_equal(status, "left-out"))
        return "not tried";
    if (!text_equal(status, "ok"))
        return text_upper(arena, status);
    return shown_results_match(findings, row) == YES ? "right" : "not checked";
}

TextTable tune_table(Arena *arena, const TuneFindings *findings)
{
    const Table *all = &findings->table;
    const char *spinning = present_sleeps(findings) ? "spin" : "";
    TextTable table = {0};
    *LIST_ADD(arena, &table) = text_split(
        arena,
        "At once|Variant|Waits|Trials|Tasks an hour|CPU cores a task|Joules a task|Results|Note",
        "|");
    FOR_EACH (each, rows_in_order(arena, findings)) {
        const Row *row = *each;
        const char *variant = variant_title(arena, findings, &row->setting);
        bool is_present = !row->setting.changes, is_best = row == findings->best;
        *LIST_ADD(arena, &table) = WORDS(
            arena, text_format(arena, "%ld", row->setting.tasks), variant,
            row->setting.sleeps ? "sleep" : spinning, text_format(arena, "%zu", row->trials.count),
            cell_of(arena, all, row, FIGURE_SPEED), cell_of(arena, all, row, FIGURE_CORES),
            cell_of(arena, all, row, FIGURE_JOULES), results_word(arena, findings, row),
            is_present ? is_best ? "as it stands, best" : "as it stands"
            : is_best  ? "best"
                       : "");
    }
    return table;
}

const char *tune_text(Arena *arena, const TuneFindings *findings, bool colour)
{
    Page page = {arena, .colour = colour};
    const char *outcome = tuning_outcome(findings);
    page_coloured(&page, findings->best ? "1;32" : "1;31", text_upper(arena, outcome));
    page_line(&page, "  %s", findings->summary);
    page_line(&page, "%s", "");
    page_table(&page, tune_table(arena, findings));
    page_line(&page, "%s", method_sentence(arena, findings));
    FOR_EACH (row, rows_in_order(arena, findings)) {
        const char *remark = row_remark(arena, findings, *row);
        if (remark && (*row)->setting.changes)
            page_line(&page, "%s: %s", setting_title(arena, findings, &(*row)->setting), remark);
    }
    FOR_EACH (warning, findings->warnings)
        page_line(&page, "warning: %s", *warning);
    FOR_EACH (note, findings->notes)
        page_line(&page, "note: %s", *note);
    page_line(&page, "%s", "");
    FOR_EACH (step, findings->steps)
        page_line(&page, "%s", *step);
    page_line(&page, "Files: %s", shown_path(arena, findings->directory));
    return buffer_text(&page.text);
}
