#include "bundle/capture.h"

#include "archive/archive.h"
#include "base/destination.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "bundle/checkpoint.h"
#include "bundle/run_files.h"
#include "bundle/saved.h"
#include "bundle/saving.h"
#include "compare/results.h"
#include "compare/validator_files.h"
#include "slot/stage.h"
#include "task/project_files.h"
#include "task/secrets.h"
#include "task/slot_files.h"
#include "task/task_file.h"
#include "task/unit_folder.h"

#include <errno.h>

bool task_has_succeeded(const Task *task)
{
    return task->state == STATE_UPLOADING || task->state == STATE_UPLOADED;
}

/* Returns no results unless all are there. `lacking` names the first missing one, or is NULL. */
static Results results_of_finished_task(Arena *arena, const Task *task, const char **lacking)
{
    Results results = {0};
    Words names = result_names(arena, task);
    *lacking = NULL;
    FOR_EACH (name, names) {
        const TaskFile *file = task_find_file(task, ROLE_OUTPUT, *name);
        const char *log =
            text_equal(*name, STDERR_FILE)
                ? text_between(arena, task->stderr_out, "<stderr_txt>", "</stderr_txt>")
                : NULL;
        if (log || (file && is_file(file->source)))
            *LIST_ADD(arena, &results) = (Result){*name, log ? NULL : file->source, log};
        else if (!*lacking && !(file && file->optional))
            *lacking = *name;
    }
    return *lacking ? (Results){0} : results;
}

/* If --expect names one file, it is the result of that name or the task's only result, as in
 * `run`. */
static bool choose_given_results(Saving *saving, Error *error)
{
    Arena *arena = saving->arena;
    const char *given = saving->task.expected;
    Words names = result_names(arena, &saving->task);
    if (is_directory(given)) {
        saving->results = results_in(arena, &saving->task, given);
        if (!saving->results.count && names.count)
            words_format(arena, &saving->captured->warnings,
                         "%s holds none of the task's results, so none is expected", given);
        return true;
    }
    if (names.count != 1 && !words_contain(names, path_name(given)))
        return FAIL(error, CAUSE_USAGE,
                    "--expect %s does not say which of the task's %zu results it is; give a folder",
                    given, names.count);
    *LIST_ADD(arena, &saving->results) =
        (Result){names.count == 1 ? names.items[0] : path_name(given), given, NULL};
    return true;
}

static bool copy_results(Saving *saving, Error *error)
{
    Arena *arena = saving->arena;
    const Task *task = &saving->task;
    const char *lacking = NULL;
    if (*task->expected && !choose_given_results(saving, error))
        return false;
    if (!*task->expected && !saving->bug && task_has_succeeded(task))
        saving->results = results_of_finished_task(arena, task, &lacking);
    if (lacking)
        words_format(arena, &saving->captured->warnings,
                     "it has finished, but %s is gone, so no result is expected; --watch catches "
                     "results before their upload",
                     lacking);
    return !saving->results.count ||
           results_write(path_join(arena, saving->folder, EXPECTED_FOLDER), saving->results, NULL,
                         error);
}

/* Returns the target if a link leads the file out of the task's folder, and otherwise NULL. Someone
 * else may have sent that folder and may get the capture back, so a link could leak one of the
 * user's files. */
static const char *outside_target(Arena *arena, const Task *task, const TaskFile *file)
{
    if (file->chosen_by_user)
        return NULL;
    if (*file->outside_link)
        return file->outside_link;
    const char *client = task->data_directory, *source = file->source;
    if (!*client || !path_is_below(source, client) || !is_symbolic_link(source))
        return NULL;
    const char *target = path_real(arena, source);
    return path_is_below(target, path_real(arena, client)) ||
                   path_is_below(target, path_real(arena, path_directory(arena, source)))
               ? NULL
               : target;
}

static void warn_of_outside_links(Saving *saving)
{
    Arena *arena = saving->arena;
    FOR_EACH (file, saving->task.files) {
        const char *target = outside_target(arena, &saving->task, file);
        if (target)
            words_format(arena, &saving->captured->warnings,
                         "a link led %s out of the task's folder, so what was saved is %s",
                         file->name, target);
    }
}

static bool write_description(const Saving *saving, Error *error)
{
    Arena *arena = saving->arena;
    Task task = task_copy(arena, &saving->task);
    task.state = STATE_RUNNABLE;
    task.client.origin = "";
    if (!saving->options->keep_devices)
        task.devices.count = 0;
    FOR_EACH (file, task.files) {
        file->download_gzipped &= file->role == ROLE_OUTPUT;
        file->outside_link = "";
    }
    return file_write(path_join(arena, saving->folder, TASK_FILE), task_file_text(arena, &task),
                      0666, error);
}

static bool fill(Saving *saving, Error *error)
{
    Arena *arena = saving->arena;
    Task *task = &saving->task;
    const CaptureSeries *series = saving->options->series;
    const char *files = path_join(arena, saving->folder, "files");
    /* The rules are saved because whoever replays the task may lack its profile. */
    task->rules = rules_of_task(arena, task);
    task->resume = saving->options->checkpoint && *task->checkpoint.directory;
    if (saving->options->checkpoint && !task->resume)
        words_add(arena, &saving->captured->warnings, "it has no checkpoint to save");
    task_add_project_files_for_capture(arena, task, &saving->captured->warnings);
    warn_of_outside_links(saving);
    /* The results are copied first, because the client deletes them once they are uploaded. */
    if (!make_directories(files, 0777, error) || !copy_results(saving, error) ||
        !copy_project_files(arena, task, files,
                            series ? path_join(arena, series->work, "inputs") : NULL, error) ||
        (task->resume && !capture_checkpoint(&saving->scrubber, task, saving->folder, error)) ||
        !validators_copy(arena, &task->rules, saving->folder, &saving->captured->warnings, error) ||
        (saving->bug &&
         !copy_failed_run(&saving->scrubber, task, saving->bug,
                          path_join(arena, saving->folder, FAILED_RUN_FOLDER), error)) ||
        !scrub_work_unit(saving, error) || !save_recording(saving, error) ||
        (saving->bug && !save_failed_run(saving, error)))
        return false;
    return write_description(saving, error);
}

static Saving saving_begin(Arena *arena, const Task *task, const CaptureOptions *options,
                           Captured *captured)
{
    Saving saving = {.arena = arena,
                     .options = options,
                     .original = task,
                     .task = task_copy(arena, task),
                     .scrubber = scrubber_of_task(arena, task),
                     .treatments = treatments_for(task, options->keep_identity),
                     .captured = captured};
    task_drop_secrets(arena, &saving.scrubber.privacy, &saving.task);
    captured->name = saving.task.name;
    return saving;
}

/* Messages name files as they are called on the user's disk, and those names may hold secrets. */
static bool saving_end(Saving *saving, bool is_saved, Error *error)
{
    Arena *arena = saving->arena;
    const Privacy *privacy = &saving->scrubber.privacy;
    Captured *captured = saving->captured;
    captured->has_checkpoint = is_saved && saving->task.resume;
    captured->has_expected = is_saved && saving->results.count;
    captured->has_recording &= is_saved;
    captured->bug_report = is_saved ? captured->bug_report : NULL;
    if (is_saved)
        report_privacy(saving);
    FOR_EACH (warning, captured->warnings)
        *warning = name_without_secrets(arena, privacy, *warning);
    return is_saved ||
           FAIL(error, error->cause, "%s", name_without_secrets(arena, privacy, error->text));
}

static const char *without_archive_ending(Arena *arena, const char *name)
{
    const char *dot =
        ends_with(name, ".tar.gz") ? name + strlen(name) - strlen(".tar.gz") : strrchr(name, '.');
    return dot && dot > name && *name != '.' ? text_slice(arena, name, (size_t)(dot - name))
                                             : "work-unit";
}

/* A name that is unsafe to unpack is refused here, since the archive could not be read again. */
static bool check_names_for_archive(Arena *arena, const char *folder, Error *error)
{
    FOR_EACH (name, tree_names(arena, folder))
        if (!path_stays_inside(*name))
            return FAIL(error, CAUSE_BAD_INPUT,
                        "the name \"%s\" cannot go into an archive; save the task as a folder",
                        *name);
    return true;
}

static bool refuse_as_taken(const char *out, Error *error)
{
    return FAIL(error, CAUSE_USAGE, "--out %s is refused: it is already there", out);
}

/* The work unit is built in a temporary folder and then renamed to `out`. The rename replaces
 * nothing but an empty folder, so if two captures race for one name, one of them fails there. */
static bool save_at(Saving *saving, const char *out, bool is_archive, Error *error)
{
    Arena *arena = saving->arena;
    const CaptureSeries *series = saving->options->series;
    bool is_there = path_exists(out);
    if (is_there && (is_archive || !is_directory(out) || directory_names(arena, out).count))
        return refuse_as_taken(out, error);
    AUTO_REMOVE const char *work = NULL;
    if (!make_parent_directories(out, 0777, error) ||
        !make_temporary_directory(arena, series ? series->work : path_directory(arena, out), &work,
                                  error))
        return false;
    const char *inside = path_join(arena, work, "inside");
    saving->folder = path_join(arena, inside, without_archive_ending(arena, path_name(out)));
    const char *whole = is_archive ? path_join(arena, work, "packed") : saving->folder;
    if (!fill(saving, error) ||
        (is_archive && !(check_names_for_archive(arena, saving->folder, error) &&
                         archive_pack(inside, out, whole, error))) ||
        !sync_tree(whole, error))
        return false;
    return move_path(whole, out, is_there ? MOVE_REPLACING : MOVE_TO_NEW_NAME, error) ||
           ((errno == EEXIST || errno == ENOTEMPTY) && refuse_as_taken(out, error));
}

bool check_outside_work_unit(const char *path, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *unit = saved_work_unit_around(&scratch, path);
    return !unit ||
           FAIL(error, CAUSE_USAGE,
                "--out is refused: it is in the saved work unit %s, which is only read", unit);
}

bool capture(Arena *arena, const Task *task, const CaptureOptions *options, const char *out,
             Captured *captured, Error *error)
{
    while (ends_with(out, "/") && out[1])
        out = text_slice(arena, out, strlen(out) - 1);
    *captured = (Captured){.path = out};
    Saving saving = saving_begin(arena, task, options, captured);
    captured->warnings = saving.task.warnings;
    saving.bug = options->bug_report ? options->bug_report : bug_report_of_client(arena, task);
    bool is_archive = matches_any(ARCHIVE_NAMES, out);
    bool is_saved =
        (is_archive ? destination_file : destination_folder)(arena, "--out", out, &out, error) &&
        check_outside_work_unit(out, error) && save_at(&saving, out, is_archive, error);
    return saving_end(&saving, is_saved, error);
}

bool capture_results(Arena *arena, const Task *task, const CaptureOptions *options,
                     Captured *captured, Error *error)
{
    const char *lacking;
    Saving saving = saving_begin(arena, task, options, captured);
    saving.results = results_of_finished_task(arena, &saving.task, &lacking);
    if (lacking)
        words_format(arena, &captured->warnings, "%s was uploaded before it could be saved",
                     lacking);
    warn_of_outside_links(&saving);
    ResultScrubbing scrubbing = result_scrubbing(&saving);
    return saving_end(&saving,
                      !saving.results.count || expected_store(options->series->work, captured->path,
                                                              saving.results, &scrubbing, error),
                      error);
}
