#include "batch/bless.h"

#include "archive/checksums.h"
#include "archive/replace.h"
#include "base/copy.h"
#include "base/destination.h"
#include "base/file.h"
#include "base/mapped.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "bundle/expected.h"
#include "bundle/saved.h"
#include "privacy/search.h"
#include "replay/run_directory.h"
#include "task/secrets.h"

#include <stdlib.h>
#include <string.h>

/* The change to a whole work unit is the highest of the changes to its results. */
typedef enum { CHANGE_NONE, CHANGE_NEW, CHANGE_REPLACED } Change;
static const char *const change_words[] = {"unchanged", "new", "replaced"};

typedef struct {
    Arena *arena;
    const WorkUnit *unit;
    const Task *task;
    const char *expected_folder, *results_folder;
    Words result_names;
    Words warnings;
    Change change;
    json_t *changes; /* This array gets an object for each result. */
} Blessing;

static Rule rule_of(const Blessing *blessing, const char *name)
{
    const Rule *rule = rule_for(rules_of_task(blessing->arena, blessing->task), name);
    /* No validator is run, because its answer would not change what is blessed. */
    return rule && !*rule->command ? *rule : exact_rule();
}

/* Returns NO for a file that is blank, or in which its rule finds only a heading or comments, and
 * UNKNOWN for one that is damaged. */
static Answer holds_something(const Blessing *blessing, const char *name, const char *path)
{
    enum { MOST_BLANK_BYTES = 4096 };
    SCOPED_ARENA(scratch);
    Buffer head = file_part(&scratch, path, 0, MOST_BLANK_BYTES);
    if (head.count < MOST_BLANK_BYTES && strspn(head.items, " \t\r\n") == head.count)
        return NO;
    Rule rule = rule_of(blessing, name);
    Comparison with_itself = compare_files(&scratch, &rule, name, path, path);
    return with_itself.compared ? YES : proves_nothing(&with_itself) ? NO : UNKNOWN;
}

static const char *how_it_differs(const Blessing *blessing, const char *name, const char *old,
                                  const char *new)
{
    if (!is_file(new))
        return text_format(blessing->arena, "%s was empty, and is no longer written", name);
    Rule rule = rule_of(blessing, name);
    Comparison comparison = compare_files(blessing->arena, &rule, name, old, new);
    return comparison_sentence(blessing->arena, &comparison);
}

static bool check_new_result(Blessing *blessing, const char *name, Error *error)
{
    Arena *arena = blessing->arena;
    const char *old = path_join(arena, blessing->expected_folder, name),
               *new = path_join(arena, blessing->results_folder, name);
    if (!is_file(old) && !is_file(new))
        return true;
    Answer has_values = holds_something(blessing, name, new);
    const char *lack = !is_file(new)      ? "is missing"
                       : has_values == NO ? "is empty"
                                          : "holds nothing that its rule can compare";
    if (has_values != YES && !same_content(old, new) && holds_something(blessing, name, old) != NO)
        return FAIL(error, CAUSE_RESULT_DIFFERS,
                    "not blessed: the new %s %s; to replace the old one all the same, delete "
                    "expected/ from %s and bless it again",
                    name, lack, blessing->unit->path);
    if (has_values != YES && is_file(new))
        words_format(arena, &blessing->warnings, "the blessed %s %s, so it proves nothing", name,
                     lack);
    Change change = !is_file(old)            ? CHANGE_NEW
                    : same_content(old, new) ? CHANGE_NONE
                                             : CHANGE_REPLACED;
    blessing->change = change > blessing->change ? change : blessing->change;
    const char *difference =
        change == CHANGE_REPLACED ? how_it_differs(blessing, name, old, new) : NULL;
    json_append(blessing->changes, "{s:o s:s s:o}", "name", json_text(name), "change",
                change_words[change], "difference", json_text(difference));
    return true;
}

static void warn_of_other_files(Blessing *blessing)
{
    Arena *arena = blessing->arena;
    Words all = results_in_folder(arena, rules_of_task(arena, blessing->task),
                                  blessing->result_names, blessing->expected_folder);
    FOR_EACH (name, all)
        if (!words_contain(blessing->result_names, *name))
            words_format(arena, &blessing->warnings,
                         "expected/%s is no result of this task, and was left as it is; move it "
                         "away, or later runs will be held to it",
                         *name);
}

static void warn_of_personal_details(Blessing *blessing, Results results)
{
    SCOPED_ARENA(scratch);
    Privacy privacy = task_privacy(&scratch, blessing->task);
    privacy_add_name(&scratch, &privacy, blessing->task->project.user_name, ANONYMOUS_USER);
    FOR_EACH (result, results) {
        AUTO_UNMAP MappedFile file = file_map(result->path);
        if (find_private_text(&scratch, &privacy, ALL_SECRETS | ALL_NAMES, file).count)
            words_format(blessing->arena, &blessing->warnings,
                         "%s seems to name you or your host, and blessed results are not scrubbed; "
                         "`capture` the work unit again before you share it",
                         result->name);
    }
}

/* Each file takes its place in one step, so other files in the folder are never touched. The
 * checksum file is removed first and replaced last, because it would be wrong in between. */
static bool store_in_folder(const Blessing *blessing, Results results, Error *error)
{
    Arena *arena = blessing->arena;
    const char *expected = blessing->expected_folder;
    AUTO_REMOVE const char *work = NULL;
    if (!make_temporary_directory(arena, path_directory(arena, expected), &work, error) ||
        !results_write(work, results, NULL, error) || !sync_tree(work, error))
        return false;
    FOR_EACH (result, results)
        if (!make_parent_directories(path_join(arena, expected, result->name), 0777, error))
            return false;
    remove_file(path_join(arena, expected, CHECKSUM_FILE));
    Words names = words_copy(arena, blessing->result_names);
    words_add(arena, &names, CHECKSUM_FILE);
    FOR_EACH (name, names) {
        const char *from = path_join(arena, work, *name), *to = path_join(arena, expected, *name);
        if (!is_file(from))
            remove_file(to);
        else if (!move_path(from, to, MOVE_REPLACING, error))
            return false;
    }
    return true;
}

static bool store_in_archive(const Blessing *blessing, const char *path, const char *unpacked,
                             Error *error)
{
    Arena *arena = blessing->arena;
    const char *folder = path_relative(arena, unpacked, blessing->expected_folder);
    Words names = {0};
    FOR_EACH (name, blessing->result_names)
        words_add(arena, &names, path_join(arena, folder, *name));
    words_add(arena, &names, path_join(arena, folder, CHECKSUM_FILE));
    return archive_replace_files(path, unpacked, names, error);
}

static bool replace_results(Blessing *blessing, const char *unpacked, Error *error)
{
    Arena *arena = blessing->arena;
    const char *path = blessing->unit->path;
    if (blessing->unit->is_behind_link)
        return FAIL(error, CAUSE_BAD_INPUT,
                    "not blessed: a symbolic link leads %s out of the folder that was given; to "
                    "bless it, name %s itself",
                    path, path_real(arena, path));
    if (!destination_folder(arena, "the work unit", path, &path, error))
        return false;
    blessing->expected_folder =
        path_join(arena, unpacked ? work_unit_inside(arena, unpacked) : path, EXPECTED_FOLDER);
    FOR_EACH (name, blessing->result_names)
        if (!check_new_result(blessing, *name, error))
            return false;
    Results results = results_in(arena, blessing->task, blessing->results_folder);
    if (!results.count)
        words_add(arena, &blessing->warnings, "it has no result to bless");
    warn_of_other_files(blessing);
    warn_of_personal_details(blessing, results);
    return blessing->change == CHANGE_NONE ||
           (store_in_folder(blessing, results, error) &&
            (!unpacked || store_in_archive(blessing, path, unpacked, error)));
}

static bool add_to_report_file(const Blessing *blessing, const char *run, Error *error)
{
    const char *path = path_join(blessing->arena, run, REPORT_FILE);
    AUTO_JSON json_t *report = json_read(path, error);
    if (!report)
        return false;
    json_object_set_new(report, "blessed",
                        json_pack("{s:s s:O}", "change", change_words[blessing->change], "results",
                                  blessing->changes));
    return file_write(path, json_render(blessing->arena, report), 0666, error);
}

void bless(Arena *arena, const WorkUnit *unit, const Selection *selection, Report *report)
{
    Error error;
    AUTO_JSON json_t *changes = json_array();
    Blessing blessing = {.arena = arena,
                         .unit = unit,
                         .task = report->task,
                         .results_folder = run_directory_at(arena, report->run_directory).results,
                         .result_names = result_names(arena, report->task),
                         .changes = changes};
    bool stored = replace_results(&blessing, selection->unpacked, &error);
    report->verdict = verdict_with_warnings(arena, report->verdict, blessing.warnings);
    run_directory_amend(arena, report, stored ? NULL : &error);
    if (stored && !add_to_report_file(&blessing, report->run_directory, &error))
        run_directory_amend(arena, report, &error);
}
