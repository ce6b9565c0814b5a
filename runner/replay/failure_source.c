#include "replay/failure_source.h"

#include "base/access.h"
#include "base/escape.h"
#include "base/file.h"
#include "base/path.h"
#include "bundle/saved.h"
#include "replay/rerun_script.h"
#include "replay/run_conditions.h"
#include "replay/run_record.h"
#include "task/records.h"
#include "task/task_file.h"

enum { LONGEST_SCRIPT = 1 << 20 };

Words changes_to_task(Arena *arena, const ReplayOptions *options)
{
    Conditions given = {0};
    Words changes = {0};
    conditions_add_words(arena, &given, options->task_words);
    FOR_EACH (option, given.options)
        if (!matches_any("--wu=*|--data-dir=*|--resume|--own-options|--trust-validator", *option))
            words_extend(arena, &changes, option_words(arena, *option));
    return changes;
}

static void recover_conditions(Arena *arena, const char *root, const json_t *report, bool resumed,
                               Conditions *conditions)
{
    const char *script = file_head(arena, path_join(arena, root, "rerun.sh"), LONGEST_SCRIPT);
    const char *mode = json_text_at(report, "mode");
    if (!conditions_of_rerun_script(arena, script, conditions)) {
        words_add(arena, &conditions->not_recorded, "the options and the tool of the run");
        if (matches_any("plain|standalone", mode))
            words_format(arena, &conditions->options, "--%s", mode);
    }
    if (resumed)
        words_add(arena, &conditions->options, "--resume");
    words_add(arena, &conditions->not_recorded,
              "the variables that the run inherited, which its release did not note");
}

static bool read_conditions(Arena *arena, const char *root, bool resumed, BugReport *bug,
                            Error *error)
{
    const char *path = path_join(arena, root, CONDITIONS_FILE);
    Conditions *conditions = &bug->conditions;
    if (!path_exists(path))
        recover_conditions(arena, root, bug->report, resumed, conditions);
    else if (!conditions_read(arena, path, conditions, error))
        return false;
    conditions->opencl_platform =
        words_of_json(arena, json_at(bug->report, "opencl_driver.platforms"));
    conditions->opencl_platform.count = conditions->opencl_platform.count ? 1 : 0;
    return true;
}

/* A driver's fault may take the host down, and boinc-replay with it. */
static json_t *report_of_unfinished_run(void)
{
    return json_pack("{s:i s:s s:s s:s}", "format", 1, "verdict", verdict_word(VERDICT_ERROR),
                     "cause", cause_word(CAUSE_NO_EVIDENCE), "summary",
                     "The run has no report: it was still going, or boinc-replay was killed.");
}

static bool bug_report_of_run(Arena *arena, const char *root, const Task *task, BugReport **bug,
                              Error *error)
{
    FOR_EACH (name, WORDS(arena, REPORT_FILE, CONDITIONS_FILE, "rerun.sh", RESUMED_FROM_FOLDER))
        if (!check_tree_stays_inside(path_join(arena, root, *name), root, error))
            return false;
    RunRecord record;
    Task recorded = *task;
    const char *path = path_join(arena, root, REPORT_FILE);
    if (!run_record_read(arena, root, &record, &recorded, &(Slot){0}, error))
        return false;
    if (record.prepared && !path_exists(path))
        return true;
    json_t *report = path_exists(path) ? json_read(path, error) : report_of_unfinished_run();
    if (!report)
        return false;
    BugReport *found = bug_report_new(arena, report);
    if (text_equal(json_text_at(report, "verdict"), verdict_word(VERDICT_PASS)))
        return true;
    *bug = found;
    found->folder = root;
    if (!read_conditions(arena, root, recorded.resume, found, error))
        return false;
    Words *not_recorded = &found->conditions.not_recorded;
    if (record.prepared)
        words_add(arena, not_recorded, "how the app was started, which another program did");
    if (task->devices.count && (task->devices.items[0] || task->opencl_index > 0))
        words_format(arena, not_recorded,
                     "which GPU here is like the run's GPU %ld; --device chooses one",
                     task->devices.items[0]);
    return true;
}

/* The slot has the times of the run's last checkpoint, and task.xml those of its first. */
static bool use_first_checkpoint(Arena *arena, const char *root, Task *task, Error *error)
{
    const XmlNode *saved = xml_read(arena, path_join(arena, root, TASK_FILE), error);
    task_use_saved_checkpoint(arena, task, path_join(arena, root, RESUMED_FROM_FOLDER));
    return saved && fields_read(arena, xml_child(saved, "active_task"), checkpoint_fields,
                                &task->checkpoint, error);
}

static bool keep_resuming(Arena *arena, const char *folder, BugReport *bug, Task *task,
                          CaptureOptions *how, Error *error)
{
    bool is_run = text_equal(bug->folder, folder);
    if (is_run && how->checkpoint)
        words_add(arena, &task->warnings,
                  "--checkpoint saves the slot as the run left it; without that option, the "
                  "report holds the checkpoint that the run began with");
    if (is_run &&
        (how->checkpoint || !is_directory(path_join(arena, folder, RESUMED_FROM_FOLDER)))) {
        conditions_drop_option(arena, &bug->conditions, "--resume");
        words_add(arena, &bug->conditions.not_recorded, "the checkpoint that the run began with");
        return true;
    }
    how->checkpoint = true;
    return !is_run || use_first_checkpoint(arena, folder, task, error);
}

bool find_failure(Arena *arena, const TaskRequest *request, const ReplayOptions *options,
                  Selection *selection, CaptureOptions *how, Error *error)
{
    const char *folder = folder_of_work_unit(arena, request->wu, selection->unpacked);
    BugReport *bug = NULL;
    if (!folder)
        return true;
    how->source_folder = folder = path_real(arena, folder);
    bool is_run = is_directory(text_format(arena, "%s/data/%s", folder,
                                           selection->task.layout->programs_folder)) &&
                  path_exists(path_join(arena, folder, RUN_FILE));
    /* The run has the client's state of the task, which says nothing about the run's results. */
    if (is_run)
        selection->task.state = STATE_RUNNABLE;
    if (!(is_run ? bug_report_of_run(arena, folder, &selection->task, &bug, error)
                 : bug_report_read(arena, folder, &bug, error)))
        return false;
    if (!bug)
        return true;
    how->bug_report = bug;
    Words changes = changes_to_task(arena, options);
    if (changes.count)
        words_format(arena, &bug->conditions.not_recorded,
                     "the task as it failed, since it was saved with %s",
                     shell_command(arena, changes));
    return !words_contain(bug->conditions.options, "--resume") ||
           keep_resuming(arena, folder, bug, &selection->task, how, error);
}
