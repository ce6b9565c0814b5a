#include "watch/progress.h"

#include "base/clock.h"
#include "base/path.h"
#include "task/slot_files.h"

#include <math.h>

/* The API writes the finish file 2 s after this line, so a line that stays alone was a child's. */
static const double finish_line_seconds = 5;

static bool outputs_have_changed(Arena *scratch, Progress *progress)
{
    const Slot *slot = progress->slot;
    bool changed = false;
    FOR_EACH (file, slot->task->files)
        if (file->role == ROLE_OUTPUT)
            changed |=
                file_progress_look(&progress->files, slot_output_path(scratch, slot, file), true);
    return changed;
}

static bool other_files_have_changed(Arena *scratch, Progress *progress)
{
    const Slot *slot = progress->slot;
    bool changed =
        progress->stdout_path && file_progress_look(&progress->files, progress->stdout_path, false);
    /* The API's timer thread keeps its own files fresh whatever the worker does. */
    Words names = tree_names(scratch, slot->directory);
    FOR_EACH (name, names)
        if (!starts_with(*name, "boinc_") && !is_client_file(*name))
            changed |= file_progress_look(&progress->files, slot_path(scratch, slot, *name), false);
    return changed;
}

static bool tool_has_written(Arena *scratch, Progress *progress)
{
    const ToolPlan *tool = progress->tool;
    bool written = false;
    Words names = tree_names(scratch, tool->directory);
    FOR_EACH (name, names) {
        const char *path = path_join(scratch, tool->directory, *name);
        written |= file_progress_look(&progress->files, path, !text_equal(path, tool->log));
    }
    FOR_EACH (report, tool->reports) {
        Words paths = fresh_report_files(scratch, report);
        FOR_EACH (path, paths)
            written |= file_progress_look(&progress->files, *path, true);
    }
    return written;
}

static bool look_at_files(Progress *progress)
{
    SCOPED_ARENA(scratch);
    Observation *observation = progress->observation;
    double start = monotonic_seconds();
    progress->files.ignore_numbers = progress->client->reports_fraction;
    bool outputs = outputs_have_changed(&scratch, progress);
    bool others = other_files_have_changed(&scratch, progress);
    /* Any app writes a banner or a cache as it starts. Only where it has no other voice do files
     * that go on changing show work. */
    bool goes_on = others && progress->file_changes++ && observation->mode != MODE_CLIENT;
    observation->advances += outputs || goes_on;
    if (progress->files.saw_finish_line)
        progress->finishing_until = observation->counted + finish_line_seconds;
    progress->files.saw_finish_line = false;
    /* A tracer writes all the while an app spins, so the tool counts only once the work is done. */
    bool flushing =
        progress->tool && progress->phase >= PHASE_EXIT && tool_has_written(&scratch, progress);
    progress->next_file_look = observation->counted + 1000 * (monotonic_seconds() - start) - 1;
    return outputs || others || flushing;
}

void progress_begin(Progress *progress)
{
    SCOPED_ARENA(scratch);
    outputs_have_changed(&scratch, progress);
    other_files_have_changed(&scratch, progress);
    progress->files.saw_finish_line = false;
    progress->began_at = progress->last_progress_at = progress->observation->counted;
    progress->app_started_at = progress->initialised_at = INFINITY;
}

static bool slot_has(const Progress *progress, const char *name)
{
    SCOPED_ARENA(scratch);
    return path_exists(slot_path(&scratch, progress->slot, name));
}

static Phase current_phase(const Progress *progress)
{
    const Observation *observation = progress->observation;
    if (!progress->tracker->running)
        return observation->launches ? PHASE_TOOL : PHASE_LAUNCH;
    if (observation->mode == MODE_PLAIN)
        return PHASE_RUNNING;
    if (observation->counted < progress->finishing_until || slot_has(progress, FINISH_FILE))
        return PHASE_EXIT;
    bool initialised = observation->mode == MODE_CLIENT
                           ? observation->attached
                           : progress->phase == PHASE_RUNNING || slot_has(progress, LOCK_FILE) ||
                                 observation->advances;
    return initialised ? PHASE_RUNNING : PHASE_STARTUP;
}

static void note_progress(Progress *progress)
{
    Observation *observation = progress->observation;
    if (progress->phase == PHASE_RUNNING)
        observation->longest_quiet = fmax(observation->longest_quiet, progress_quiet_for(progress));
    progress->last_progress_at = observation->counted;
}

static void enter_phase(Progress *progress, Phase phase)
{
    Observation *observation = progress->observation;
    double now = observation->counted;
    note_progress(progress);
    if (phase == PHASE_TOOL)
        progress->finishing_until = 0;
    if (phase > PHASE_LAUNCH)
        progress->app_started_at = fmin(progress->app_started_at, now);
    if ((phase == PHASE_RUNNING || phase == PHASE_EXIT) && !isfinite(progress->initialised_at)) {
        progress->initialised_at = now;
        observation->startup_seconds = now - progress->began_at;
    }
    progress->phase = phase;
}

static void take_measurements(const Progress *progress, pid_t app, Phase phase)
{
    Observation *observation = progress->observation;
    history_add(&observation->history, app,
                (Moment){.time = observation->wall,
                         .fraction_done =
                             progress->client->reports_fraction ? observation->fraction_done : NAN,
                         .gpu_utilisation = gpu_monitor_app_load(&progress->gpu->monitor)});
    ProcessStatus status;
    if (phase == PHASE_EXIT && process_status(app, 0, &status)) {
        observation->resident_bytes = status.resident_bytes;
        observation->gpu_has_room = gpu_monitor_has_room(&progress->gpu->monitor);
    }
}

void progress_update(Progress *progress, bool thorough)
{
    Observation *observation = progress->observation;
    bool moved = client_side_exchange(progress->client, progress->tracker->app.pid, observation);
    if (thorough || observation->counted >= progress->next_file_look)
        moved |= look_at_files(progress);
    Phase phase = current_phase(progress);
    pid_t app = progress->tracker->running ? progress->tracker->app.pid : 0;
    moved |= gpu_watch_look(progress->gpu, app, phase == PHASE_EXIT);
    if (app)
        take_measurements(progress, app, phase);
    if (phase != progress->phase)
        enter_phase(progress, phase);
    else if (moved)
        note_progress(progress);
}

double progress_quiet_for(const Progress *progress)
{
    bool starting = progress->phase <= PHASE_STARTUP && progress->observation->launches <= 1;
    return progress->observation->counted -
           (starting ? progress->began_at : progress->last_progress_at);
}
