#include "base/escape.h"
#include "base/json.h"
#include "base/temporary.h"
#include "bundle/saved.h"
#include "cli/commands.h"
#include "cli/output.h"
#include "task/arguments.h"
#include "task/catalog.h"
#include "task/data_directory.h"
#include "task/device.h"
#include "task/folding_core.h"

#include <math.h>

static const char *state_word(long state)
{
    static const char *const words[] = {"new",       "downloading", "runnable", "failed",
                                        "uploading", "uploaded",    "aborted",  "upload-failed"};
    return state >= 0 && state < (long)COUNT_OF(words) ? words[state] : "unknown";
}

/* The client's files hold the progress as of the last checkpoint, so it is NAN before the first. */
static double fraction_done(const Task *task)
{
    if (task->state == STATE_UPLOADING || task->state == STATE_UPLOADED)
        return 1;
    double progress = unit_progress(task);
    if (!isnan(progress))
        return progress;
    if (task->checkpoint.fraction_done > 0)
        return task->checkpoint.fraction_done;
    return task->state <= STATE_RUNNABLE && !*task->checkpoint.directory ? 0 : NAN;
}

static const char *progress_text(Arena *arena, const Task *task)
{
    double fraction = fraction_done(task);
    /* The figure is rounded down, so that no task reads as 100 % before it is done. */
    return text_format(
        arena, "%s%s%s", state_word(task->state), *task->checkpoint.directory ? ", begun" : "",
        isnan(fraction) ? "" : text_format(arena, ", %.0f%% done", floor(100 * fraction + 1e-9)));
}

static const char *problem_of(const Task *task)
{
    if (task->problem)
        return task->problem->text;
    return task_program(task) ? NULL : "no program is known for it; --app PATH names one";
}

/* Returns the command line with the devices that `run` would choose. */
static Words default_argv(Arena *arena, const Task *task)
{
    if (!task_uses_gpu(task) && !task->layout->name_hardware)
        return task_argv(arena, task);
    Task copy = task_copy(arena, task);
    if (task_assign_devices(arena, &copy, &(TaskRequest){0}, IGNORED_ERROR) &&
        task->layout->name_hardware)
        task->layout->name_hardware(arena, &copy, &(TaskRequest){0}, IGNORED_ERROR);
    return task_argv(arena, &copy);
}

static json_t *task_json(const Task *task)
{
    SCOPED_ARENA(scratch);
    return json_pack("{s:o s:o s:o s:o s:o s:s s:b s:o s:o s:o}", "name", json_text(task->name),
                     "app", json_text(task->version.app_name), "project",
                     json_text(task->project.name), "argv",
                     json_words(default_argv(&scratch, task)), "missing",
                     json_words(task_missing_files(&scratch, task)), "state",
                     state_word(task->state), "checkpoint", *task->checkpoint.directory != '\0',
                     "fraction_done", json_known_real(fraction_done(task)), "problem",
                     json_text(problem_of(task)), "work_unit", json_text(task->workunit.name));
}

static json_t *app_json(const Task *app)
{
    const TaskFile *program = task_program(app);
    return json_pack("{s:o s:I s:o s:o}", "name", json_text(app->version.app_name), "version",
                     (json_int_t)app->version.version_num, "plan_class",
                     json_text(app->version.usage.plan_class), "program",
                     json_text(program ? program->name : NULL));
}

/* The tasks are written one at a time, because the JSON values of them all would take more memory
 * than the tasks themselves. */
static void print_array(JsonWriter *writer, const char *key, Tasks tasks,
                        json_t *(*as_json)(const Task *task))
{
    json_writer_open(writer, key, '[');
    FOR_EACH (task, tasks)
        json_writer_add(writer, NULL, as_json(task));
    json_writer_close(writer, ']');
}

static int print_json(const Catalog *catalog)
{
    JsonWriter writer = {.file = stdout};
    json_writer_open(&writer, NULL, '{');
    json_writer_add(&writer, "format", json_integer(1));
    print_array(&writer, "tasks", catalog->tasks, task_json);
    print_array(&writer, "apps", catalog->versions, app_json);
    json_writer_add(&writer, "warnings", json_words(catalog->warnings));
    json_writer_close(&writer, '}');
    return print_result("", 0);
}

static const char *task_line(Arena *arena, const Task *task)
{
    Words missing = task_missing_files(arena, task);
    const char *plan_class = task->version.usage.plan_class, *problem = problem_of(task);
    if (!problem && missing.count)
        problem = text_format(arena, "missing %s", words_join(arena, missing, ", "));
    /* A unit's id means nothing to people, who know it by its project's numbers. */
    bool has_title = !task->layout->slot_name && !text_equal(task->name, task->workunit.name);
    const char *project = has_title
                              ? text_format(arena, "%s %s", task->project.name, task->workunit.name)
                              : task->project.name;
    return printable(arena, text_format(arena, "%s  %s  %s%s%s  %s%s%s", task->name, project,
                                        task->version.app_name, *plan_class ? "/" : "", plan_class,
                                        progress_text(arena, task), problem ? "; " : "",
                                        problem ? problem : ""));
}

static const char *as_text(Arena *arena, const Catalog *catalog)
{
    Buffer text = {0};
    FOR_EACH (task, catalog->tasks) {
        SCOPED_ARENA(scratch);
        buffer_format(arena, &text, "%s\n", task_line(&scratch, task));
    }
    buffer_format(arena, &text, "%zu task%s and %zu app version%s in %s\n", catalog->tasks.count,
                  plural(catalog->tasks.count), catalog->versions.count,
                  plural(catalog->versions.count), printable(arena, catalog->origin));
    return buffer_text(&text);
}

int list_command(Arena *arena, const Options *options)
{
    Error error;
    Catalog catalog;
    const char *path = data_directory_or_default(arena, options->task.data_dir, &error);
    AUTO_REMOVE const char *unpacked = NULL;
    if (!path || !unpack_data_directory(arena, &path, &unpacked, &error) ||
        !catalog_load(arena, path, &catalog, &error))
        return print_failure(arena, options, &error);
    FOR_EACH (note, catalog.config_notes)
        if (note->is_about_entry)
            words_add(arena, &catalog.warnings, note->text);
        else
            print_note("warning: %s", note->text);
    FOR_EACH (warning, catalog.warnings)
        print_note("warning: %s", *warning);
    return options->json ? print_json(&catalog) : print_result(as_text(arena, &catalog), 0);
}
