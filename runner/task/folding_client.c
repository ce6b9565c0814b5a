#include "task/folding_client.h"

#include "base/access.h"
#include "base/file.h"
#include "base/json.h"
#include "base/path.h"
#include "task/client_values.h"
#include "task/folding_core.h"
#include "task/folding_directory.h"
#include "task/folding_files.h"
#include "task/folding_gpus.h"
#include "task/folding_hardware.h"
#include "task/folding_log.h"

#include <math.h>
#include <string.h>

#define CORES_FOLDER "cores/"

enum { MOST_UNITS = 1000, LOG_BYTES = 64 << 10 };
enum { STATE_DOWNLOADING = 1, STATE_FAILED = 3, STATE_ABORTED = 6 };

typedef struct {
    Arena *arena;
    DatabaseRows rows;
    ClientLog log;
    Catalog *catalog;
} ClientReader;

PRINTF_LIKE(4)
static void cannot_run(Arena *arena, Task *task, Cause cause, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Error problem;
    error_set(&problem, cause, "unit %s cannot run: %s", task->name,
              text_vformat(arena, format, arguments));
    va_end(arguments);
    task->problem = task->problem ? task->problem : ARENA_COPY(arena, problem);
}

/* A project's key may be too large for Jansson's integers. Its error would quote the row, and so
 * perhaps a passkey. */
static json_t *parse_row(const char *text)
{
    return text ? json_loads(text, JSON_DECODE_INT_AS_REAL, NULL) : NULL;
}

static long count_at(const json_t *value, const char *path)
{
    double number = json_number_at(value, path);
    return number >= 0 && number <= UINT32_MAX ? (long)number : -1;
}

static void take_version(Arena *arena, const char *text, Client *client)
{
    Words parts = text_split(arena, text ? text : "", ".");
    long major, minor, release;
    if (parts.count == 3 && parse_integer(parts.items[0], &major) &&
        parse_integer(parts.items[1], &minor) && parse_integer(parts.items[2], &release)) {
        client->major_version = major;
        client->minor_version = minor;
        client->release = release;
    }
}

static Task unit_of_client(const ClientReader *reader, const char *id)
{
    Arena *arena = reader->arena;
    const Catalog *catalog = reader->catalog;
    bool is_safe = path_stays_inside(id) && !strchr(id, '/');
    const char *folder = text_format(arena, "%s/work/%s", catalog->directory, id);
    Task task = unit_new(arena, id, is_safe ? path_join(arena, folder, UNIT_INPUT_FILE) : "");
    task.data_directory = catalog->directory;
    task.client.origin = path_real(arena, catalog->directory);
    task.client_values = catalog->client_values;
    take_version(arena, reader->log.version, &task.client);
    if (is_safe)
        unit_use_checkpoint(arena, &task, folder);
    else
        cannot_run(arena, &task, CAUSE_BAD_INPUT, "its id is not the name of a folder");
    return task;
}

/* `path` is from the client's directory. */
static void use_core(const ClientReader *reader, const char *path, Task *task)
{
    Arena *arena = reader->arena;
    path = text_replace(arena, path, "\\", "/");
    if (!matches_any(CORES_FOLDER "*/*", path) || !path_stays_inside(path)) {
        cannot_run(arena, task, CAUSE_BAD_INPUT, "its core %s is in no folder below " CORES_FOLDER,
                   path);
        return;
    }
    task->project.directory = path_directory(arena, path + strlen(CORES_FOLDER));
    unit_use_core(arena, task, path_join(arena, reader->catalog->directory, path));
    task->version.platform = task->platform == &linux_platform ? "linux" : "windows";
}

static void use_core_of_row(const ClientReader *reader, const char *row, Task *task)
{
    AUTO_JSON json_t *core = parse_row(row);
    if (*json_text_at(core, "path"))
        use_core(reader, json_text_at(core, "path"), task);
}

/* The row is saved only between runs, so the log's numbers are the newer. */
static void use_launch(const ClientReader *reader, Task *task)
{
    const CoreLaunch *launch = index_find(&reader->log.launches, task->name);
    long threads;
    if (!launch)
        return;
    take_version(reader->arena, core_option(launch->arguments, "-version"), &task->client);
    if (parse_integer(core_option(launch->arguments, "-np"), &threads) && threads > 0)
        task->version.usage.avg_ncpus = (double)threads;
    if (!task_program(task) && *launch->core)
        use_core(reader, launch->core, task);
    unit_take_logged_gpu(reader->arena, task, launch->arguments);
}

static void use_gpu_of_row(const ClientReader *reader, const json_t *row, Task *task)
{
    const json_t *gpus = json_at(row, "state.gpus");
    const char *id = json_string_value(
        json_array_get(gpus ? gpus : json_at(row, "data.assignment.data.gpus"), 0));
    if (!id)
        return;
    AUTO_JSON json_t *group =
        parse_row(database_value(reader->rows, "groups", json_text_at(row, "state.group")));
    AUTO_JSON json_t *listed = parse_row(reader->log.gpus);
    unit_assign_gpu(reader->arena, task, id, json_object_get(listed, id), group);
}

/* The client keeps a unit's folder until the server has answered, so a finished one can still be
 * replayed. */
static void use_state(Arena *arena, const json_t *row, Task *task)
{
    const char *state = json_text_at(row, "state.state");
    const char *input = task_find_file(task, ROLE_INPUT, UNIT_INPUT_FILE)->source;
    if (matches_any("CORE|RUN", state))
        return;
    if (matches_any("ASSIGN|DOWNLOAD", state)) {
        task->state = STATE_DOWNLOADING;
        cannot_run(arena, task, CAUSE_MISSING_INPUT, "the client has not downloaded it yet");
        return;
    }
    if (!matches_any("UPLOAD|DUMP|DONE", state)) {
        task->state = -1;
        cannot_run(arena, task, CAUSE_BAD_INPUT, "the client's record of it is damaged");
        return;
    }
    const char *status = json_text_at(row, "data.results.status");
    /* The user may have had it dumped, so that is no sign of a failure. */
    task->state = text_equal(state, "DUMP")      ? STATE_ABORTED
                  : text_equal(status, "failed") ? STATE_FAILED
                  : text_equal(state, "UPLOAD")  ? STATE_UPLOADING
                                                 : STATE_UPLOADED;
    const char *log = path_join(arena, path_directory(arena, input), UNIT_LOG_FILE);
    if (task->state == STATE_FAILED)
        task->stderr_out =
            text_format(arena, "<stderr_txt>%s</stderr_txt>",
                        file_part(arena, log, file_tail_offset(log, LOG_BYTES), LOG_BYTES).items);
    if (text_equal(status, "ok"))
        task_find_file(task, ROLE_OUTPUT, UNIT_RESULT_FILE)->source =
            path_join(arena, path_directory(arena, input), UNIT_RESULT_FILE);
    if (!is_file(input) && check_access(input, IGNORED_ERROR))
        cannot_run(arena, task, CAUSE_MISSING_INPUT,
                   "the client is done with it, and has deleted it");
}

static Task unit_of_row(const ClientReader *reader, const DatabaseRow *unit)
{
    Arena *arena = reader->arena;
    Task task = unit_of_client(reader, text_copy(arena, unit->name));
    AUTO_JSON json_t *row = parse_row(unit->value);
    const json_t *assignment = json_at(row, "data.assignment.data"),
                 *wu = json_at(row, "data.wu.data");
    long project = count_at(assignment, "project"), run = count_at(wu, "run"),
         clone = count_at(wu, "clone"), generation = count_at(wu, "gen");
    if (project >= 0 && run >= 0 && clone >= 0 && generation >= 0)
        task.workunit.name = unit_title(arena, project, run, clone, generation);
    use_state(arena, row, &task);
    use_core_of_row(
        reader, database_value(reader->rows, "cores", json_text_at(assignment, "core.url")), &task);
    long threads = count_at(row, "state.cpus"), type = count_at(assignment, "core.type");
    task.version.usage.avg_ncpus =
        fmax(1, (double)(threads > 0 ? threads : count_at(assignment, "cpus")));
    use_gpu_of_row(reader, row, &task);
    use_launch(reader, &task);
    if (type > 0) {
        task.version.version_num = type;
        task.version.app_name = core_name(arena, type);
    }
    return task;
}

bool folding_catalog_of_rows(Arena *arena, DatabaseRows rows, Catalog *catalog, Error *error)
{
    Words ids = {0};
    size_t cores = 0;
    FOR_EACH (row, rows) {
        if (text_equal(row->table, "units"))
            words_add(arena, &ids, text_copy(arena, row->name));
        cores += text_equal(row->table, "cores");
    }
    if (ids.count > MOST_UNITS || cores > MOST_UNITS)
        return FAIL(error, CAUSE_BAD_INPUT, "%s has more than the limit of %d units or cores",
                    catalog->origin, MOST_UNITS);
    ClientReader reader = {arena, rows, client_log_read(arena, catalog->directory, ids), catalog};
    FOR_EACH (row, rows) {
        if (text_equal(row->table, "units"))
            *LIST_ADD(arena, &catalog->tasks) = unit_of_row(&reader, row);
        if (!text_equal(row->table, "cores"))
            continue;
        Task core = unit_new(arena, "", "");
        use_core_of_row(&reader, row->value, &core);
        if (task_program(&core))
            *LIST_ADD(arena, &catalog->versions) = core;
    }
    return true;
}

/* A client lets only its own account read the database. The log names each unit's core too. */
static bool catalog_of_log(Arena *arena, Catalog *catalog)
{
    Words ids = directory_names(arena, path_join(arena, catalog->directory, "work"));
    ids.count = ids.count < MOST_UNITS ? ids.count : MOST_UNITS;
    ClientReader reader = {arena, .log = client_log_read(arena, catalog->directory, ids), catalog};
    FOR_EACH (id, ids) {
        Task task = unit_of_client(&reader, *id);
        if (!is_file(task_find_file(&task, ROLE_INPUT, UNIT_INPUT_FILE)->source))
            continue;
        unit_take_title_from_log(arena, &task);
        use_launch(&reader, &task);
        if (!task_program(&task))
            task.version.usage.avg_ncpus = 0;
        *LIST_ADD(arena, &catalog->tasks) = task;
    }
    words_format(arena, &catalog->warnings,
                 "you may not read %s, so the units were taken from the client's log and its work "
                 "folder",
                 catalog->origin);
    return catalog->tasks.count;
}

bool folding_catalog_load(Arena *arena, Catalog *catalog, Error *error)
{
    SCOPED_ARENA(scratch);
    DatabaseRows rows = {0};
    catalog->origin = path_join(arena, catalog->directory, CLIENT_DATABASE);
    bool may_read = check_access(catalog->origin, error);
    if (may_read && !folding_rows_read(&scratch, catalog->directory, &rows, error))
        return false;
    catalog->client_values = client_values_read(arena, catalog->directory, NULL);
    return may_read ? folding_catalog_of_rows(arena, rows, catalog, error)
                    : catalog_of_log(arena, catalog);
}
