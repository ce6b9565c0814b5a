#include "tune/findings.h"

#include "tune/ranking.h"

#include <math.h>

bool present_sleeps(const TuneFindings *findings)
{
    return findings->table.rows.items[0]->setting.sleeps;
}

const char *variant_title(Arena *arena, const TuneFindings *findings, const Setting *setting)
{
    return text_trim(arena,
                     text_format(arena, "%s %s",
                                 setting->build ? findings->builds.items[setting->build] : "",
                                 setting->arguments));
}

const char *setting_title(Arena *arena, const TuneFindings *findings, const Setting *setting)
{
    Words extras = {0};
    const char *variant = variant_title(arena, findings, setting);
    if (*variant)
        words_add(arena, &extras, variant);
    if (setting->sleeps)
        words_add(arena, &extras, "sleeping waits");
    else if (present_sleeps(findings))
        words_add(arena, &extras, "spinning waits");
    return text_format(arena, "%ld task%s%s%s%s", setting->tasks, plural((size_t)setting->tasks),
                       setting->tasks > 1 ? " at once" : "", extras.count ? " with " : "",
                       words_join(arena, extras, " and "));
}

Answer shown_results_match(const TuneFindings *findings, const Row *row)
{
    return findings->results_vary ? UNKNOWN : row_results_match(row);
}

const char *row_status(const TuneFindings *findings, const Row *row)
{
    const Measurement *failure = row_failure(row);
    if (failure)
        return cause_verdict(failure->cause) == VERDICT_FAIL
                   ? "failed"
                   : verdict_word(cause_verdict(failure->cause));
    return shown_results_match(findings, row) == NO ? "wrong"
           : row->trials.count                      ? "ok"
                                                    : "left-out";
}

const char *row_remark(Arena *arena, const TuneFindings *findings, const Row *row)
{
    const Measurement *fault = row_failure(row);
    if (!fault && !findings->results_vary)
        fault = row_difference(row);
    if (fault)
        return fault->run_directory
                   ? text_format(arena, "%s Its run is in %s", fault->summary, fault->run_directory)
                   : fault->summary;
    const Row *wrong = findings->results_vary ? NULL : faulty_relative(&findings->table, row);
    return wrong ? text_format(arena, "It is not trusted, since %s %s.",
                               setting_title(arena, findings, &wrong->setting),
                               row_failure(wrong) ? "failed" : "gave wrong results")
                 : row->ruled_out;
}

static int by_point(const void *left, const void *right)
{
    const size_t *a = (*(const Row *const *)left)->setting.point.choices,
                 *b = (*(const Row *const *)right)->setting.point.choices;
    for (size_t i = MOST_DIMENSIONS; i--;)
        if (a[i] != b[i])
            return a[i] < b[i] ? -1 : 1;
    return 0;
}

Rows rows_in_order(Arena *arena, const TuneFindings *findings)
{
    Rows rows = {0};
    FOR_EACH (row, findings->table.rows)
        if ((*row)->trials.count || row_remark(arena, findings, *row))
            *LIST_ADD(arena, &rows) = *row;
    LIST_SORT(rows, by_point);
    return rows;
}

const char *figure_text(Arena *arena, double value)
{
    if (!isfinite(value))
        return "";
    if (value >= 1000)
        return count_text(arena, (unsigned long long)fmin(round(value), 1e18));
    return text_format(arena, "%.*f", value >= 100 ? 1 : value >= 1 ? 2 : 3, value);
}
