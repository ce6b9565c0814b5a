#include "stress/stress_journal.h"

#include "base/escape.h"
#include "stress/stress_report.h"

#include <string.h>

json_t *stress_journal_header(Words identity)
{
    return json_pack("{s:i s:o}", "format", 1, "stress", json_words(identity));
}

json_t *scenario_line(const TaskFindings *task, const ScenarioResult *result,
                      const char *fingerprint)
{
    json_t *line = result_to_json(task->work_unit, result);
    json_object_set_new(line, "window", json_text(task->window));
    json_object_set_new(line, "fingerprint", json_text(fingerprint));
    return line;
}

json_t *undisturbed_line(const TaskFindings *task, const char *fingerprint)
{
    json_t *line = scenario_line(task, &task->undisturbed, fingerprint), *left_out = json_array();
    FOR_EACH (scenario, task->left_out)
        json_array_append_new(left_out, left_out_to_json(task->work_unit, scenario));
    json_object_set_new(line, "left_out", left_out);
    return line;
}

static const char *key_of(Arena *arena, const char *work_unit, const char *name)
{
    return text_format(arena, "%s/%s", name, as_utf8(arena, work_unit));
}

static bool read_result(Arena *arena, const char *directory, json_t *line, JournalEntry *entry)
{
    (void)directory;
    TaskFindings task = {.work_unit = json_member_text(arena, line, "work_unit"),
                         .window = json_member_text(arena, line, "window")};
    ScenarioResult result;
    if (!task.work_unit || !result_from_json(arena, line, &result) || strchr(result.name, '/'))
        return false;
    if (text_equal(result.name, "undisturbed"))
        task.undisturbed = result;
    else
        *LIST_ADD(arena, &task.scenarios) = result;
    FOR_EACH_JSON (scenario, json_at(line, "left_out"))
        *LIST_ADD(arena, &task.left_out) =
            (LeftOut){text_copy(arena, json_text_at(scenario, "name")),
                      text_copy(arena, json_text_at(scenario, "reason"))};
    entry->key = key_of(arena, task.work_unit, result.name);
    entry->result = ARENA_COPY(arena, task);
    return true;
}

const JournalFormat stress_journal = {"a result of stress", journal_check_same_header, read_result};

const TaskFindings *stress_journal_find(const Journal *journal, const char *work_unit,
                                        const char *name, const char *fingerprint)
{
    SCOPED_ARENA(scratch);
    const JournalEntry *entry = journal_find(journal, key_of(&scratch, work_unit, name));
    while (entry && entry->next)
        entry = entry->next;
    if (!entry || !text_equal(entry->fingerprint, fingerprint))
        return NULL;
    const TaskFindings *task = entry->result;
    bool holds = task->scenarios.count
                     ? cause_verdict(task->scenarios.items->cause) != VERDICT_ERROR
                     : result_passed(&task->undisturbed);
    return holds ? task : NULL;
}
