#include "report/page.h"
#include "stress/stress_report.h"

/* A scenario that passed shows its details only if it has at most this many. */
enum { MOST_DETAILS_OF_A_PASS = 4 };

static void write_marked(Page *page, const char *colour, const char *mark, const char *text)
{
    page_coloured(page, colour, text_format(page->arena, "  %-9s", mark));
    page_line(page, "%s", text);
}

static void write_result(Page *page, const ScenarioResult *result, Words *warnings)
{
    static const char *const marks[] = {"pass", "FAILED", "HUNG", "NOT MADE"};
    VerdictKind kind = cause_verdict(result->cause);
    write_marked(page, kind == VERDICT_PASS ? "32" : "31", marks[kind],
                 text_format(page->arena, "%s: %s", result->name, result->summary));
    if (kind != VERDICT_PASS || result->details.count <= MOST_DETAILS_OF_A_PASS)
        FOR_EACH (line, result_lines(page->arena, result))
            page_line(page, "%13s%s", "", *line);
    FOR_EACH (warning, result->warnings)
        words_add_once(page->arena, warnings, *warning);
}

static void write_task(Page *page, const TaskFindings *task)
{
    const ScenarioResult *undisturbed = &task->undisturbed;
    Words warnings = words_copy(page->arena, undisturbed->warnings);
    page_line(page, "%s", "");
    page_line(page, "%s", task->work_unit);
    if (task->window)
        write_marked(page, "1;33", "window", task->window);
    if (result_passed(undisturbed)) {
        page_line(page, "  Undisturbed: %s", undisturbed->summary);
    } else {
        page_line(page, "  No scenario could be made, since the task does not pass even when it "
                        "is left alone:");
        write_result(page, undisturbed, &warnings);
    }
    FOR_EACH (result, task->scenarios)
        if (result_passed(undisturbed) || cause_verdict(result->cause) != VERDICT_ERROR)
            write_result(page, result, &warnings);
    FOR_EACH (scenario, task->left_out)
        write_marked(page, "0", "left out",
                     text_format(page->arena, "%s: %s", scenario->name, scenario->reason));
    FOR_EACH (warning, warnings)
        write_marked(page, "33", "warning", *warning);
}

/* Among many work units, one that passed gets a single line, so that the others stand out. */
static void write_passed_tasks(Page *page, const StressFindings *findings)
{
    Arena *arena = page->arena;
    bool is_first = true;
    FOR_EACH (task, findings->tasks) {
        if (!task_passed(task))
            continue;
        if (is_first)
            page_line(page, "%s", "");
        is_first = false;
        Words names = {0}, warnings = words_copy(arena, task->undisturbed.warnings);
        FOR_EACH (result, task->scenarios) {
            words_add(arena, &names, result->name);
            FOR_EACH (warning, result->warnings)
                words_add_once(arena, &warnings, *warning);
        }
        write_marked(page, "32", "pass",
                     text_format(arena, "%s: %s", task->work_unit, words_join(arena, names, ", ")));
        if (task->window)
            write_marked(page, "1;33", "window", task->window);
        FOR_EACH (warning, warnings)
            write_marked(page, "33", "warning", *warning);
    }
}

const char *stress_text(Arena *arena, const StressFindings *findings, bool colour)
{
    Page page = {arena, .colour = colour};
    VerdictKind kind = stress_verdict(findings);
    page_coloured(&page, kind == VERDICT_PASS ? "1;32" : "1;31",
                  kind == VERDICT_PASS   ? "PASS"
                  : kind == VERDICT_FAIL ? "FAIL"
                                         : "INCOMPLETE");
    page_line(&page, ": %s", stress_sentence(arena, findings));
    FOR_EACH (warning, findings->warnings)
        write_marked(&page, "33", "warning", *warning);
    bool are_many = findings->tasks.count > 1;
    FOR_EACH (task, findings->tasks)
        if (task->undisturbed.name && !(are_many && task_passed(task)))
            write_task(&page, task);
    if (are_many)
        write_passed_tasks(&page, findings);
    page_line(&page, "%s", "");
    page_line(&page, "Stress directory: %s", shown_path(arena, findings->directory));
    return buffer_text(&page.text);
}
