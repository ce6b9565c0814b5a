/* Writes the JUnit file and the HTML page. */
#include "base/clock.h"
#include "base/escape.h"
#include "report/html.h"
#include "stress/stress_report.h"

static void release_report(void *report)
{
    json_decref(report);
}

/* JUnit's writer takes the runs of a batch, so each scenario is put to it as one. */
static Job as_job(Arena *arena, const TaskFindings *task, const ScenarioResult *result)
{
    json_t *checks = json_array();
    FOR_EACH (line, result_lines(arena, result))
        json_append(checks, "{s:o}", "detail", json_text(*line));
    Words warnings = words_copy(arena, result->warnings);
    if (task->window)
        words_add(arena, &warnings, task->window);
    json_t *report = json_pack("{s:{s:o} s:o s:o}", "task", "app", json_text(task->work_unit),
                               "checks", checks, "warnings", json_words(warnings));
    arena_on_release(arena, release_report, report);
    return (Job){.work_unit = result->name,
                 .variant = "",
                 .done = true,
                 .cause = result->cause,
                 .summary = result->summary,
                 .report = report,
                 .attempts = 1,
                 .measured.wall = result->seconds};
}

static bool export_junit(const char *path, const StressFindings *findings, Error *error)
{
    SCOPED_ARENA(scratch);
    Batch batch = {0};
    FOR_EACH (task, findings->tasks) {
        bool has_error = false;
        FOR_EACH (result, task->scenarios) {
            *LIST_ADD(&scratch, &batch.jobs) = as_job(&scratch, task, result);
            has_error |= cause_verdict(result->cause) == VERDICT_ERROR;
        }
        if (task->undisturbed.name && !result_passed(&task->undisturbed) && !has_error)
            words_format(&scratch, &batch.missing, "%s does not pass undisturbed: %s",
                         task->work_unit, task->undisturbed.summary);
    }
    if (findings->was_interrupted)
        words_add(&scratch, &batch.missing, "the test was interrupted before its end");
    return write_exports(&(Exports){.junit = path}, &batch, error);
}

static void write_row(FILE *file, const ScenarioResult *result)
{
    SCOPED_ARENA(scratch);
    const char *verdict = verdict_word(cause_verdict(result->cause));
    fputs("<tr>", file);
    write_element(file, "td", "cause", result->name);
    write_element(file, "td", verdict, verdict);
    write_element(file, "td", "cause", cause_word(result->cause));
    write_element(file, "td", "number", count_text(&scratch, result->restarts));
    write_element(file, "td", "number", duration_text(&scratch, result->seconds));
    write_element(file, "td", NULL, result->summary);
    fputs("</tr>\n", file);
}

static void write_details(FILE *file, const ScenarioResult *result)
{
    SCOPED_ARENA(scratch);
    Words lines = result_lines(&scratch, result);
    if (!lines.count && !result->warnings.count)
        return;
    fprintf(file, "<details%s>", result_passed(result) ? "" : " open");
    write_element(file, "summary", NULL, result->name);
    FOR_EACH (line, lines)
        write_element(file, "p", NULL, *line);
    FOR_EACH (warning, result->warnings)
        write_element(file, "p", "warning", *warning);
    fputs("</details>\n", file);
}

static void write_task(FILE *file, const TaskFindings *task)
{
    SCOPED_ARENA(scratch);
    write_element(file, "h2", NULL, task->work_unit);
    if (task->window)
        write_element(file, "p", "warning", task->window);
    fputs("<div class=\"wide\"><table><thead><tr><th>Scenario</th><th>Verdict</th><th>Cause</th>"
          "<th class=\"number\">Restarts</th><th class=\"number\">Time</th><th>Summary</th></tr>"
          "</thead>\n<tbody>\n",
          file);
    write_row(file, &task->undisturbed);
    FOR_EACH (result, task->scenarios)
        write_row(file, result);
    fputs("</tbody></table></div>\n", file);
    FOR_EACH (scenario, task->left_out)
        write_element(file, "p", "note",
                      text_format(&scratch, "Left out: %s. %s", scenario->name, scenario->reason));
    write_details(file, &task->undisturbed);
    FOR_EACH (result, task->scenarios)
        write_details(file, result);
}

static void write_page(FILE *file, const void *content)
{
    SCOPED_ARENA(scratch);
    const StressFindings *findings = content;
    VerdictKind kind = stress_verdict(findings);
    const char *verdict = kind == VERDICT_ERROR ? "incomplete" : verdict_word(kind);
    begin_page(file, verdict, verdict, "Stress test");
    write_element(file, "p", "lead", stress_sentence(&scratch, findings));
    FOR_EACH (warning, findings->warnings)
        write_element(file, "p", "warning", *warning);
    FOR_EACH (task, findings->tasks)
        if (task->undisturbed.name)
            write_task(file, task);
    end_page(file);
}

bool stress_export(const Exports *exports, const StressFindings *findings, Error *error)
{
    return export_junit(exports->junit, findings, error) &&
           export_page(exports, write_page, findings, error);
}
