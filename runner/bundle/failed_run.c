/* Adds the failed run to a work unit that is being saved, and so makes it a bug report. */
#include "base/path.h"
#include "base/write.h"
#include "bundle/host.h"
#include "bundle/saving.h"
#include "bundle/variables.h"
#include "privacy/json.h"
#include "privacy/variables.h"
#include "report/report.h"
#include "task/project_files.h"

#include <string.h>

static Words without_secret_variables(Arena *arena, Words variables, Words *not_recorded)
{
    Words kept = {0};
    FOR_EACH (variable, variables) {
        if (is_named_as_secret(*variable))
            words_format(arena, not_recorded, "the variable %s, which may hold a secret",
                         variable_name(arena, *variable));
        else
            words_add(arena, &kept, *variable);
    }
    return kept;
}

/* A changed path is noticed by the replay, which cannot find it. Any other change is not. */
static void note_changed_variables(Arena *arena, Words before, Words after, Words *not_recorded)
{
    for (size_t i = 0; i < before.count; i++)
        if (!text_equal(before.items[i], after.items[i]) &&
            !matches_any("*[=:]/[!/]*", after.items[i]))
            words_format(arena, not_recorded, "the private text in the variable %s",
                         variable_name(arena, after.items[i]));
}

static Conditions scrubbed_conditions(Scrubber *scrubber, const Treatment *treatment,
                                      Conditions original)
{
    Arena *arena = scrubber->arena;
    Words *not_recorded = &original.not_recorded;
    *not_recorded = words_copy(arena, *not_recorded);
    original.variables = without_secret_variables(arena, original.variables, not_recorded);
    original.inherited = without_secret_variables(arena, original.inherited, not_recorded);
    Conditions clean = original;
    FOR_EACH (list, conditions_lists(arena, &clean)) {
        **list = words_copy(arena, **list);
        FOR_EACH (word, **list) {
            /* A name must stay as it is, even if the user or the host is called the same. */
            bool has_name =
                *list == &clean.options || *list == &clean.variables || *list == &clean.inherited;
            int name_length = has_name ? (int)strcspn(*word, "=") : 0;
            *word =
                text_format(arena, "%.*s%s", name_length, *word,
                            scrub_text(scrubber, treatment, *word + name_length, "the options"));
        }
    }
    note_changed_variables(arena, original.variables, clean.variables, &clean.not_recorded);
    note_changed_variables(arena, original.inherited, clean.inherited, &clean.not_recorded);
    return clean;
}

/* A profile of the processor lists whatever else the user was running, and a warning may name
 * the user's own files. */
static json_t *report_to_share(const json_t *report)
{
    json_t *copy = json_deep_copy(report);
    json_object_del(json_object_get(copy, "cpu"), "other_processes");
    json_t *warnings = json_object_get(copy, "warnings");
    for (size_t i = json_array_size(warnings); i--;) {
        const char *text = json_string_value(json_array_get(warnings, i));
        if (text && starts_with(text, LEFT_OUT_OF_PROJECT))
            json_array_remove(warnings, i);
    }
    return copy;
}

bool save_failed_run(Saving *saving, Error *error)
{
    Arena *arena = saving->arena;
    const BugReport *original = saving->bug;
    const Treatment *treatment = &saving->treatments.log;
    const char *run = path_join(arena, saving->folder, FAILED_RUN_FOLDER);
    Conditions conditions = original->conditions;
    host_complete(arena, &conditions.host);
    conditions.not_recorded = words_copy(arena, conditions.not_recorded);
    FOR_EACH (warning, saving->captured->warnings)
        if (starts_with(*warning, LEFT_OUT_OF_PROJECT " belong"))
            words_add_once(arena, &conditions.not_recorded,
                           "some files of the project directory that belong to no task");
    Scrubber scrubber = scrubber_of_failed_run(&saving->scrubber, original);
    json_t *report = report_to_share(original->report);
    BugReport *bug = bug_report_new(arena, report);
    do {
        bug->conditions = scrubbed_conditions(&scrubber, treatment, conditions);
        scrub_json(&scrubber, treatment, report, REPORT_FILE);
        if (!scrub_folder(&scrubber, run, same_treatment, treatment, error))
            return false;
    } while (scrubber_must_repeat(&scrubber));
    /* These are our own words, whoever else is called so. */
    FOR_EACH (key, WORDS(arena, "verdict", "cause"))
        json_object_set_new(report, *key, json_deep_copy(json_at(original->report, *key)));
    scrubber_report(&scrubber, &saving->captured->warnings);
    const char *text = saving->captured->bug_report = bug_report_text(
        arena, bug, &saving->task, saving->folder, path_name(saving->captured->path));
    return file_write(path_join(arena, run, REPORT_FILE), json_render(arena, report), 0666,
                      error) &&
           conditions_write(path_join(arena, saving->folder, BUG_REPORT_FILE), &bug->conditions,
                            error) &&
           file_write(path_join(arena, saving->folder, BUG_REPORT_TEXT_FILE), text, 0666, error);
}
