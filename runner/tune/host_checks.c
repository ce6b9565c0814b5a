#include "tune/host_checks.h"

#include "base/process_tree.h"
#include "batch/live_client.h"
#include "inspect/memory.h"
#include "report/page.h"

#include <math.h>

/* A task may take more later on, and the desktop needs some too. */
static const double usable_share = 0.9;

typedef struct {
    double resident_bytes, card_share;
} Needs;

static void raise_needs(Needs *needs, const Measurement *trial)
{
    needs->resident_bytes = fmax(needs->resident_bytes, trial->resident_bytes);
    needs->card_share = fmax(needs->card_share, trial->card_share);
}

/* A variant that has not run yet is taken to need what the task does as it stands. */
static Needs needs_of(const Table *table, const Measurement *survey, const Setting *setting)
{
    Needs needs = {NAN, NAN};
    FOR_EACH (row, table->rows)
        FOR_EACH (trial, (*row)->trials)
            if (same_variant(&(*row)->setting, setting))
                raise_needs(&needs, trial);
    if (isnan(needs.resident_bytes) || same_variant(&table->rows.items[0]->setting, setting))
        raise_needs(&needs, survey);
    return needs;
}

const char *obstacle_to_setting(Arena *arena, const Table *table, const Measurement *survey,
                                const Setting *setting)
{
    if (*setting->arguments && !fits_app_config(setting->cmdline))
        return "Its command line is longer than app_config.xml can hold.";
    Needs needs = needs_of(table, survey, setting);
    double tasks = (double)setting->tasks, free_bytes = available_memory();
    if (setting->tasks == 1)
        return NULL;
    if (tasks * needs.resident_bytes > usable_share * free_bytes)
        return text_format(arena, "It would need %s of memory, and the host has %s free.",
                           bytes_text(arena, tasks * needs.resident_bytes),
                           bytes_text(arena, free_bytes));
    if (survey->free_card_share == 0)
        return "The card is set to admit only one process at a time.";
    if (tasks * needs.card_share > usable_share * survey->free_card_share)
        return text_format(arena,
                           "It would need %.0f %% of the card's memory, and %.0f %% is free.",
                           100 * tasks * needs.card_share, 100 * survey->free_card_share);
    return NULL;
}

/* The kernel keeps 15 bytes of a name, which the daemon and its server have in common. */
static bool mps_is_running(void)
{
    SCOPED_ARENA(scratch);
    ProcessStatus status;
    FOR_EACH (pid, all_processes(&scratch))
        if (process_status(*pid, 0, &status) && text_equal(status.name, "nvidia-cuda-mps"))
            return true;
    return false;
}

static void warn_once(Arena *arena, const Experiment *experiment, TuneFindings *findings,
                      const char *text)
{
    if (words_contain(findings->warnings, text))
        return;
    words_add(arena, &findings->warnings, text);
    experiment_note(experiment, "warning: %s", text);
}

void warn_of_other_users(Arena *arena, const TuneRequest *request, const Experiment *experiment,
                         TuneFindings *findings)
{
    const Task *task = findings->task;
    const char *directory = *task->data_directory ? task->data_directory : request->task->data_dir;
    if (task_uses_gpu(task) ? live_client_shares_gpu(task, directory)
                            : live_client_has_tasks(directory))
        warn_once(arena, experiment, findings,
                  task_uses_gpu(task)
                      ? "a live BOINC client has a task on the same GPU, which spoils the figures; "
                        "`boinccmd --set_gpu_mode never 3600` frees it for an hour"
                      : "a live BOINC client has tasks, which spoil the figures unless they are "
                        "suspended; `boinccmd --set_run_mode never 3600` does that for an hour");
    findings->has_mps |= task_uses_gpu(task) && mps_is_running();
    if (findings->has_mps)
        warn_once(arena, experiment, findings,
                  "an MPS daemon is running. It serves one user at a time, so these figures hold "
                  "under the client only if its tasks and ours both use MPS, or both do not");
}
