#include "replay/sole_task.h"

#include "base/path.h"
#include "task/adjust.h"
#include "task/data_directory.h"
#include "task/wrapper.h"

enum { MOST_LISTED = 10 };

bool needs_sole_task(const TaskRequest *request)
{
    bool names_app = request->program || request->app_name;
    bool runs_job = request->program && !request->data_dir && may_be_wrapper(request->program);
    return !request->wu && !(names_app && (request->plain || request->cmdline)) && !runs_job;
}

/* A program of another name is put into a task only if the user has said where that task is. */
static bool fits(const Profiles *profiles, const TaskRequest *request, const Task *task,
                 bool takes_any_program)
{
    const TaskFile *program = task_program(task);
    if (request->program)
        return takes_any_program ||
               (program && text_equal(program->name, path_name(request->program)));
    return !request->app_name || task_is_of_app(profiles, task, request->app_name);
}

static Tasks candidates(Arena *arena, const Profiles *profiles, const TaskRequest *request,
                        const Catalog *catalog)
{
    Tasks found = {0};
    for (int takes_any = 0; !found.count && takes_any <= (request->data_dir != NULL); takes_any++)
        FOR_EACH (task, catalog->tasks)
            if (fits(profiles, request, task, takes_any))
                *LIST_ADD(arena, &found) = *task;
    return found;
}

static void refuse_several(Arena *arena, Tasks tasks, const char *origin, Error *error)
{
    Words names = {0};
    for (size_t i = 0; i < tasks.count && i < MOST_LISTED; i++)
        words_format(arena, &names, "%s (%s)", tasks.items[i].name,
                     tasks.items[i].version.app_name);
    if (tasks.count > MOST_LISTED)
        words_add(arena, &names, "and more, which `boinc-replay list` shows");
    error_set(error, CAUSE_USAGE, "--wu is missing, and %zu tasks in %s fit; choose one: %s",
              tasks.count, origin, words_join(arena, names, ", "));
}

const Task *load_sole_task(Arena *arena, const Profiles *profiles, const TaskRequest *request,
                           Catalog *catalog, Error *error)
{
    const char *path = request->data_dir ? request->data_dir : default_data_directory(arena);
    /* A program's path is no reason to read the client, so a failure to do so is not the news. */
    bool is_loaded = path && catalog_load(arena, path, catalog, error);
    if (path && !is_loaded && (request->data_dir || !request->program))
        return NULL;
    Tasks found = is_loaded ? candidates(arena, profiles, request, catalog) : (Tasks){0};
    if (found.count == 1)
        return found.items;
    if (found.count)
        refuse_several(arena, found, catalog->origin, error);
    else
        error_set(error, CAUSE_USAGE,
                  "--wu is missing, and %s; for an app with no input, give --app with --cmdline or "
                  "--plain",
                  !is_loaded ? "there is no BOINC data directory to take a task from"
                             : text_format(arena, "%s has no task%s", catalog->origin,
                                           catalog->tasks.count ? " of that app" : ""));
    return NULL;
}

const char *sole_task_name(Arena *arena, const TaskRequest *request)
{
    SCOPED_ARENA(scratch);
    Profiles profiles = {0};
    Catalog catalog;
    if (!needs_sole_task(request) || !profiles_load(&scratch, &profiles, IGNORED_ERROR))
        return NULL;
    const Task *task = load_sole_task(&scratch, &profiles, request, &catalog, IGNORED_ERROR);
    return task && !path_exists(task->name) && catalog_find(&catalog, task->name, IGNORED_ERROR)
               ? text_copy(arena, task->name)
               : NULL;
}
