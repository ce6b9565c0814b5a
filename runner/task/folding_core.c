#include "task/folding_core.h"

#include "base/access.h"
#include "base/file.h"
#include "base/path.h"
#include "inspect/binary.h"
#include "task/adjust.h"
#include "task/arguments.h"
#include "task/client_values.h"
#include "task/folding_directory.h"
#include "task/folding_files.h"
#include "task/folding_progress.h"

#include <math.h>
#include <string.h>

#define CORE_PREFIX "FahCore_"
#define LIBRARY_NAMES "*.so|*.so.*|*.[dD][lL][lL]"

enum { MOST_CORE_FILES = 2000, LOG_HEAD_BYTES = 64 << 10 };

Task unit_new(Arena *arena, const char *id, const char *input)
{
    Task task = task_new();
    task.layout = &folding_layout;
    task.name = task.workunit.name = id;
    task.project.name = folding_layout.client_name;
    task.project.directory = "core";
    task.client.major_version = 8;
    task.client.minor_version = 5;
    task.client.release = 7;
    /* The client sets a core no limits. */
    task.workunit.memory_bound = task.workunit.disk_bound = 0;
    TaskFile *file = task_add_file(arena, &task, ROLE_INPUT, UNIT_INPUT_FILE);
    file->source = input;
    file->copy_file = true;
    task_add_file(arena, &task, ROLE_OUTPUT, UNIT_RESULT_FILE)->copy_file = true;
    return task;
}

const char *core_name(Arena *arena, long type)
{
    return text_format(arena, CORE_PREFIX "%02lx", type);
}

bool has_core_name(const char *path)
{
    return strncasecmp(path_name(path), CORE_PREFIX, strlen(CORE_PREFIX)) == 0;
}

/* Gives 0 for a name that holds no type. */
static long core_type(const char *path)
{
    const char *digits = has_core_name(path) ? path_name(path) + strlen(CORE_PREFIX) : "";
    return matches_any("[[:xdigit:]][[:xdigit:]]|[[:xdigit:]][[:xdigit:]][-_.]*", digits)
               ? strtol(digits, NULL, 16)
               : 0;
}

/* A client unpacks each core into a folder of its own. Any other folder may hold the user's files
 * too, so only its libraries are taken. */
static Words files_of_core(Arena *arena, const char *folder)
{
    if (matches_any("*/cores/*|*/Core_??.fah|*/fahcore-*", folder))
        return tree_names(arena, folder);
    Words libraries = {0};
    FOR_EACH (inner, WORDS(arena, "", "lib/", "plugins/", "lib/plugins/"))
        FOR_EACH (name, directory_names(arena, path_join(arena, folder, *inner)))
            if (matches_any(LIBRARY_NAMES, *name))
                words_format(arena, &libraries, "%s%s", *inner, *name);
    return libraries;
}

static void add_files_of_core(Arena *arena, Task *task, const char *core)
{
    const char *folder = path_real(arena, path_directory(arena, core));
    Words names = files_of_core(arena, folder);
    if (names.count > MOST_CORE_FILES) {
        Error problem;
        error_set(&problem, CAUSE_BAD_INPUT, "the core's folder %s has %zu files; the limit is %d",
                  folder, names.count, MOST_CORE_FILES);
        task->problem = ARENA_COPY(arena, problem);
        return;
    }
    FOR_EACH (name, names) {
        const char *source = path_join(arena, folder, *name);
        if (!is_file(source) || is_desktop_clutter(*name) || text_equal(*name, path_name(core)) ||
            matches_any(UNIT_FILE_NAMES "|" CLIENT_DATABASE "*|config.xml", path_name(*name)))
            continue;
        TaskFile *file = task_add_file(arena, task, ROLE_APP, *name);
        file->source = source;
        file->executable = is_program(source);
        if (!path_is_below(path_real(arena, source), folder))
            file->outside_link = path_real(arena, source);
    }
}

void unit_use_core(Arena *arena, Task *task, const char *path)
{
    TaskFiles others = task->files;
    task->files = (TaskFiles){0};
    TaskFile *core = task_add_file(arena, task, ROLE_APP, path_name(path));
    core->source = path;
    core->main_program = core->executable = true;
    add_files_of_core(arena, task, path);
    task_add_libraries_beside(arena, task, path);
    FOR_EACH (file, others)
        if (file->role != ROLE_APP)
            *LIST_ADD(arena, &task->files) = *file;

    long type = core_type(path);
    task->version.version_num = type;
    task->version.app_name = type ? core_name(arena, type) : path_name(path);
    task->platform = platform_of_program(path);
}

void unit_use_checkpoint(Arena *arena, Task *task, const char *folder)
{
    const char *state = path_join(arena, folder, UNIT_STATE_FOLDER);
    /* One that we may not enter counts, so that the user is told about the permissions. */
    bool has_state = directory_names(arena, state).count || !check_access(state, IGNORED_ERROR);
    task->checkpoint.directory = has_state ? folder : "";
    double fraction =
        has_state ? logged_checkpoint_fraction(path_join(arena, folder, UNIT_LOG_FILE)) : NAN;
    if (!isnan(fraction))
        task->checkpoint.fraction_done = fraction;
}

static const char *beside_input(Arena *arena, const Task *task, const char *name)
{
    const TaskFile *input = task_find_file(task, ROLE_INPUT, UNIT_INPUT_FILE);
    return input ? path_join(arena, path_directory(arena, input->source), name) : "";
}

double unit_progress(const Task *task)
{
    SCOPED_ARENA(scratch);
    return unit_fraction(beside_input(&scratch, task, UNIT_PROGRESS_FILE),
                         task->version.version_num);
}

const char *unit_title(Arena *arena, long project, long run, long clone, long generation)
{
    return text_format(arena, "P%ldR%ldC%ldG%ld", project, run, clone, generation);
}

const char *unit_input_named(Arena *arena, const TaskRequest *request)
{
    const char *wu = request->wu;
    if (wu && is_directory(wu)) {
        const char *input = path_join(arena, wu, UNIT_INPUT_FILE);
        return path_exists(input) ? input : NULL;
    }
    return wu && is_file(wu) &&
                   (text_equal(path_name(wu), UNIT_INPUT_FILE) ||
                    (request->program && has_core_name(request->program)))
               ? wu
               : NULL;
}

/* A core begins its log with a line such as "Project: 18201 (Run 1, Clone 2, Gen 3)". */
void unit_take_title_from_log(Arena *arena, Task *task)
{
    const char *log = file_head(arena, beside_input(arena, task, UNIT_LOG_FILE), LOG_HEAD_BYTES);
    const char *line = text_between(arena, log, "Project: ", ")");
    Words words = text_split(arena, line ? line : "", " (,");
    long numbers[4];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (words.count != 7 || !parse_integer(words.items[2 * i], &numbers[i]))
            return;
    task->workunit.name = unit_title(arena, numbers[0], numbers[1], numbers[2], numbers[3]);
}

static bool ask_for_core(Arena *arena, const char *input, const char *folder, Error *error)
{
    const char *client = directory_above_work(arena, folder);
    const char *cores = client ? path_join(arena, client, "cores") : "";
    Words paths = paths_matching(
        arena, text_format(arena, "%s/" CORE_PREFIX "*", glob_escape(arena, folder)));
    if (client)
        FOR_EACH (name, tree_names(arena, cores))
            words_add(arena, &paths, path_join(arena, cores, *name));
    Words found = {0};
    FOR_EACH (path, paths)
        if (core_type(*path) && is_program(*path))
            words_add(arena, &found, *path);
    /* Nothing tells which type of core the unit is for, so even a single one is only offered. */
    return FAIL(
        error, CAUSE_MISSING_INPUT,
        "%s is a Folding@home unit that no v8 client describes; name its core with --app %s", input,
        found.count ? words_join(arena, found, " or --app ") : "PATH/FahCore_NN");
}

bool unit_from_files(Arena *arena, const char *input, const TaskRequest *request, Task *task,
                     Error *error)
{
    const char *folder = path_real(arena, path_directory(arena, input));
    if (!request->program)
        return ask_for_core(arena, input, folder, error);
    bool has_own_name = text_equal(path_name(input), UNIT_INPUT_FILE);
    const char *client = has_own_name ? directory_above_work(arena, folder) : NULL;
    *task = unit_new(arena, client ? path_name(folder) : "unit", input);
    task->client_values = client_values_read(arena, client ? client : "", NULL);
    if (client && is_directory(path_join(arena, client, "cores")))
        task->client.origin = client;
    task->version.usage.avg_ncpus = 0;
    unit_use_core(arena, task, request->program);
    task_program(task)->chosen_by_user = true;
    /* A folder in which no core has run may be the user's downloads, which are no checkpoint. */
    if (has_own_name && (client || is_file(beside_input(arena, task, UNIT_PROGRESS_FILE)))) {
        unit_take_title_from_log(arena, task);
        unit_use_checkpoint(arena, task, folder);
    }
    return true;
}

bool unit_check_request(Arena *arena, Task *task, const TaskRequest *request, Error *error)
{
    if (request->plain)
        return FAIL(error, CAUSE_USAGE,
                    "--plain does not go with the Folding@home unit %s: a plain run takes exit "
                    "status 0 for success, and a core that exits 0 has failed; leave it out",
                    task->name);
    Words given = split_arguments(arena, task->workunit.command_line), kept = {0}, dropped = {0};
    for (size_t i = 0; i < given.count; i++) {
        if (matches_any("-dir|-suffix|-version|-lifeline", given.items[i]))
            words_add(arena, &dropped, given.items[i++]);
        else
            words_add(arena, &kept, quote_argument(arena, given.items[i]));
    }
    if (!dropped.count)
        return true;
    task->workunit.command_line = words_join(arena, kept, " ");
    words_format(arena, &task->warnings,
                 "the replay gives the core its own %s, not the command line's",
                 words_join(arena, dropped, ", "));
    return true;
}
