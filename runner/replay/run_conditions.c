#include "replay/run_conditions.h"

#include "base/path.h"
#include "bundle/checkpoint.h"
#include "bundle/host.h"
#include "bundle/variables.h"
#include "driver/findings.h"
#include "privacy/scrub.h"
#include "report/driver_report.h"
#include "slot/checkpoint_copy.h"
#include "task/secrets.h"

#include <string.h>

/* A relative path would mean nothing to a replay that starts in another folder. */
static const char *driver_option(Arena *arena, const OpenclChoice *choice)
{
    const Driver *first = choice->drivers.items;
    const char *path = path_absolute(arena, choice->given),
               *file = first->icd ? first->icd : first->library;
    bool is_path = strchr(choice->given, '/') || starts_with(file, path);
    return text_format(arena, DRIVER_OPTION "=%s", is_path ? path : choice->given);
}

Conditions conditions_of_options(Arena *arena, const ReplayOptions *options, bool resumes)
{
    Conditions conditions = {.tool = options->tool, .host = this_host(arena)};
    conditions_add_words(arena, &conditions, options->run_words);
    conditions_drop_option(arena, &conditions, DRIVER_OPTION);
    if (options->opencl)
        words_add(arena, &conditions.options, driver_option(arena, options->opencl));
    if (resumes)
        words_add(arena, &conditions.options, "--resume");
    if (!options->service.unit)
        conditions.inherited =
            variables_not_in(arena, inherited_variables(arena), conditions.variables);
    Words all = words_copy(arena, conditions.variables);
    words_extend(arena, &all, conditions.inherited);
    FOR_EACH (variable, all)
        words_extend(arena, &conditions.absent_paths, absent_paths_in(arena, *variable));
    return conditions;
}

static void use_checkpoint(Arena *arena, Task *task, const char *state, const char *outputs)
{
    task->checkpoint.directory = state;
    FOR_EACH (file, task->files)
        if (file->role == ROLE_OUTPUT)
            file->source = path_join(arena, outputs, file->name);
}

void task_use_saved_checkpoint(Arena *arena, Task *task, const char *folder)
{
    use_checkpoint(arena, task, path_join(arena, folder, CHECKPOINT_FOLDER),
                   path_join(arena, folder, "files"));
}

/* The copy is made from the new slot, whose files have had their secrets taken out. */
bool keep_checkpoint(const char *folder, const Slot *slot, Error *error)
{
    SCOPED_ARENA(scratch);
    Task staged = task_copy(&scratch, slot->task);
    use_checkpoint(&scratch, &staged, slot->directory, slot->project_directory);
    return checkpoint_copy(&scratch, &staged, path_join(&scratch, folder, CHECKPOINT_FOLDER),
                           path_join(&scratch, folder, "files"), &(Words){0}, error);
}

bool run_conditions_keep(const char *root, const ReplayOptions *options, const Slot *slot,
                         Error *error)
{
    SCOPED_ARENA(scratch);
    Conditions conditions = conditions_of_options(&scratch, options, slot->task->resume);
    /* The user's own options have had their secrets taken out already. */
    Privacy privacy = task_privacy(&scratch, slot->task);
    FOR_EACH (variable, conditions.inherited)
        *variable = without_private_text(&scratch, &privacy, ALL_SECRETS, *variable);
    return conditions_write(path_join(&scratch, root, CONDITIONS_FILE), &conditions, error) &&
           (!slot->task->resume ||
            keep_checkpoint(path_join(&scratch, root, RESUMED_FROM_FOLDER), slot, error));
}

/* A driver that has just been found to hang would keep the user waiting a second time. */
void add_drivers_of_run(Arena *arena, const ReplayOptions *options, const Report *report,
                        HostFacts *host)
{
    const DriverFindings *found = report->observation ? report->observation->later.drivers : NULL;
    Inventory asked = {.drivers = found ? found->drivers : (Drivers){0}};
    bool has_problem = false;
    FOR_EACH (driver, asked.drivers)
        has_problem |= driver->problem != NULL;
    if (has_problem)
        host->facts[HOST_DRIVERS] = inventory_lines(arena, &asked);
    else
        host_add_drivers(arena, options->variables, options->opencl, host);
}

static bool may_concern_gpu(const ReplayOptions *options, const Report *report)
{
    return task_uses_gpu(report->task) || options->opencl || report->verdict->gpu.api ||
           report->verdict->gpu.used == YES;
}

void run_conditions_add_drivers(const ReplayOptions *options, const Report *report)
{
    SCOPED_ARENA(scratch);
    VerdictKind kind = cause_verdict(report->verdict->cause);
    if ((kind != VERDICT_FAIL && kind != VERDICT_HANG) || !report->run_directory ||
        !may_concern_gpu(options, report))
        return;
    const char *path = path_join(&scratch, report->run_directory, CONDITIONS_FILE);
    Conditions conditions;
    if (!conditions_read(&scratch, path, &conditions, IGNORED_ERROR))
        return;
    add_drivers_of_run(&scratch, options, report, &conditions.host);
    conditions_write(path, &conditions, IGNORED_ERROR);
}
