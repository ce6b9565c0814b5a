#include "base/escape.h"
#include "report/checkpoint_report.h"
#include "report/gpu_report.h"
#include "report/html.h"

#include <math.h>

enum { SHOWN_ROWS = 30, SHOWN_THREADS = 16 };

#define FOR_EACH_SHOWN(item, array, most) FOR_EACH_JSON (item, item##_index < (most) ? array : NULL)

static const char *word_for(const json_t *answer, const char *yes, const char *no,
                            const char *unknown)
{
    return json_is_true(answer) ? yes : json_is_false(answer) ? no : unknown;
}

static void write_checks(FILE *file, const json_t *report)
{
    SCOPED_ARENA(scratch);
    fputs("<table class=\"checks\">\n", file);
    FOR_EACH_JSON (check, json_at(report, "checks")) {
        const json_t *ok = json_at(check, "ok");
        fputs("<tr>", file);
        write_element(file, "td", word_for(ok, "pass", "fail", "warning"),
                      word_for(ok, "ok", "failed", "unknown"));
        write_element(file, "td", NULL, json_text_at(check, "name"));
        write_element(file, "td", NULL, json_text_at(check, "detail"));
        fputs("</tr>\n", file);
    }
    FOR_EACH (warning, words_of_json(&scratch, json_at(report, "warnings")))
        fprintf(file, "<tr><td class=\"warning\">warning</td><td colspan=\"2\">%s</td></tr>\n",
                as_markup(&scratch, *warning));
    fputs("</table>\n", file);
}

static void write_differences(FILE *file, const json_t *comparison)
{
    SCOPED_ARENA(scratch);
    if (!json_array_size(json_at(comparison, "worst")))
        return;
    write_element(
        file, "h3", NULL,
        text_format(&scratch, "The worst differences in %s", json_text_at(comparison, "name")));
    fputs("<table class=\"differences\"><tr><th>Where</th><th>Expected</th><th>Actual</th><th>Off "
          "by</th></tr>\n",
          file);
    FOR_EACH_SHOWN (difference, json_at(comparison, "worst"), SHOWN_ROWS) {
        double relative = json_number_at(difference, "relative");
        fputs("<tr>", file);
        write_element(file, "td", NULL, json_text_at(difference, "where"));
        write_element(file, "td", "code", json_text_at(difference, "expected"));
        write_element(file, "td", "code", json_text_at(difference, "actual"));
        write_element(file, "td", "number",
                      isnan(relative) ? "" : text_format(&scratch, "%.3g %%", 100 * relative));
        fputs("</tr>\n", file);
    }
    fputs("</table>\n", file);
}

static void write_stacks(FILE *file, const json_t *hang)
{
    SCOPED_ARENA(scratch);
    fputs("<h3>Stacks</h3>\n", file);
    write_element(file, "p", NULL, text_format(&scratch, "%s.", json_text_at(hang, "explanation")));
    FOR_EACH_SHOWN (thread, json_at(hang, "threads"), SHOWN_THREADS) {
        write_element(file, "h4", NULL,
                      text_format(&scratch, "Thread %.0f of %s, %.0f %% CPU",
                                  json_number_at(thread, "tid"), json_text_at(thread, "name"),
                                  100 * json_number_at(thread, "cpu")));
        fputs("<pre class=\"stack\">", file);
        FOR_EACH_SHOWN (frame, json_at(thread, "frames"), SHOWN_ROWS)
            fprintf(file, "%s+0x%llx  %s\n", as_markup(&scratch, json_text_at(frame, "module")),
                    json_integer_value(json_at(frame, "offset")),
                    as_markup(&scratch, json_text_at(frame, "function")));
        fputs(json_array_size(json_at(thread, "frames")) ? "</pre>\n"
                                                         : "No stack was taken.</pre>\n",
              file);
    }
}

static void write_failed_calls(FILE *file, const json_t *failures)
{
    SCOPED_ARENA(scratch);
    size_t rows = 0;
    FOR_EACH_JSON (calls, failures) {
        if (json_is_true(json_at(calls, "routine")) || rows++ >= SHOWN_ROWS)
            continue;
        fputs(rows == 1 ? "<h3>GPU calls that failed</h3>\n<table>\n<tr>" : "<tr>", file);
        write_element(file, "td", "number",
                      text_format(&scratch, "%.0f", json_number_at(calls, "count")));
        write_element(file, "td", NULL, json_text_at(calls, "text"));
        fputs("</tr>\n", file);
    }
    if (rows)
        fputs("</table>\n", file);
}

static void write_gpu_section(FILE *file, const json_t *gpu)
{
    SCOPED_ARENA(scratch);
    const json_t *used = json_at(gpu, "used");
    if (!*json_text_at(gpu, "evidence"))
        return;
    write_element(file, "p", NULL,
                  text_format(&scratch, "GPU used: %s; %s.", word_for(used, "yes", "no", "unknown"),
                              json_text_at(gpu, "evidence")));
    write_failed_calls(file, json_at(gpu, "failed_calls"));
    if (!json_array_size(json_at(gpu, "kernels")))
        return;
    fputs("<h3>Kernels</h3>\n<table "
          "class=\"kernels\"><tr><th>Name</th><th class=\"number\">Count</th><th "
          "class=\"number\">Time</th></tr>\n",
          file);
    FOR_EACH_SHOWN (kernel, json_at(gpu, "kernels"), SHOWN_ROWS) {
        fputs("<tr>", file);
        write_element(file, "td", "code", json_text_at(kernel, "name"));
        write_element(file, "td", "number",
                      text_format(&scratch, "%.0f", json_number_at(kernel, "count")));
        write_element(file, "td", "number",
                      kernel_time_text(&scratch, json_number_at(kernel, "seconds"),
                                       json_is_true(json_at(kernel, "estimated")),
                                       json_number_at(kernel, "margin_seconds")));
        fputs("</tr>\n", file);
    }
    fputs("</table>\n", file);
    if (*json_text_at(gpu, "accuracy"))
        write_element(file, "p", "note", json_text_at(gpu, "accuracy"));
}

static void write_cpu_modules(FILE *file, const json_t *modules)
{
    SCOPED_ARENA(scratch);
    fputs("<h3>CPU by module</h3>\n<table>\n", file);
    FOR_EACH_SHOWN (module, modules, SHOWN_ROWS)
        fprintf(file, "<tr><td class=\"number\">%.1f %%</td><td class=\"code\">%s</td></tr>\n",
                100 * json_number_at(module, "share"),
                as_markup(&scratch, json_text_at(module, "name")));
    fputs("</table>\n", file);
}

void write_run_details(FILE *file, const json_t *report)
{
    SCOPED_ARENA(scratch);
    Words argv = words_of_json(
        &scratch, json_at(report, json_at(report, "tool") ? "tool.argv" : "task.argv"));
    if (argv.count)
        write_element(file, "pre", NULL, shell_command(&scratch, argv));
    write_checks(file, report);
    FOR_EACH_SHOWN (comparison, json_at(report, "comparisons"), SHOWN_ROWS)
        write_differences(file, comparison);
    if (json_at(report, "hang"))
        write_stacks(file, json_at(report, "hang"));
    write_history_charts(file, report);
    if (json_at(report, "sporadic"))
        write_element(file, "p", NULL, json_text_at(report, "sporadic.summary"));
    write_checkpoints_html(file, json_at(report, "checkpoints"));
    write_gpu_section(file, json_at(report, "gpu"));
    write_budget_chart(file, report);
    if (json_at(report, "cpu.modules"))
        write_cpu_modules(file, json_at(report, "cpu.modules"));
    FOR_EACH (line, words_of_json(&scratch, json_at(report, "recording.text")))
        write_element(file, "p", NULL, *line);
    if (*json_text_at(report, "run_directory"))
        write_element(file, "p", "note", json_text_at(report, "run_directory"));
}
