#include "stress/stress_report.h"

#include <limits.h>
#include <math.h>

json_t *result_to_json(const char *work_unit, const ScenarioResult *result)
{
    return json_pack("{s:o s:s s:s s:I s:o s:o s:o s:o s:o s:f s:o s:o}", "name",
                     json_text(result->name), "verdict", verdict_word(cause_verdict(result->cause)),
                     "cause", cause_word(result->cause), "restarts", (json_int_t)result->restarts,
                     "command", json_text(result->command ? result->command : ""), "work_unit",
                     json_text(work_unit), "summary",
                     json_text(result->summary ? result->summary : ""), "details",
                     json_words(result->details), "warnings", json_words(result->warnings),
                     "seconds", isfinite(result->seconds) ? result->seconds : 0, "run_directory",
                     json_text(result->run_directory), "slot", json_text(result->kept_slot));
}

bool result_from_json(Arena *arena, const json_t *object, ScenarioResult *result)
{
    double restarts = json_number_at(object, "restarts");
    if (!(restarts >= 0 && restarts <= INT_MAX))
        return false;
    *result = (ScenarioResult){.name = json_member_text(arena, object, "name"),
                               .summary = json_member_text(arena, object, "summary"),
                               .details = words_of_json(arena, json_at(object, "details")),
                               .warnings = words_of_json(arena, json_at(object, "warnings")),
                               .restarts = (unsigned)restarts,
                               .seconds = fmax(json_number_at(object, "seconds"), 0),
                               .command = json_member_text(arena, object, "command"),
                               .run_directory = json_member_text(arena, object, "run_directory"),
                               .kept_slot = json_member_text(arena, object, "slot")};
    return result->name && result->summary && result->command &&
           cause_from_word(json_text_at(object, "cause"), &result->cause);
}

json_t *left_out_to_json(const char *work_unit, const LeftOut *left_out)
{
    return json_pack("{s:o s:o s:o}", "name", json_text(left_out->name), "work_unit",
                     json_text(work_unit), "reason", json_text(left_out->reason));
}

const char *stress_json(Arena *arena, const StressFindings *findings)
{
    json_t *scenarios = json_array(), *left_out = json_array(), *undisturbed = json_array();
    FOR_EACH (task, findings->tasks) {
        FOR_EACH (result, task->scenarios) {
            json_t *object = result_to_json(task->work_unit, result);
            json_object_set_new(object, "window", json_text(task->window));
            json_array_append_new(scenarios, object);
        }
        FOR_EACH (scenario, task->left_out)
            json_array_append_new(left_out, left_out_to_json(task->work_unit, scenario));
        if (task->undisturbed.name)
            json_array_append_new(undisturbed, result_to_json(task->work_unit, &task->undisturbed));
    }
    StressTotals totals = stress_totals(findings);
    AUTO_JSON json_t *report =
        json_pack("{s:i s:s s:o s:I s:I s:I s:b s:o s:o s:o s:o s:o}", "format", 1, "verdict",
                  verdict_word(stress_verdict(findings)), "summary",
                  json_text(stress_sentence(arena, findings)), "passed", (json_int_t)totals.passed,
                  "failed", (json_int_t)totals.failed, "errors", (json_int_t)totals.errors,
                  "interrupted", findings->was_interrupted, "warnings",
                  json_words(findings->warnings), "directory", json_text(findings->directory),
                  "scenarios", scenarios, "left_out", left_out, "undisturbed", undisturbed);
    return json_render(arena, report);
}
