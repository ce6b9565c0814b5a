/* Writes the HTML page, which plots work and energy against each setting. */
#include "base/escape.h"
#include "report/html.h"
#include "tune/tune_report.h"

#include <math.h>

static const char *class_of(const TuneFindings *findings, const Row *row)
{
    if (row == findings->best)
        return "best";
    return text_equal(row_status(findings, row), "ok") ? "tried" : "wrong";
}

static void write_bar(FILE *file, const TuneFindings *findings, const Row *row, Estimate estimate,
                      double top)
{
    SCOPED_ARENA(scratch);
    double value = exp(estimate.mean), width = 100 * value / top;
    double margin = fmin(estimate_margin(estimate), 1) * width;
    const char *kind = class_of(findings, row);
    fprintf(file, "<tr class=\"%s\">", kind);
    write_element(
        file, "td", NULL,
        text_format(&scratch, "%s%s", setting_title(&scratch, findings, &row->setting),
                    text_equal(kind, "tried")
                        ? ""
                        : text_format(&scratch, " (%s)",
                                      row == findings->best ? kind : row_status(findings, row))));
    write_element(file, "td", "number", figure_text(&scratch, value));
    fprintf(file,
            "<td class=\"bar\"><svg viewBox=\"0 0 100 4\" role=\"img\" aria-label=\"%.0f %% of the "
            "scale\"><rect width=\"%.1f\" height=\"4\"/><path d=\"M%.1f 1v2m0 -1h%.1fm0 -1v2\"/>"
            "</svg></td></tr>\n",
            width, width, width - margin, 2 * margin);
}

static void write_plot(FILE *file, const TuneFindings *findings, const char *title, Figure figure)
{
    SCOPED_ARENA(scratch);
    Rows rows = rows_in_order(&scratch, findings);
    double top = NAN;
    FOR_EACH (row, rows) {
        Estimate estimate = row_estimate(&findings->table, *row, figure);
        top = fmax(top, exp(estimate.mean) * (1 + fmin(estimate_margin(estimate), 1)));
    }
    write_element(file, "h2", NULL, title);
    if (isnan(top)) {
        write_element(file, "p", "note", "This was not measured.");
        return;
    }
    fputs("<div class=\"wide\"><table class=\"plot\">\n", file);
    FOR_EACH (row, rows) {
        Estimate estimate = row_estimate(&findings->table, *row, figure);
        if (!isnan(estimate.mean))
            write_bar(file, findings, *row, estimate, top);
    }
    fputs("</table></div>\n", file);
}

static void write_settings(FILE *file, const TuneFindings *findings)
{
    SCOPED_ARENA(scratch);
    TextTable table = tune_table(&scratch, findings);
    fputs("<h2>All settings</h2>\n<div class=\"wide\"><table>\n", file);
    FOR_EACH (row, table) {
        fputs("<tr>", file);
        FOR_EACH (cell, *row)
            write_element(file, row == table.items ? "th" : "td",
                          matches_any("WRONG|FAILED|HANG|ERROR", *cell) ? "fail" : NULL, *cell);
        fputs("</tr>\n", file);
    }
    fputs("</table></div>\n", file);
    FOR_EACH (row, rows_in_order(&scratch, findings)) {
        const char *remark = row_remark(&scratch, findings, *row);
        if (remark)
            write_element(file, "p", "note",
                          text_format(&scratch, "%s: %s",
                                      setting_title(&scratch, findings, &(*row)->setting), remark));
    }
}

static void write_page(FILE *file, const void *content)
{
    SCOPED_ARENA(scratch);
    const TuneFindings *findings = content;
    begin_page(file, tuning_outcome(findings), verdict_word(cause_verdict(findings->cause)),
               text_format(&scratch, "Tuning of %s", findings->task->name));
    write_element(file, "p", "lead", findings->summary);
    write_element(file, "p", "note", method_sentence(&scratch, findings));
    FOR_EACH (warning, findings->warnings)
        write_element(file, "p", "warning", *warning);
    FOR_EACH (note, findings->notes)
        write_element(file, "p", "note", *note);
    FOR_EACH (step, findings->steps)
        write_element(file, **step == ' ' ? "pre" : "p", NULL, text_trim(&scratch, *step));
    write_plot(file, findings, "Tasks an hour", FIGURE_SPEED);
    write_plot(file, findings, "Joules a task, of the card", FIGURE_JOULES);
    write_plot(file, findings, "CPU seconds a task", FIGURE_CPU_SECONDS);
    write_settings(file, findings);
    end_page(file);
}

bool tune_export(const Exports *exports, const TuneFindings *findings, Error *error)
{
    return export_page(exports, write_page, findings, error);
}
