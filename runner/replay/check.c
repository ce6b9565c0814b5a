#include "replay/check.h"

#include "base/access.h"
#include "base/destination.h"
#include "base/json.h"
#include "base/path.h"
#include "replay/run_directory.h"
#include "replay/run_record.h"
#include "task/profile.h"
#include "task/slot_files.h"
#include "task/task_file.h"

/* The directory may have come from someone else. These files get quoted in the report, so a link
 * among them could disclose a local file. */
static bool check_links(Arena *arena, const RunDirectory *run, const Slot *slot, Error *error)
{
    FOR_EACH (file, slot->task->files)
        if (file->role == ROLE_OUTPUT &&
            !check_stays_inside(slot_output_path(arena, slot, file), run->root, error))
            return false;
    FOR_EACH (name, WORDS(arena, slot->task->layout->log_file, FINISH_FILE, TEMPORARY_EXIT_FILE))
        if (!check_stays_inside(slot_path(arena, slot, *name), run->root, error))
            return false;
    return check_stays_inside(path_join(arena, run->root, REPORT_FILE), run->root, error) &&
           check_tree_stays_inside(run->expected, run->root, error) &&
           check_tree_stays_inside(run->results, run->root, error);
}

static bool load(Arena *arena, const RunDirectory *run, Task *task, Slot *slot, RunRecord *record,
                 Error *error)
{
    const char *task_file = path_join(arena, run->root, TASK_FILE);
    if (!is_file(task_file) || !is_directory(run->data))
        return FAIL(error, CAUSE_BAD_INPUT,
                    "%s is not a run directory; `boinc-replay prepare` makes one", run->root);
    Profiles profiles = {0};
    if (!profiles_load(arena, &profiles, error) || !task_file_read(arena, task_file, task, error) ||
        !task_validate(task, error))
        return false;
    task->profile = profile_of_task(&profiles, task);
    *slot = slot_at(arena, task, run->data);
    return run_record_read(arena, run->root, record, task, slot, error) &&
           check_links(arena, run, slot, error) &&
           (!record->prepared || destination_folder(arena, "the run directory", run->root,
                                                    &(const char *){NULL}, error));
}

Report check_run(Arena *arena, const char *path, bool trust_validator)
{
    RunDirectory run = run_directory_at(arena, path);
    Task *task = arena_alloc(arena, sizeof *task);
    Slot slot;
    RunRecord record;
    Error error;
    if (!load(arena, &run, task, &slot, &record, &error))
        return report_of_error(arena, NULL, &error);
    task->trust_validator = trust_validator;

    Observation *observation = arena_alloc(arena, sizeof *observation);
    observation->protocol = record.protocol;
    LIST_ADD(arena, &observation->starts)->ending = ENDED_UNWATCHED;
    Report report = {.task = task,
                     .observation = observation,
                     .run_directory = run.root,
                     .verdict = judge(arena, &slot, NULL, observation)};
    if (record.prepared) {
        run_directory_conclude(arena, &run, &slot, &report);
    } else {
        AUTO_JSON json_t *earlier = json_read(path_join(arena, run.root, REPORT_FILE), &error);
        report.verdict = verdict_with_earlier_report(arena, report.verdict, earlier);
    }
    return report;
}
