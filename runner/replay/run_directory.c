#include "replay/run_directory.h"

#include "base/copy.h"
#include "base/escape.h"
#include "base/path.h"
#include "bundle/expected.h"
#include "compare/results.h"
#include "task/data_directory.h"
#include "task/slot_files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

RunDirectory run_directory_at(Arena *arena, const char *path)
{
    const char *root = path_real(arena, path);
    return (RunDirectory){.root = root,
                          .data = path_join(arena, root, "data"),
                          .results = path_join(arena, root, "results"),
                          .expected = path_join(arena, root, EXPECTED_FOLDER),
                          .tool = path_join(arena, root, "tool")};
}

static const char *topmost_missing(Arena *arena, const char *path)
{
    const char *missing = NULL;
    for (; !path_exists(path) && !text_equal(path, missing); path = path_directory(arena, path))
        missing = path;
    return missing;
}

/* A data directory is only read, even by someone who stands in it. */
static const char *replays_folder(Arena *arena)
{
    const char *home = getenv("HOME");
    bool in_data_directory = enclosing_data_directory(arena, ".") ||
                             (is_data_directory(".") && is_directory("projects"));
    return in_data_directory && !is_empty(home) ? path_join(arena, home, "replays") : "replays";
}

static const char *make_new_directory(Arena *arena, const char *folder, const char *label,
                                      Error *error)
{
    char moment[32];
    struct tm local;
    strftime(moment, sizeof moment, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &local));
    const char *tame = tame_name(arena, label, 60);
    if (!make_directories(folder, 0777, error))
        return NULL;
    for (int suffix = 0;; suffix = suffix ? suffix + 1 : getpid()) {
        const char *path = text_format(arena, "%s/%s-%s%s", folder, moment, tame,
                                       suffix ? text_format(arena, "-%d", suffix) : "");
        if (mkdir(path, 0777) == 0)
            return path;
        if (errno != EEXIST) {
            error_set_errno(error, CAUSE_SYSTEM_ERROR, "cannot create directory %s", path);
            return NULL;
        }
    }
}

bool run_directory_create(Arena *arena, const char *out, const char *label, RunDirectory *run,
                          Error *error)
{
    if (out && path_exists(out) &&
        (!is_directory(out) || access(out, R_OK) != 0 || directory_names(arena, out).count))
        return FAIL(error, CAUSE_USAGE, "--out %s is refused: it must be a new or empty directory",
                    out);
    const char *folder = out ? out : replays_folder(arena), *made = topmost_missing(arena, folder);
    const char *path = out ? out : make_new_directory(arena, folder, label, error);
    if (!path || !make_directories(path, 0777, error))
        return false;
    *run = run_directory_at(arena, path);
    if (made || !out)
        run->topmost_made = path_real(arena, made ? made : path);
    return true;
}

void run_directory_discard(const RunDirectory *run)
{
    SCOPED_ARENA(scratch);
    Words names = directory_names(&scratch, run->root);
    FOR_EACH (name, names)
        remove_tree(path_join(&scratch, run->root, *name));
    /* Parents go only while they are empty: another run may have moved in. */
    const char *path = run->root;
    while (run->topmost_made && starts_with(path, run->topmost_made) && rmdir(path) == 0)
        path = path_directory(&scratch, path);
}

static bool keep_result(const char *from, const char *to, bool compress, Error *error)
{
    unlink(to);
    if (!is_file(from))
        return true;
    if (!make_parent_directories(to, 0777, error))
        return false;
    if (compress)
        return file_gzip(from, to, error);
    return (!is_symbolic_link(from) && link(from, to) == 0) || file_copy(from, to, 0644, error);
}

/* data/ stays as the app left it, so that the run can be judged again or resumed. */
static bool collect_results(Arena *arena, const RunDirectory *run, const Slot *slot, Error *error)
{
    FOR_EACH (file, slot->task->files)
        if (file->role == ROLE_OUTPUT &&
            !keep_result(slot_output_path(arena, slot, file),
                         path_join(arena, run->results, logical_name(file)), file->gzip_when_done,
                         error))
            return false;
    Words names = directory_names(arena, slot->project_directory);
    FOR_EACH (name, names)
        if (starts_with(*name, "trickle_up_") &&
            !keep_result(path_join(arena, slot->project_directory, *name),
                         path_join(arena, run->results, *name), false, error))
            return false;
    return keep_result(slot_path(arena, slot, STDERR_FILE),
                       path_join(arena, run->results, STDERR_FILE), false, error);
}

static void admit_failure(Arena *arena, Verdict *verdict, const Error *error)
{
    const char *text = text_copy(arena, error->text);
    if (cause_verdict(verdict->cause) != VERDICT_PASS) {
        words_add(arena, &verdict->warnings, text);
        return;
    }
    verdict->cause = error->cause;
    verdict->summary = text;
}

/* A folder filled by hand may leave a required output out, but no optional one may turn up. */
static void compare_with_expected(Arena *arena, const RunDirectory *run, const Task *task,
                                  Verdict *verdict)
{
    Rules rules = rules_of_task(arena, task);
    Words names = results_in_folder(arena, rules, run->expected), ours = result_names(arena, task);
    FOR_EACH (name, ours) {
        const TaskFile *output = task_find_file(task, ROLE_OUTPUT, *name);
        if (output && output->optional)
            words_add(arena, &names, *name);
        else if (!words_contain(names, *name))
            words_format(arena, &verdict->warnings,
                         "nothing is expected of %s, so it was not compared", *name);
    }
    verdict_add_comparisons(arena, verdict,
                            compare_folders(arena, rules, names, run->expected, run->results));
}

bool run_directory_write_report(Arena *arena, const char *root, const Report *report, Error *error)
{
    return file_write(path_join(arena, root, REPORT_FILE), report_json(arena, report), 0666, error);
}

void run_directory_amend(Arena *arena, Report *report, const Error *failure)
{
    Error error;
    if (failure)
        admit_failure(arena, &report->verdict, failure);
    if (run_directory_write_report(arena, report->run_directory, report, &error))
        return;
    admit_failure(arena, &report->verdict, &error);
    /* An earlier report may say "pass". */
    unlink(path_join(arena, report->run_directory, REPORT_FILE));
}

void run_directory_conclude(Arena *arena, const RunDirectory *run, const Slot *slot, Report *report)
{
    Error error;
    report->run_directory = run->root;
    bool collected = collect_results(arena, run, slot, &error);
    if (collected && report->verdict.cause == CAUSE_OK && is_directory(run->expected))
        compare_with_expected(arena, run, slot->task, &report->verdict);
    run_directory_amend(arena, report, collected ? NULL : &error);
}
