#include "replay/expectation.h"

#include "base/access.h"
#include "base/copy.h"
#include "base/path.h"
#include "base/temporary.h"
#include "bundle/expected.h"
#include "bundle/saved.h"
#include "replay/run_directory.h"
#include "task/profile.h"
#include "task/secrets.h"

bool result_source_open(Arena *arena, const char *given, ResultSource *source, Error *error)
{
    source->path = given;
    if (!is_file(given) && !is_directory(given))
        return FAIL(error, CAUSE_MISSING_INPUT, "cannot find the result %s", given);
    if (!is_saved_work_unit(given))
        return !is_directory(given) || check_tree_stays_inside(given, given, error);
    Task task;
    Profiles *profiles = arena_alloc(arena, sizeof *profiles);
    if (!profiles_load(arena, profiles, error) ||
        !saved_work_unit_open(arena, given, NULL, &task, &source->unpacked, error))
        return false;
    task.profile = profile_of_task(profiles, &task);
    source->rules = rules_of_task(arena, &task);
    source->outputs = result_names(arena, &task);
    const char *results = run_directory_at(arena, given).results;
    source->path = is_directory(results) ? results : task.expected;
    return *source->path || FAIL(error, CAUSE_MISSING_INPUT, "%s has no expected results", given);
}

void result_source_close(ResultSource *source)
{
    remove_temporary_directory(&source->unpacked);
}

bool rules_from_file(Arena *arena, const char *path, Rules *rules, Error *error)
{
    AUTO_JSON json_t *value = json_read(path, error);
    return value && rules_from_json(arena, path, value, rules, error);
}

/* Gives the name of the one result that a single file stands for, or NULL if that is unclear. */
static const char *name_for_file(Words names, const char *path)
{
    return words_contain(names, path_name(path)) ? path_name(path)
           : names.count == 1                    ? names.items[0]
                                                 : NULL;
}

/* The app is given zeros in the place of a key, so an expected result must hold zeros there too. */
static bool write_without_secrets(Arena *arena, Task *task, const char *folder, Results results,
                                  Error *error)
{
    static const Treatment treatment = {PRIVATE_SECRET, 0,
                                        "a secret was taken out of the expected result {}"};
    Scrubber scrubber = scrubber_new(arena, task_privacy(arena, task));
    if (!results_write(folder, results,
                       &(ResultScrubbing){.scrubber = &scrubber, .treatment = &treatment}, error))
        return false;
    scrubber_report(&scrubber, &task->warnings);
    return true;
}

bool stage_expected(Arena *arena, Task *task, const char *folder, Error *error)
{
    if (!*task->expected)
        return true;
    Results results = {0};
    Words names = result_names(arena, task);
    if (is_directory(task->expected)) {
        names = results_in_folder(arena, rules_of_task(arena, task), names, task->expected);
        FOR_EACH (name, names)
            *LIST_ADD(arena, &results) =
                (Result){*name, path_join(arena, task->expected, *name), NULL};
        return results.count ? write_without_secrets(arena, task, folder, results, error)
                             : FAIL(error, CAUSE_MISSING_INPUT,
                                    "%s holds no result to compare with", task->expected);
    }
    const char *name = name_for_file(names, task->expected);
    if (!name)
        return FAIL(error, CAUSE_USAGE,
                    "--expect names one file, but the task has %zu results; give a folder of them, "
                    "or --output NAME if it has none",
                    names.count);
    *LIST_ADD(arena, &results) = (Result){name, task->expected, NULL};
    return write_without_secrets(arena, task, folder, results, error);
}

/* NUL bytes and bytes that are not ASCII are dropped, so that the line by which a rule recognises a
 * result reads the same in any encoding. */
static Words first_lines(Arena *arena, const char *path)
{
    SCOPED_STREAM(stream, path);
    char *head = arena_alloc(arena, CHUNK_BYTES + 1);
    size_t length = 0, kept = 0;
    if (!stream_open_unpacked(&stream, IGNORED_ERROR) ||
        !stream_read(&stream, head, &length, IGNORED_ERROR))
        return (Words){0};
    for (size_t i = 0; i < length; i++)
        if (head[i] && (unsigned char)head[i] < 0x80)
            head[kept++] = head[i];
    head[kept] = '\0';
    return text_split(arena, head, "\r\n");
}

static const Rule *recognised_rule(const Profiles *profiles, const char *path)
{
    SCOPED_ARENA(scratch);
    Words lines = first_lines(&scratch, path);
    for (size_t i = 0; i < lines.count && i < 1000; i++)
        FOR_EACH (profile, *profiles)
            FOR_EACH (rule, profile->rules)
                if (*rule->recognise && matches_any(rule->recognise, lines.items[i]))
                    return rule;
    return NULL;
}

static bool rules_asked_for(Arena *arena, const TaskRequest *request, const Profiles *profiles,
                            Rules *rules, Error *error)
{
    const char *app = request->program ? path_name(request->program) : request->app_name;
    if (request->rule_file)
        return rules_from_file(arena, request->rule_file, rules, error);
    FOR_EACH (profile, *profiles) {
        if (app && (profile_is_called(profile, app) || matches_any(profile->app_pattern, app))) {
            *rules = profile->rules;
            return true;
        }
    }
    return !app ||
           FAIL(error, CAUSE_BAD_INPUT,
                "--app: no profile is called %s; --rule FILE gives a rule of your own", app);
}

typedef struct {
    Profiles profiles;
    Rules rules;
    Words outputs;
    const char *paths[2];
    bool exact;
} GivenResults;

/* One side is a file. If the other is a folder, the file is compared with the result of the same
 * name in there, or with its only result. */
static bool compare_with_file(Arena *arena, GivenResults *given, Comparisons *comparisons,
                              Error *error)
{
    const char **paths = given->paths, *name = path_name(paths[1]);
    Rules rules = given->rules;
    for (int side = 0; side < 2; side++) {
        if (!is_directory(paths[side]))
            continue;
        name = name_for_file(results_in_folder(arena, rules, given->outputs, paths[side]),
                             paths[1 - side]);
        if (!name)
            return FAIL(error, CAUSE_USAGE, "cannot tell which result in %s goes with %s",
                        paths[side], paths[1 - side]);
        paths[side] = path_join(arena, paths[side], name);
    }
    const Rule *rule = rule_for(rules, name);
    rule = rule               ? rule
           : rules.count == 1 ? rules.items
                              : recognised_rule(&given->profiles, paths[0]);
    Rule of_core = rule_of_layout(&folding_layout);
    if (!rule &&
        (text_equal(name, of_core.output) || text_equal(path_name(paths[0]), of_core.output) ||
         looks_like_folding_result(paths[0])))
        rule = &of_core;
    Rule chosen = !rule ? exact_rule() : given->exact ? rule_without_tolerance(rule) : *rule;
    *LIST_ADD(arena, comparisons) = compare_files(arena, &chosen, name, paths[0], paths[1]);
    return true;
}

/* A rule that names a log says that the result is in that log. If neither side has it, the other
 * files cannot show a match. */
static Comparisons compare_two_folders(Arena *arena, const GivenResults *given)
{
    Words names = {0};
    FOR_EACH_ROW (path, given->paths)
        words_extend(arena, &names, results_in_folder(arena, given->rules, given->outputs, *path));
    /* Bare folders have no task that would say how a core's result is compared. */
    Rules rules = {0};
    Rule of_core = rule_of_layout(&folding_layout);
    LIST_EXTEND(arena, &rules, given->rules);
    *LIST_ADD(arena, &rules) = given->exact ? rule_without_tolerance(&of_core) : of_core;
    Comparisons comparisons =
        compare_folders(arena, rules, names, given->paths[0], given->paths[1]);
    FOR_EACH (rule, given->rules)
        if (comparisons.count && is_log_name(rule->output) && !words_contain(names, rule->output))
            *LIST_ADD(arena, &comparisons) =
                (Comparison){rule->output, rule->method, .problem = "neither side has it"};
    return comparisons;
}

bool compare_given(Arena *arena, const TaskRequest *request, const char *expected,
                   const char *actual, Comparisons *comparisons, Error *error)
{
    SCOPED_RESULT_SOURCE(ours);
    SCOPED_RESULT_SOURCE(theirs);
    Profiles profiles = {0};
    Rules rules = {0};
    if (!profiles_load(arena, &profiles, error) ||
        !rules_asked_for(arena, request, &profiles, &rules, error) ||
        !result_source_open(arena, expected, &ours, error) ||
        !result_source_open(arena, actual, &theirs, error))
        return false;
    rules = rules.count ? rules : ours.rules.count ? ours.rules : theirs.rules;
    FOR_EACH (rule, rules)
        rule->trusted = request->trust_validator;
    GivenResults given = {profiles,
                          request->exact ? rules_without_tolerance(arena, rules) : rules,
                          ours.outputs,
                          {ours.path, theirs.path},
                          request->exact};
    words_extend(arena, &given.outputs, theirs.outputs);
    if (!is_directory(ours.path) || !is_directory(theirs.path))
        return compare_with_file(arena, &given, comparisons, error);
    *comparisons = compare_two_folders(arena, &given);
    return comparisons->count ||
           FAIL(error, CAUSE_NO_EVIDENCE, "neither %s nor %s holds a result", expected, actual);
}
