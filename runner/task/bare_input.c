#include "task/bare_input.h"

#include "base/path.h"
#include "inspect/binary.h"
#include "task/adjust.h"
#include "task/arguments.h"
#include "task/url.h"

#include <string.h>

typedef struct {
    Arena *arena;
    const Profiles *profiles;
    const Catalog *catalog;
    TaskRequest *request;
    const char *input_name; /* This is "" if there is no input. */
    const Profile *profile;
    /* These folders are searched for the program and the other inputs, in this order. */
    Words folders;
    Task *task;
    Error *error;
} TaskBuilder;

static bool fits_input(const Profile *profile, const char *input_name)
{
    return profile->inputs.count && matches_any(profile->inputs.items[0].pattern, input_name);
}

static bool is_candidate(const TaskBuilder *builder, const Profile *profile)
{
    const TaskRequest *request = builder->request;
    if (request->app_name)
        return profile_is_called(profile, request->app_name) ||
               matches_any(profile->app_pattern, request->app_name);
    if (request->program)
        return matches_any(profile->app_pattern, path_name(request->program));
    return fits_input(profile, builder->input_name);
}

static bool choose_profile(TaskBuilder *builder)
{
    Words candidates = {0}, fitting = {0};
    FOR_EACH (profile, *builder->profiles) {
        if (!is_candidate(builder, profile))
            continue;
        words_add(builder->arena, &candidates, profile->name);
        if (fits_input(profile, builder->input_name))
            words_add(builder->arena, &fitting, profile->name);
    }
    /* One project may have several apps, and the input's name decides between them. */
    Words best = fitting.count ? fitting : candidates;
    if (best.count > 1)
        return FAIL(builder->error, CAUSE_BAD_INPUT,
                    "cannot tell which app %s is for; choose one with --app: %s",
                    builder->input_name, words_join(builder->arena, best, ", "));
    FOR_EACH (profile, *builder->profiles)
        if (words_contain(best, profile->name))
            builder->profile = profile;
    return true;
}

static void add_folder(TaskBuilder *builder, const char *directory)
{
    FOR_EACH (folder, builder->folders)
        if (same_file(*folder, directory))
            return;
    words_add(builder->arena, &builder->folders, directory);
}

static void list_folders(TaskBuilder *builder)
{
    Arena *arena = builder->arena;
    const TaskRequest *request = builder->request;
    add_folder(builder, request->wu ? path_directory(arena, request->wu) : ".");
    if (!builder->profile)
        return;
    FOR_EACH (version, builder->catalog->versions)
        if (profile_of_task(builder->profiles, version) == builder->profile &&
            task_program(version))
            add_folder(builder, path_directory(arena, task_program(version)->source));
    if (builder->profile->master_url && builder->catalog->directory)
        add_folder(builder,
                   text_format(arena, "%s/projects/%s", builder->catalog->directory,
                               project_directory_name(arena, builder->profile->master_url)));
}

/* Returns the matching files of the first folder that has any. */
static Words find_files(const TaskBuilder *builder, const char *pattern,
                        bool (*accept)(const char *path))
{
    Words found = {0};
    for (size_t i = 0; i < builder->folders.count && !found.count; i++) {
        FOR_EACH (name, directory_names(builder->arena, builder->folders.items[i])) {
            const char *path = path_join(builder->arena, builder->folders.items[i], *name);
            if (matches_any(pattern, *name) && !is_desktop_clutter(*name) && accept(path) &&
                !(builder->request->wu && same_file(path, builder->request->wu)))
                words_add(builder->arena, &found, path);
        }
    }
    return found;
}

static bool is_science_program(const char *path)
{
    return is_program(path) && !strstr(path_name(path), "graphics");
}

static Words find_programs(const TaskBuilder *builder)
{
    if (builder->profile)
        return find_files(builder, builder->profile->app_pattern, is_science_program);
    Words programs = {0};
    FOR_EACH (version, builder->catalog->versions)
        if (task_program(version) &&
            task_is_of_app(builder->profiles, version, builder->request->app_name))
            words_add_once(builder->arena, &programs, task_program(version)->source);
    return programs;
}

static const char *choose_program(const TaskBuilder *builder)
{
    Arena *arena = builder->arena;
    if (builder->request->program)
        return builder->request->program;
    if (!builder->profile && !builder->request->app_name) {
        error_set(builder->error, CAUSE_MISSING_INPUT,
                  "no task uses %s and no app profile knows it; name its app with --app",
                  builder->input_name);
        return NULL;
    }
    Words programs = find_programs(builder), known = {0};
    if (programs.count == 1)
        return programs.items[0];
    FOR_EACH (profile, *builder->profiles)
        words_add(arena, &known, profile->name);
    if (programs.count)
        error_set(builder->error, CAUSE_BAD_INPUT,
                  "several programs fit; choose with --app PATH: %s",
                  words_join(arena, programs, ", "));
    else if (builder->profile)
        error_set(builder->error, CAUSE_MISSING_INPUT,
                  "found no %s program (%s) in %s; name it with --app PATH", builder->profile->name,
                  builder->profile->app_pattern, words_join(arena, builder->folders, " or "));
    else
        error_set(builder->error, CAUSE_MISSING_INPUT,
                  "--app %s is not a file, an installed app or an app profile (%s)",
                  builder->request->app_name, words_join(arena, known, ", "));
    return NULL;
}

/* An installed program comes with its libraries, plan class and GPU type. */
static void use_program(const TaskBuilder *builder, const char *path)
{
    Arena *arena = builder->arena;
    Task *task = builder->task;
    FOR_EACH (version, builder->catalog->versions) {
        if (task_program(version) && same_file(task_program(version)->source, path)) {
            *task = task_copy(arena, version);
            return;
        }
    }
    const Profile *profile = builder->profile;
    *task = task_new();
    task->project.master_url = profile && profile->master_url ? profile->master_url : "";
    task->project.directory = *task->project.master_url
                                  ? project_directory_name(arena, task->project.master_url)
                                  : "project";
    task->version.app_name = profile ? profile->name : path_name(path);
    task_use_program(arena, task, path);

    if (!profile || !profile->app_files_pattern)
        return;
    FOR_EACH (name, directory_names(arena, path_directory(arena, path))) {
        const char *source = path_join(arena, path_directory(arena, path), *name);
        if (matches_any(profile->app_files_pattern, *name) && !is_desktop_clutter(*name) &&
            is_file(source))
            task_add_source(arena, task, ROLE_APP, source)->copy_file = true;
    }
}

/* Takes the --input that supplies this file out of the request. */
static bool take_named_input(TaskBuilder *builder, const ProfileInput *wanted, NamedInput *taken)
{
    TaskRequest *request = builder->request;
    __typeof__(request->inputs) others = {0};
    bool found = false;
    FOR_EACH (input, request->inputs) {
        if (!found &&
            (text_equal(input->name, wanted->key) || text_equal(input->name, wanted->open_name) ||
             matches_any(wanted->pattern, input->name))) {
            *taken = *input;
            found = true;
        } else {
            *LIST_ADD(builder->arena, &others) = *input;
        }
    }
    request->inputs = others;
    return found;
}

/* Prefers files whose name, without its ending, begins the input's name. Einstein@Home has one zap
 * list for each beam, and names them so. */
static Words closest_to_input(const TaskBuilder *builder, Words paths)
{
    Words closest = {0};
    FOR_EACH (path, paths) {
        const char *name = path_name(*path), *dot = strrchr(name, '.');
        if (dot && starts_with(builder->input_name,
                               text_slice(builder->arena, name, (size_t)(dot - name))))
            words_add(builder->arena, &closest, *path);
    }
    return closest.count ? closest : paths;
}

/* Leaves `found->path` NULL for a file that is absent and not needed. */
static bool find_other_input(TaskBuilder *builder, const ProfileInput *wanted, bool needed,
                             NamedInput *found)
{
    if (take_named_input(builder, wanted, found))
        return true;
    Words paths = closest_to_input(builder, find_files(builder, wanted->pattern, is_file));
    if (paths.count == 1)
        found->path = paths.items[0];
    if (paths.count == 1 || !needed)
        return true;
    if (paths.count)
        return FAIL(builder->error, CAUSE_BAD_INPUT,
                    "several files could be the %s; choose with --input %s=PATH: %s", wanted->key,
                    wanted->key, words_join(builder->arena, paths, ", "));
    return FAIL(builder->error, CAUSE_MISSING_INPUT,
                "found no %s file (%s) in %s; name it with --input %s=PATH", wanted->key,
                wanted->pattern, words_join(builder->arena, builder->folders, " or "), wanted->key);
}

static bool add_profile_input(TaskBuilder *builder, const ProfileInput *wanted, const char **line)
{
    Arena *arena = builder->arena;
    const char *placeholder = text_format(arena, "{%s}", wanted->key);
    bool needed = !wanted->optional && (*wanted->open_name || strstr(*line, placeholder));
    NamedInput found = {0};
    if (wanted == builder->profile->inputs.items && builder->request->wu)
        found.path = builder->request->wu;
    else if (!find_other_input(builder, wanted, needed, &found))
        return false;
    if (!found.path)
        return true;

    TaskFile *file = task_add_source(arena, builder->task, ROLE_INPUT, found.path);
    file->open_name = wanted->open_name;
    /* A command line with no placeholder for the file opens it by the name that the user gave. */
    if (found.name && !*wanted->open_name &&
        (!text_equal(found.name, wanted->key) || !strstr(*line, placeholder)))
        file->open_name = found.name;
    file->copy_file = wanted->copy || found.copy;
    *line = text_replace(arena, *line, placeholder, quote_argument(arena, logical_name(file)));
    return true;
}

static bool apply_profile(TaskBuilder *builder)
{
    const Profile *profile = builder->profile;
    TaskRequest *request = builder->request;
    const char *line = request->cmdline ? request->cmdline : profile->command_line;
    if (!line)
        return FAIL(builder->error, CAUSE_MISSING_INPUT,
                    "only its task knows the command line of %s; give it with --cmdline \"%s\"",
                    profile->name, profile->command_line_help ? profile->command_line_help : "...");
    FOR_EACH (input, profile->inputs)
        if (!add_profile_input(builder, input, &line))
            return false;
    /* If the user gives both a command line and outputs, the app need not write the usual ones. */
    if (!request->cmdline || !request->outputs.count)
        FOR_EACH (output, profile->outputs)
            task_add_output(builder->arena, builder->task, output->open_name)->optional =
                output->optional;
    if (request->cmdline)
        request->cmdline = line;
    else
        builder->task->workunit.command_line = line;
    return true;
}

bool task_from_bare_input(Arena *arena, const Profiles *profiles, const Catalog *catalog,
                          TaskRequest *request, Task *task, Error *error)
{
    TaskBuilder builder = {.arena = arena,
                           .profiles = profiles,
                           .catalog = catalog,
                           .request = request,
                           .input_name = request->wu ? path_name(request->wu) : "",
                           .task = task,
                           .error = error};
    if (!choose_profile(&builder))
        return false;
    list_folders(&builder);
    const char *program = choose_program(&builder);
    if (!program)
        return false;
    use_program(&builder, program);
    request->program = request->app_name = NULL;
    request->job_folders = WORDS(arena, builder.folders.items[0], path_directory(arena, program));

    task->workunit.name = request->wu ? builder.input_name : path_name(program);
    task->name = text_format(arena, "%s_0", task->workunit.name);
    if (request->wu && !(builder.profile && builder.profile->inputs.count))
        task_add_source(arena, task, ROLE_INPUT, request->wu)->open_name = "in";
    return !builder.profile || apply_profile(&builder);
}
