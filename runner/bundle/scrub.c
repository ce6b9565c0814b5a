/* Takes private text out of a work unit that is being saved. */
#include "archive/checksums.h"
#include "base/path.h"
#include "bundle/checkpoint.h"
#include "bundle/saving.h"
#include "compare/results.h"
#include "compare/validator_files.h"
#include "slot/checkpoint_copy.h"
#include "slot/stage.h"
#include "task/container.h"

#include <inttypes.h>

static const Treatment *treatment_of_file(const Treatments *treatments, const TaskFile *file)
{
    if (file->role == ROLE_OUTPUT)
        return &treatments->state;
    /* An image is full of sample passwords, and any change to it breaks its checksums. */
    bool is_image = ends_with(file->name, IMAGE_ARCHIVE_ENDING);
    return file->role == ROLE_APP || file->executable || is_image ? &treatments->app_file
                                                                  : &treatments->input;
}

/* Many tasks have the same program. A file in which nothing was found is therefore not searched
 * again, as long as the search is for the same values. */
static bool scrub_task_file(Saving *saving, const TaskFile *file, Error *error)
{
    enum { SMALLEST_REMEMBERED_BYTES = 16 << 10 };
    Arena *arena = saving->arena;
    Scrubber *scrubber = &saving->scrubber;
    const Treatment *treatment = treatment_of_file(&saving->treatments, file);
    CaptureSeries *series =
        *file->md5 && file->nbytes >= SMALLEST_REMEMBERED_BYTES ? saving->options->series : NULL;
    const char *search =
        text_format(arena, "%s %x %" PRIx64, file->md5, treatment->removed | treatment->reported,
                    scrubber->privacy.fingerprint);
    if (series && index_find(&series->clean_files, search))
        return true;
    size_t findings = scrubber->findings;
    if (!scrub_project_file(scrubber, treatment, &saving->task,
                            path_join(arena, saving->folder, "files"), file->name, error))
        return false;
    if (series && scrubber->findings == findings)
        index_add(series->arena, &series->clean_files, text_copy(series->arena, search), series);
    return true;
}

typedef struct {
    const Treatments *treatments;
    Index entries;
} SlotFiles;

static const Treatment *treatment_in_slot(const void *context, const char *name)
{
    const SlotFiles *slot = context;
    const TaskFile *file = index_find(&slot->entries, name);
    return file                ? treatment_of_file(slot->treatments, file)
           : is_log_name(name) ? &slot->treatments->log
                               : &slot->treatments->state;
}

ResultScrubbing result_scrubbing(Saving *saving)
{
    return (ResultScrubbing){&saving->scrubber, &saving->treatments.result,
                             rules_of_task(saving->arena, &saving->task)};
}

static bool scrub_once(Saving *saving, const char *checkpoint, Error *error)
{
    Arena *arena = saving->arena;
    Task *task = &saving->task;
    Scrubber *scrubber = &saving->scrubber;
    SlotFiles slot = {&saving->treatments, slot_entries(arena, task)};
    ResultScrubbing scrubbing = result_scrubbing(saving);
    Treatment of_names = {0, saving->treatments.input.reported & ALL_NAMES, NULL};
    scrub_description(scrubber, &saving->treatments, task);
    FOR_EACH (file, task->files) {
        scrub_text(scrubber, &of_names, file->name,
                   text_format(arena, "the name of %s", file->name));
        if (!scrub_task_file(saving, file, error))
            return false;
    }
    return scrub_folder(scrubber, checkpoint, treatment_in_slot, &slot, error) &&
           scrub_folder(scrubber, path_join(arena, saving->folder, VALIDATOR_FOLDER),
                        same_treatment, &saving->treatments.app_file, error) &&
           (!saving->results.count ||
            results_scrub(path_join(arena, saving->folder, EXPECTED_FOLDER), saving->results,
                          &scrubbing, error));
}

bool scrub_work_unit(Saving *saving, Error *error)
{
    const char *checkpoint = path_join(saving->arena, saving->folder, CHECKPOINT_FOLDER);
    do {
        if (!scrub_once(saving, checkpoint, error))
            return false;
    } while (scrubber_must_repeat(&saving->scrubber));
    return !saving->task.resume || checksums_write(checkpoint, error);
}

void report_privacy(Saving *saving)
{
    Arena *arena = saving->arena;
    const Task *task = &saving->task;
    Words *warnings = &saving->captured->warnings;
    CaptureSeries *series = saving->options->series;
    bool is_all_from_server =
        !saving->bug && !task->resume && !saving->results.count && !task->extra_args.count;
    FOR_EACH (file, task->files)
        is_all_from_server &= !file->chosen_by_user;
    scrubber_report(&saving->scrubber, warnings);
    const char *unknown = warning_of_unknown_secrets(arena, saving->original, is_all_from_server);
    if (!unknown || (series && words_contain(series->shown_warnings, unknown)))
        return;
    words_add(arena, warnings, unknown);
    if (series)
        words_add(series->arena, &series->shown_warnings, text_copy(series->arena, unknown));
}
