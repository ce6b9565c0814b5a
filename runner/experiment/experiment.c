#include "experiment/experiment.h"

#include "base/clock.h"
#include "base/escape.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "replay/recurrence.h"

#include <math.h>
#include <sys/statvfs.h>

bool experiment_open(Arena *arena, Experiment *experiment, const char *out,
                     const DirectoryKind *kind, const JournalFormat *format, const json_t *header,
                     Error *error)
{
    OutDirectory *directory = &experiment->directory;
    return out_directory_open(arena, out, kind->name, kind, directory, error) &&
           journal_load(arena, directory->path, format, header, &experiment->earlier, error) &&
           make_temporary_directory(arena, directory->path, &experiment->temporary, error);
}

bool experiment_start(Experiment *experiment, const json_t *header, JournalEntries kept,
                      Error *error)
{
    experiment->kept = experiment->done = kept.count;
    experiment->started_at = monotonic_seconds();
    return journal_rewrite(experiment->directory.path, header, kept, error);
}

bool experiment_record(Experiment *experiment, const json_t *result, Error *error)
{
    experiment->done++;
    return journal_add_line(experiment->directory.path, result, error);
}

void experiment_stop(Experiment *experiment, bool is_resumable)
{
    SCOPED_ARENA(scratch);
    remove_temporary_directory(&experiment->temporary);
    if (is_resumable)
        experiment_note(experiment, "To resume, run the same command with --out %s",
                        shell_quote(&scratch, experiment->directory.path));
}

void experiment_discard(Experiment *experiment, const char *only_file)
{
    SCOPED_ARENA(scratch);
    experiment_stop(experiment, false);
    remove_file(path_join(&scratch, experiment->directory.path, only_file));
    out_directory_give_up(&experiment->directory);
}

void experiment_close(Experiment *experiment)
{
    experiment_stop(experiment, false);
    journal_release(&experiment->earlier);
    out_directory_close(&experiment->directory);
}

bool disk_has_room(const char *directory, Error *error)
{
    struct statvfs disk;
    return statvfs(directory, &disk) != 0 || !disk.f_blocks ||
           (disk.f_bavail * disk.f_frsize >= 256 << 10 && (disk.f_favail > 16 || !disk.f_files)) ||
           FAIL(error, CAUSE_SYSTEM_ERROR, "the disk that holds %s is full", directory);
}

bool trial_load(Arena *arena, Trial *trial, Error *error)
{
    return select_for_replay(arena, &trial->request, &trial->options, &trial->selection,
                             &trial->reproduction, error);
}

bool trial_check_added_options(const Trial *trial, const ReplayOptions *given, const char *command,
                               Error *error)
{
    const ReplayOptions *options = &trial->options;
    return !(options->tool.count || options->probes.record ||
             options->disturbances.list.count > given->disturbances.list.count ||
             isfinite(options->limits.stop_after) || isfinite(options->limits.stop_at_fraction)) ||
           FAIL(error, CAUSE_USAGE,
                "this bug report stops, disturbs or records its run, which does not go with %s; "
                "add --own-options",
                command);
}

Report trial_run(Arena *arena, const Experiment *experiment, const Trial *trial,
                 const char *run_directory)
{
    ReplayOptions options = trial->options;
    options.out = run_directory;
    options.shared_inputs = path_join(arena, experiment->temporary, "inputs");
    Report report = replay(arena, &trial->selection.task, &options);
    /* Asking the drivers would disturb the trials that run beside this one. */
    compare_with_bug_report(arena, trial->reproduction, &options, false, &report);
    return report;
}

void trial_release(Trial *trial)
{
    selection_release(&trial->selection);
}

void experiment_note(const Experiment *experiment, const char *format, ...)
{
    SCOPED_ARENA(scratch);
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_vformat(&scratch, format, arguments);
    va_end(arguments);
    experiment->progress.note(experiment->progress.run.context, text);
}

void experiment_show_count(const Experiment *experiment, size_t total, size_t failed,
                           size_t running)
{
    SCOPED_ARENA(scratch);
    size_t done = experiment->done, new_results = done - experiment->kept;
    const char *left = "";
    if (new_results) {
        double each = (monotonic_seconds() - experiment->started_at) / (double)new_results;
        left = text_format(&scratch, ", about %s left",
                           duration_text(&scratch, each * (double)(total - done)));
    }
    experiment_status(experiment, text_format(&scratch, "%zu of %zu, %zu failed, %zu running%s",
                                              done, total, failed, running, left));
}

void experiment_status(const Experiment *experiment, const char *text)
{
    experiment->progress.status(experiment->progress.run.context, text);
}
