#include "stress/findings.h"

#include "report/page.h"

bool result_passed(const ScenarioResult *result)
{
    return result->name && cause_verdict(result->cause) == VERDICT_PASS;
}

bool task_passed(const TaskFindings *task)
{
    FOR_EACH (result, task->scenarios)
        if (!result_passed(result))
            return false;
    return result_passed(&task->undisturbed) && task->scenarios.count;
}

static const char *copy_of(Arena *arena, const char *text)
{
    return text ? text_copy(arena, text) : NULL;
}

static ScenarioResult result_copy(Arena *arena, ScenarioResult result)
{
    const char **texts[] = {&result.name, &result.summary, &result.command, &result.run_directory,
                            &result.kept_slot};
    FOR_EACH_ROW (text, texts)
        **text = copy_of(arena, **text);
    Words *lists[] = {&result.details, &result.warnings};
    FOR_EACH_ROW (list, lists) {
        **list = words_copy(arena, **list);
        FOR_EACH (text, **list)
            *text = text_copy(arena, *text);
    }
    return result;
}

TaskFindings task_findings_copy(Arena *arena, const TaskFindings *task)
{
    TaskFindings copy = {text_copy(arena, task->work_unit), result_copy(arena, task->undisturbed),
                         .window = copy_of(arena, task->window)};
    FOR_EACH (result, task->scenarios)
        *LIST_ADD(arena, &copy.scenarios) = result_copy(arena, *result);
    FOR_EACH (scenario, task->left_out)
        *LIST_ADD(arena, &copy.left_out) =
            (LeftOut){text_copy(arena, scenario->name), text_copy(arena, scenario->reason)};
    return copy;
}

StressTotals stress_totals(const StressFindings *findings)
{
    StressTotals totals = {0};
    FOR_EACH (task, findings->tasks) {
        FOR_EACH (result, task->scenarios) {
            VerdictKind kind = cause_verdict(result->cause);
            totals.passed += kind == VERDICT_PASS;
            totals.failed += kind == VERDICT_FAIL || kind == VERDICT_HANG;
            totals.errors += kind == VERDICT_ERROR;
        }
    }
    return totals;
}

VerdictKind stress_verdict(const StressFindings *findings)
{
    StressTotals totals = stress_totals(findings);
    bool is_complete = !findings->was_interrupted;
    FOR_EACH (task, findings->tasks)
        is_complete &= task_passed(task);
    return totals.failed ? VERDICT_FAIL : is_complete ? VERDICT_PASS : VERDICT_ERROR;
}

int stress_exit_status(const StressFindings *findings)
{
    VerdictKind kind = stress_verdict(findings);
    return cause_exit_status(findings->was_interrupted ? CAUSE_INTERRUPTED
                             : kind == VERDICT_PASS    ? CAUSE_OK
                             : kind == VERDICT_FAIL    ? CAUSE_RESULT_DIFFERS
                                                       : CAUSE_NO_EVIDENCE);
}

const char *stress_sentence(Arena *arena, const StressFindings *findings)
{
    StressTotals totals = stress_totals(findings);
    size_t windows = 0;
    FOR_EACH (task, findings->tasks)
        windows += task->window != NULL;
    Buffer text = {0};
    buffer_format(arena, &text, "%zu scenario%s passed, %zu failed", totals.passed,
                  plural(totals.passed), totals.failed);
    if (totals.errors)
        buffer_format(arena, &text, ", %zu could not be made", totals.errors);
    if (findings->tasks.count > 1)
        buffer_format(arena, &text, ", on %zu work units", findings->tasks.count);
    buffer_format(arena, &text, ".");
    if (windows && findings->tasks.count == 1)
        buffer_format(arena, &text, " Only a part of the task was tested.");
    else if (windows)
        buffer_format(arena, &text, " Of %zu of them, only a part was tested.", windows);
    if (findings->was_interrupted)
        buffer_format(arena, &text, " The test was interrupted before its end.");
    return buffer_text(&text);
}

Words result_lines(Arena *arena, const ScenarioResult *result)
{
    Words lines = words_copy(arena, result->details);
    if (result_passed(result))
        return lines;
    if (result->kept_slot)
        words_format(arena, &lines, "The slot is kept in %s", shown_path(arena, result->kept_slot));
    if (result->run_directory)
        words_format(arena, &lines, "The run is in %s", shown_path(arena, result->run_directory));
    if (!is_empty(result->command))
        words_format(arena, &lines, "To repeat it: %s", result->command);
    return lines;
}
