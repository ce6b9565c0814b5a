#include "replay/run_directory.h"

#include "base/access.h"
#include "base/copy.h"
#include "base/path.h"
#include "base/spelling.h"
#include "base/write.h"
#include "bundle/expected.h"
#include "compare/results.h"
#include "recording/manifest.h"
#include "recording/recording.h"
#include "replay/out_directory.h"
#include "replay/run_conditions.h"
#include "runtime/runtime.h"
#include "task/slot_files.h"

static const DirectoryKind run_kind = {.name = "run"};

RunDirectory run_directory_at(Arena *arena, const char *path)
{
    const char *root = path_real(arena, path);
    return (RunDirectory){.root = root,
                          .data = path_join(arena, root, "data"),
                          .results = path_join(arena, root, "results"),
                          .expected = path_join(arena, root, EXPECTED_FOLDER),
                          .tool = path_join(arena, root, "tool")};
}

bool run_directory_is_ours(const char *path)
{
    return directory_has_mark(path, &run_kind);
}

bool run_directory_create(Arena *arena, const char *out, const char *label, RunDirectory *run,
                          Error *error)
{
    SCOPED_OUT_DIRECTORY(directory);
    if (!out_directory_open(arena, out, label, &run_kind, &directory, error))
        return false;
    *run = run_directory_at(arena, directory.path);
    run->topmost_made = directory.topmost_made;
    return true;
}

void run_directory_discard(const RunDirectory *run)
{
    SCOPED_ARENA(scratch);
    Words names = text_split(
        &scratch,
        "data stopped results expected validator tool opencl task.xml run.json " CONDITIONS_FILE
        " rerun.sh timeline.json report.json " RECORDING_FOLDER,
        " ");
    words_extend(&scratch, &names, runtime_folders(&scratch));
    FOR_EACH (name, names)
        remove_tree(path_join(&scratch, run->root, *name));
    out_directory_give_up(
        &(OutDirectory){.path = run->root, .topmost_made = run->topmost_made, .lock = -1});
}

static bool keep_result(const RunDirectory *run, const char *from, const char *name, bool compress,
                        Error *error)
{
    SCOPED_ARENA(scratch);
    const char *to = path_join(&scratch, run->results, name);
    remove_file(to);
    if (!is_file(from))
        return true;
    if (!check_stays_inside(from, run->root, error) || !make_parent_directories(to, 0777, error))
        return false;
    if (compress)
        return file_gzip(from, to, error);
    return make_hard_link(from, to) || file_copy(from, to, 0644, error);
}

/* data/ stays as the app left it, so that the run can be judged again or resumed. */
static bool collect_results(Arena *arena, const RunDirectory *run, const Slot *slot, Error *error)
{
    FOR_EACH (file, slot->task->files)
        if (file->role == ROLE_OUTPUT &&
            !keep_result(run, slot_output_path(arena, slot, file), logical_name(file),
                         file->gzip_when_done, error))
            return false;
    FOR_EACH (name, directory_names(arena, slot->project_directory))
        if (starts_with(*name, "trickle_up_") &&
            !keep_result(run, path_join(arena, slot->project_directory, *name), *name, false,
                         error))
            return false;
    return keep_result(run, slot->log_path, slot->task->layout->log_file, false, error);
}

/* Such an output was gone before the checkpoint from which the run resumed. */
static bool was_uploaded(const Task *task, const char *name)
{
    const TaskFile *output = task_find_file(task, ROLE_OUTPUT, name);
    return output && output->uploaded;
}

/* A user who fills expected/ by hand may leave a required output out, which then is not compared.
 * An optional output is always compared, so that one which was not expected counts as a
 * difference. */
static const Verdict *compare_with_expected(Arena *arena, const RunDirectory *run, const Task *task,
                                            const Verdict *verdict)
{
    Rules rules = rules_of_task(arena, task);
    Words warnings = {0};
    Words ours = result_names(arena, task), names = {0};
    FOR_EACH (name, results_in_folder(arena, rules, ours, run->expected))
        if (!was_uploaded(task, *name))
            words_add(arena, &names, *name);
    FOR_EACH (name, ours) {
        const TaskFile *output = task_find_file(task, ROLE_OUTPUT, *name);
        if (was_uploaded(task, *name))
            continue;
        if (output && output->optional)
            words_add(arena, &names, *name);
        else if (!words_contain(names, name_in_any_encoding(arena, run->expected, *name)))
            words_format(arena, &warnings, "nothing is expected of %s, so it was not compared",
                         *name);
    }
    return verdict_with_comparisons(
        arena, verdict_with_warnings(arena, verdict, warnings),
        compare_folders(arena, rules, names, run->expected, run->results));
}

bool run_directory_write_report(Arena *arena, const char *root, const Report *report, Error *error)
{
    return file_write(path_join(arena, root, REPORT_FILE), report_json(arena, report), 0666, error);
}

/* A recording whose verdict could not be written is still good, so that is no error of the run. */
static void put_verdict_in_recording(const Report *report)
{
    const GpuFacts *gpu = report->observation ? report->observation->gpu : NULL;
    Cause cause = report->verdict->cause;
    if (gpu && gpu->recording && gpu->recording->path)
        manifest_write(gpu->recording->path,
                       &(Manifest){verdict_word(cause_verdict(cause)), cause_word(cause)},
                       IGNORED_ERROR);
}

void run_directory_amend(Arena *arena, Report *report, const Error *failure)
{
    Error error;
    if (failure)
        report->verdict = verdict_with_error(arena, report->verdict, failure);
    put_verdict_in_recording(report);
    if (run_directory_write_report(arena, report->run_directory, report, &error))
        return;
    report->verdict = verdict_with_error(arena, report->verdict, &error);
    /* An earlier report that we could not replace may say "pass", so it must not stay. */
    remove_file(path_join(arena, report->run_directory, REPORT_FILE));
}

void run_directory_conclude(Arena *arena, const RunDirectory *run, const Slot *slot, Report *report)
{
    Error error;
    report->run_directory = run->root;
    bool collected = collect_results(arena, run, slot, &error);
    if (collected && report->verdict->cause == CAUSE_OK && is_directory(run->expected))
        report->verdict = compare_with_expected(arena, run, slot->task, report->verdict);
    run_directory_amend(arena, report, collected ? NULL : &error);
    if (cause_verdict(report->verdict->cause) == VERDICT_PASS)
        remove_tree(path_join(arena, run->root, RESUMED_FROM_FOLDER));
}
