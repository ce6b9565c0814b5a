#include "replay/select.h"

#include "base/path.h"
#include "base/suggest.h"
#include "base/temporary.h"
#include "bundle/saved.h"
#include "replay/run_directory.h"
#include "replay/sole_task.h"
#include "task/adjust.h"
#include "task/bare_input.h"
#include "task/data_directory.h"
#include "task/folding_core.h"
#include "task/folding_directory.h"
#include "task/folding_files.h"
#include "task/slot_files.h"
#include "task/slot_source.h"

typedef struct {
    Arena *arena;
    TaskRequest request; /* Parts that a source has already applied are taken out of this copy. */
    Profiles profiles;
    Catalog catalog;
    Task *task;
    Error *error;
} Selector;

/* `near` is a directory that may lie in a data directory, or NULL. If the user did not ask for the
 * data directory, its tasks are only a help, so failing to read it is only a warning.
 * Folding@home's has nothing for a BOINC task. */
static bool load_catalog(Selector *selector, const char *near)
{
    Arena *arena = selector->arena;
    const char *path = selector->request.data_dir;
    if (!path && near)
        path = enclosing_data_directory(arena, near);
    if (path)
        return folding_directory_at(arena, path) ||
               catalog_load(arena, path, &selector->catalog, selector->error);
    path = default_data_directory(arena);
    if (path && !folding_directory_at(arena, path) &&
        !catalog_load(arena, path, &selector->catalog, selector->error))
        words_add(arena, &selector->catalog.warnings, text_copy(arena, selector->error->text));
    return true;
}

static void suggest_task(const Selector *selector)
{
    Words names = {0};
    FOR_EACH (task, selector->catalog.tasks)
        words_extend(selector->arena, &names,
                     WORDS(selector->arena, task->name, task->workunit.name));
    if (selector->error->cause == CAUSE_MISSING_INPUT)
        error_suggest(selector->error, names, selector->request.wu);
}

/* Adds a suggestion to the error. It always gives false, so that a caller can return it. */
static bool suggest_app(const Selector *selector)
{
    const char *typed = selector->request.app_name;
    Words names = {0};
    FOR_EACH (profile, selector->profiles) {
        words_add(selector->arena, &names, profile->name);
        words_extend(selector->arena, &names, profile->aliases);
    }
    FOR_EACH (version, selector->catalog.versions) {
        if (typed && task_is_of_app(&selector->profiles, version, typed))
            return false;
        words_add(selector->arena, &names, version->version.app_name);
    }
    if (typed)
        error_suggest(selector->error, names, typed);
    return false;
}

static bool select_by_name_in(Selector *selector, const char *path)
{
    const TaskRequest *request = &selector->request;
    if (!path)
        return FAIL(selector->error, CAUSE_MISSING_INPUT,
                    "cannot find %s: there is no such file, and no BOINC data directory to look "
                    "for such a task in; name one with --data-dir",
                    request->wu);
    if (!catalog_load(selector->arena, path, &selector->catalog, selector->error))
        return false;
    /* Names are unique only within a project, and --app tells projects apart. */
    Catalog narrowed = {.origin = selector->catalog.origin};
    FOR_EACH (task, selector->catalog.tasks)
        if (request->app_name && task_is_of_app(&selector->profiles, task, request->app_name))
            *LIST_ADD(selector->arena, &narrowed.tasks) = *task;
    const Task *found = catalog_find(&narrowed, request->wu, selector->error);
    if (!found)
        found = catalog_find(&selector->catalog, request->wu, selector->error);
    if (found)
        *selector->task = *found;
    else
        suggest_task(selector);
    return found;
}

/* A host may have both clients, and then BOINC's is asked first. */
static bool select_by_name(Selector *selector)
{
    const char *given = selector->request.data_dir;
    if (select_by_name_in(selector, given ? given : default_data_directory(selector->arena)))
        return true;
    Selector other = *selector;
    other.error = IGNORED_ERROR;
    if (given || selector->error->cause != CAUSE_MISSING_INPUT ||
        !select_by_name_in(&other, USUAL_FOLDING_DIRECTORY))
        return false;
    selector->catalog = other.catalog;
    return true;
}

static bool select_lone_slot(Selector *selector, const XmlNode *init_data)
{
    Task *task = selector->task;
    const TaskRequest *request = &selector->request;
    if (!task_from_init_data(selector->arena, init_data, task, selector->error))
        return false;
    if (!request->program && task_program(task))
        task_use_program(selector->arena, task, task_program(task)->source);
    const Profile *profile = profile_of_task(&selector->profiles, task);
    bool takes_no_arguments = profile && profile->command_line && !*profile->command_line;
    return request->cmdline || takes_no_arguments ||
           FAIL(selector->error, CAUSE_MISSING_INPUT,
                "%s: a slot does not record its command line, and no state file describes task "
                "%s; give --data-dir, or --cmdline TEXT (--cmdline '' if it has none)",
                request->wu, task->name);
}

static bool select_slot(Selector *selector)
{
    Arena *arena = selector->arena;
    const char *slot = selector->request.wu, *path = path_join(arena, slot, INIT_DATA_FILE);
    if (!path_exists(path))
        return FAIL(selector->error, CAUSE_BAD_INPUT,
                    "%s is neither a saved work unit nor a slot: it has no task.xml and no %s",
                    slot, INIT_DATA_FILE);
    const XmlNode *init_data = xml_read_root(arena, path, "app_init_data", selector->error);
    if (!init_data || !load_catalog(selector, slot))
        return false;
    const char *project_dir = xml_text(arena, init_data, "project_dir");
    FOR_EACH (task, selector->catalog.tasks) {
        if (text_equal(task->name, xml_text(arena, init_data, "result_name")) &&
            ends_with(text_lower(arena, project_dir), text_lower(arena, task->project.directory))) {
            *selector->task = *task;
            checkpoint_use(arena, selector->task, slot);
            task_use_slot_device(arena, init_data, selector->task);
            return true;
        }
    }
    return select_lone_slot(selector, init_data);
}

static TaskFile *input_named(const Task *task, const char *name)
{
    FOR_EACH (file, task->files)
        if (file->role == ROLE_INPUT && text_equal(file->name, name))
            return file;
    return NULL;
}

static bool select_by_input(Selector *selector)
{
    Arena *arena = selector->arena;
    TaskRequest *request = &selector->request;
    if (!load_catalog(selector, request->wu ? path_directory(arena, request->wu) : NULL))
        return false;
    Words users = {0};
    FOR_EACH (task, selector->catalog.tasks) {
        TaskFile *input = request->wu ? input_named(task, path_name(request->wu)) : NULL;
        if (!input ||
            (request->app_name && !task_is_of_app(&selector->profiles, task, request->app_name)))
            continue;
        /* A file of the same name in another project's directory is another file. */
        if (!same_file(input->source, request->wu) &&
            enclosing_data_directory(arena, path_directory(arena, request->wu)))
            continue;
        input->source = request->wu;
        *selector->task = *task;
        words_add(arena, &users, task->name);
    }
    if (users.count > 1)
        return FAIL(selector->error, CAUSE_BAD_INPUT,
                    "%zu tasks use %s; choose one with --wu NAME: %s", users.count, request->wu,
                    words_join(arena, users, ", "));
    return users.count ||
           task_from_bare_input(arena, &selector->profiles, &selector->catalog, request,
                                selector->task, selector->error) ||
           suggest_app(selector);
}

static bool select_sole_task(Selector *selector)
{
    const Task *found = load_sole_task(selector->arena, &selector->profiles, &selector->request,
                                       &selector->catalog, selector->error);
    if (found)
        *selector->task = *found;
    return found || suggest_app(selector);
}

/* With a core by path, a client that cannot be read is no obstacle. */
static bool select_unit_by_path(Selector *selector, const char *input)
{
    Arena *arena = selector->arena;
    TaskRequest *request = &selector->request;
    const char *client = directory_above_work(arena, path_directory(arena, input));
    client = client ? client : request->data_dir;
    if (client && folding_directory_at(arena, client) &&
        !catalog_load(arena, client, &selector->catalog, selector->error) && !request->program)
        return false;
    FOR_EACH (task, selector->catalog.tasks) {
        if (same_file(input_named(task, UNIT_INPUT_FILE)->source, input)) {
            *selector->task = *task;
            return true;
        }
    }
    if (!unit_from_files(selector->arena, input, request, selector->task, selector->error))
        return false;
    request->program = NULL;
    return true;
}

static bool select_source(Selector *selector, Selection *selection)
{
    const char *wu = selector->request.wu;
    if (needs_sole_task(&selector->request))
        return select_sole_task(selector);
    if (wu && is_saved_work_unit(wu))
        return saved_work_unit_open(selector->arena, wu, selector->request.unpack_in,
                                    selector->task, &selection->unpacked, selector->error);
    const char *unit_input = unit_input_named(selector->arena, &selector->request);
    bool is_plain_input = selector->request.plain && selector->request.program && unit_input == wu;
    if (unit_input && !is_plain_input)
        return select_unit_by_path(selector, unit_input);
    if (wu && is_directory(wu))
        return select_slot(selector);
    if (wu && !path_exists(wu))
        return select_by_name(selector);
    return select_by_input(selector);
}

static bool choose_expectation(Arena *arena, const TaskRequest *request, Selection *selection,
                               Error *error)
{
    Task *task = &selection->task;
    if (request->rule_file) {
        task->rules = (Rules){0};
        if (!rules_from_file(arena, request->rule_file, &task->rules, error))
            return false;
    }
    task->trust_validator = request->trust_validator;
    /* The strict rules become the task's own and are saved with it, so a later `check` is as
     * strict. */
    if (request->exact)
        task->rules = rules_without_tolerance(arena, rules_of_task(arena, task));
    if (text_equal(request->expect, "none"))
        task->expected = "";
    if (!request->expect || text_equal(request->expect, "none"))
        return true;
    bool found = result_source_open(arena, request->expect, &selection->expected, error);
    task->expected = selection->expected.path;
    return found;
}

bool select_task(Arena *arena, const TaskRequest *request, Selection *selection, Error *error)
{
    Task *task = &selection->task;
    Selector selector = {.arena = arena, .request = *request, .task = task, .error = error};
    if (request->program && !is_file(request->program))
        return FAIL(error, CAUSE_MISSING_INPUT, "--app: cannot find the program %s",
                    request->program);
    if (!unpack_data_directory(arena, &selector.request.data_dir,
                               &selection->unpacked_data_directory, error) ||
        !profiles_load(arena, &selector.profiles, error) || !select_source(&selector, selection))
        return false;

    request = &selector.request;
    if (request->app_name && !task_is_of_app(&selector.profiles, task, request->app_name))
        return FAIL(error, CAUSE_BAD_INPUT,
                    "task %s belongs to app \"%s\", not \"%s\"; to run it with another program, "
                    "give --app that program's path",
                    task->name, task->version.app_name, request->app_name) ||
               suggest_app(&selector);
    if (request->program) {
        task->layout->use_program(arena, task, request->program);
        task_program(task)->chosen_by_user = true;
    }
    task->profile = profile_of_task(&selector.profiles, task);
    if (task_program(task) && is_file(task_program(task)->source))
        task->platform = platform_of_program(task_program(task)->source);
    words_extend(arena, &task->warnings, selector.catalog.warnings);
    FOR_EACH (note, selector.catalog.config_notes)
        if (*task->data_directory && text_equal(note->project, task->project.directory))
            words_add(arena, &task->warnings, note->text);
    return choose_expectation(arena, request, selection, error) &&
           task_adjust(arena, task, request, error) && task_validate(task, error);
}

void expect_results_of_passed_run(Arena *arena, const char *path, Task *task)
{
    AUTO_JSON json_t *report =
        path ? json_read(path_join(arena, path, REPORT_FILE), IGNORED_ERROR) : NULL;
    if (text_equal(json_text_at(report, "cause"), cause_word(CAUSE_OK)))
        task->expected = run_directory_at(arena, path).results;
}

void selection_release(Selection *selection)
{
    remove_temporary_directory(&selection->unpacked);
    remove_temporary_directory(&selection->unpacked_data_directory);
    result_source_close(&selection->expected);
}
