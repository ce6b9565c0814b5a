#include "watch/progress.h"

#include "base/clock.h"
#include "base/path.h"
#include "inspect/process.h"
#include "inspect/reason.h"
#include "slot/disk_use.h"
#include "task/slot_files.h"
#include "watch/payload_facts.h"
#include "watch/payload_watch.h"
#include "watch/sporadic_watch.h"

#include <math.h>

/* The API writes the finish file 2 s after it logs the call of boinc_finish. If no file follows
 * within this time, the line came from a child process. */
static const double finish_line_seconds = 5;

static const FileChange anything_new = FILE_NEW_WORK | FILE_NEW_NUMBERS | FILE_NEW_CONTENT;

typedef struct {
    FileChange outputs, logs, state;
} SlotChange;

static FileChange note_file(FileProgress *files, const char *path, bool is_output)
{
    (void)is_output;
    file_progress_note(files, path);
    return FILE_UNCHANGED;
}

static SlotChange visit_slot(Progress *progress,
                             FileChange (*look)(FileProgress *, const char *path, bool is_output))
{
    SCOPED_ARENA(scratch);
    const Slot *slot = progress->tracker->slot;
    SlotChange change = {0};
    FOR_EACH (file, slot->task->files)
        if (file->role == ROLE_OUTPUT)
            change.outputs |= look(&progress->files, slot_output_path(&scratch, slot, file), true);
    if (progress->observation->stdout_path &&
        !progress->observation->protocol->logs_show_no_progress)
        change.logs = look(&progress->files, progress->observation->stdout_path, false);
    /* A container's wrapper logs its own polling, so the payload's log counts in the place of that.
     */
    const PayloadFacts *payload = progress->observation->payload;
    if (payload)
        change.logs |= look(&progress->files, payload->log, false);
    /* The API's timer thread keeps its own files fresh even while the worker is stuck, so they are
     * left out. */
    FOR_EACH (name, tree_names(&scratch, slot->directory))
        if (!matches_any(progress->observation->protocol->own_files, *name) &&
            !(payload && text_equal(*name, STDERR_FILE)) &&
            !is_file_of_tool(progress->tracker->tool, slot_path(&scratch, slot, *name)))
            *(text_equal(*name, STDERR_FILE) ? &change.logs : &change.state) |=
                look(&progress->files, slot_path(&scratch, slot, *name), false);
    return change;
}

static bool tool_has_written(Progress *progress)
{
    SCOPED_ARENA(scratch);
    const ToolPlan *tool = progress->tracker->tool;
    FileChange change = FILE_UNCHANGED;
    FOR_EACH (name, tree_names(&scratch, tool->directory)) {
        const char *path = path_join(&scratch, tool->directory, *name);
        if (!is_working_file(tool, path))
            change |= file_progress_look(&progress->files, path, !text_equal(path, tool->log));
    }
    FOR_EACH (report, tool->reports) {
        FOR_EACH (path, fresh_report_files(&scratch, report))
            change |= file_progress_look(&progress->files, *path, true);
    }
    /* A tool that counts its attempts to reach a helper gets nowhere. */
    if (change == FILE_NEW_NUMBERS &&
        ends_in_waiting((Reason){.text = file_last_line(&scratch, tool->log)}))
        return false;
    return change & anything_new;
}

static bool is_anything_traced(const Progress *progress)
{
    SCOPED_ARENA(scratch);
    FOR_EACH (pid, process_descendants(&scratch, progress->tracker->run.ancestor))
        if (process_number(*pid, 0, "status", "TracerPid"))
            return true;
    return false;
}

/* A tracer or a sampler keeps writing while an app is stuck. A tool's files therefore count as
 * progress only once the work is done. While the app is still there, they count only if the app
 * itself is writing, to hand its data to the tool. */
static bool tool_is_flushing(Progress *progress)
{
    const ToolPlan *tool = progress->tracker->tool;
    if (!tool || progress->phase < PHASE_EXIT || !tool_has_written(progress) ||
        is_anything_traced(progress))
        return false;
    if (!progress->tracker->running)
        return true;
    long before = progress->app_bytes_written;
    progress->app_bytes_written = process_number(progress->tracker->app.pid, 0, "io", "wchar");
    return progress->app_bytes_written != before && !(tool->known && tool->known->writes_on_timer);
}

static SlotChange look_at_files(Progress *progress)
{
    Observation *observation = progress->observation;
    double began_at = monotonic_seconds();
    SlotChange change = visit_slot(progress, file_progress_look);
    observation->use.peak_disk_bytes =
        fmax(observation->use.peak_disk_bytes, disk_bytes_of(progress->tracker->slot));
    if (progress->files.saw_finish_line)
        progress->finishing_until = observation->time.active + finish_line_seconds;
    progress->files.saw_finish_line = false;
    if (tool_is_flushing(progress))
        progress->tool_wrote_at = progress->last_progress_at = observation->time.active;
    progress->next_file_look =
        observation->time.active + 1000 * (monotonic_seconds() - began_at) - 1;
    return change;
}

void progress_begin(Progress *progress)
{
    WorkDone *work = &progress->observation->work;
    /* Each start of a core has a new log. */
    if (file_stamp(progress->tracker->slot->log_path).size < work->log_left_behind)
        work->log_left_behind = 0;
    visit_slot(progress, note_file);
    progress->began_at = progress->last_progress_at = progress->observation->time.active;
    progress->app_started_at = progress->initialised_at = INFINITY;
}

/* A tool's next pass rightly repeats the fractions, files and lines of the last one, so those are
 * forgotten. */
static void begin_pass(Progress *progress)
{
    if (progress->passes) {
        file_progress_release(&progress->files);
        visit_slot(progress, note_file);
        progress->status->fraction = (FractionTrend){0};
    }
    progress->passes = progress->start->launches.count;
}

static Phase current_phase(const Progress *progress)
{
    const Observation *observation = progress->observation;
    const Protocol *protocol = observation->protocol;
    if (!progress->tracker->running)
        return progress->start->launches.count ? PHASE_TOOL : PHASE_LAUNCH;
    if (observation->time.active < progress->finishing_until ||
        protocol_has_finished(protocol, progress->tracker->slot))
        return PHASE_EXIT;
    bool has_worked = progress->phase == PHASE_RUNNING || observation->work.advances;
    return protocol->is_initialised(progress->tracker->slot, progress->start->attached, has_worked)
               ? PHASE_RUNNING
               : PHASE_STARTUP;
}

static void note_progress(Progress *progress)
{
    Observation *observation = progress->observation;
    if (progress->phase == PHASE_RUNNING)
        observation->work.longest_quiet =
            fmax(observation->work.longest_quiet, progress_quiet_for(progress));
    progress->last_progress_at = observation->time.active;
}

static void enter_phase(Progress *progress, Phase phase)
{
    double now = progress->observation->time.active;
    note_progress(progress);
    if (phase == PHASE_TOOL)
        progress->finishing_until = 0;
    if (phase > PHASE_LAUNCH)
        progress->app_started_at = fmin(progress->app_started_at, now);
    if ((phase == PHASE_RUNNING || phase == PHASE_EXIT) && !isfinite(progress->initialised_at)) {
        progress->initialised_at = now;
        progress->start->startup_seconds = now - progress->began_at;
    }
    progress->phase = phase;
}

static void take_measurements(const Progress *progress, pid_t app, Phase phase)
{
    Observation *observation = progress->observation;
    history_add(&observation->use.history, app,
                (HistorySample){.time = observation->time.wall,
                                .fraction_done = progress->status->reports_fraction
                                                     ? observation->work.fraction_done
                                                     : NAN,
                                .gpu_utilisation = gpu_monitor_app_load(&progress->gpu->monitor)});
    ProcessStatus status;
    if (phase == PHASE_EXIT && process_status(app, 0, &status)) {
        observation->use.resident_bytes = status.resident_bytes;
        observation->use.gpu_has_room = gpu_monitor_has_room(&progress->gpu->monitor);
    }
}

static void note_advance(Progress *progress)
{
    double now = progress->observation->time.active;
    progress->advance_gaps[progress->advances++ % COUNT_OF(progress->advance_gaps)] =
        now - fmax(progress->advanced_at, fmin(progress->initialised_at, now));
    progress->advanced_at = now;
}

/* While the fraction done can show progress, new numbers in a log do not count as progress. It
 * cannot if it stays at 0, as a wrapper's may, or if it has reached 1 early. */
static bool fraction_can_tell(const StatusReader *status)
{
    return status->fraction.highest > 0 && !status->is_past_end;
}

/* A loop that is stuck may go on saying that it has checkpointed, so a checkpoint counts only if
 * the app's files hold something new. */
static bool checkpoint_is_new(Progress *progress, StatusChange status, SlotChange files)
{
    if (files.state | files.outputs)
        progress->state_change = files.state | files.outputs;
    if (!status.checkpointed)
        return false;
    FileChange change = progress->state_change;
    progress->state_change &= ~anything_new;
    progress->checkpoint_has_files = change & anything_new;
    return change & anything_new || (!change && !fraction_can_tell(progress->status));
}

static bool is_circling(Progress *progress, SlotChange files)
{
    FractionTrend *fraction = &progress->status->fraction;
    Circles *circles = &progress->observation->work.circles;
    if ((files.outputs | files.logs | files.state) & FILE_NEW_WORK)
        fraction_forget_falls(fraction);
    fraction->log_has_counted |= (files.logs & FILE_NEW_NUMBERS) != 0;
    circles->falls = fraction->falls;
    circles->fraction_circles = fraction_is_circling(fraction);
    if (files.outputs)
        circles->output_regrows = files.outputs == FILE_REGROWN;
    return circles->fraction_circles && progress->phase == PHASE_RUNNING;
}

static bool has_progressed(Progress *progress, StatusChange status, SlotChange files)
{
    Observation *observation = progress->observation;
    FileChange counts =
        fraction_can_tell(progress->status) ? FILE_NEW_WORK | FILE_NEW_CONTENT : anything_new;
    bool outputs = files.outputs & counts, others = (files.logs | files.state) & counts;
    bool checkpoint = checkpoint_is_new(progress, status, files);
    bool has_saved = checkpoint && progress->checkpoint_has_files && !status.is_starting_point;
    observation->work.wrote_state |= (files.state | files.outputs) != 0;
    if (is_circling(progress, files))
        return false;
    /* Any app writes a banner or a cache as it starts, so the first change is no advance. Later
     * changes are, but only for an app that has no messages to report its progress with. */
    bool wrote_again = others && progress->file_changes++;
    bool goes_on = wrote_again && !protocol_has_messages(observation->protocol);
    if (wrote_again && (files.state | files.logs) & FILE_NEW_WORK)
        progress->wrote_new_at = observation->time.active;
    else if (wrote_again)
        progress->counted_at = observation->time.active;
    observation->work.advances += outputs || goes_on;
    bool is_higher = status.fraction == FRACTION_ADVANCED && !status.is_starting_point;
    progress->fraction_has_advanced |= is_higher;
    if (!progress->status->fraction.dips && (is_higher || outputs || goes_on || has_saved))
        note_advance(progress);
    return status.fraction != FRACTION_NO_HIGHER || checkpoint || outputs || others;
}

/* A fraction reaches us a second late. So only the next rise shows that the app has got on since it
 * wrote a line. */
static void follow_log(Progress *progress, StatusChange status)
{
    if (status.fraction == FRACTION_ADVANCED && progress->status->fraction.last < 1) {
        progress->observation->work.log_left_behind = progress->log_bytes_before_rise;
        progress->log_bytes_before_rise = progress->log_bytes;
    }
    progress->log_bytes = file_stamp(progress->tracker->slot->log_path).size;
}

void progress_update(Progress *progress, bool thorough)
{
    Observation *observation = progress->observation;
    if (progress->passes != progress->start->launches.count)
        begin_pass(progress);
    payload_look(progress);
    StatusChange status = status_poll(progress->status, progress->tracker->app.pid, observation);
    follow_log(progress, status);
    if (status.checkpointed)
        storer_note_checkpoint(&progress->gpu->storer);
    SlotChange files = {0};
    if (thorough || status.checkpointed || observation->time.active >= progress->next_file_look)
        files = look_at_files(progress);
    pid_t app = working_process(progress);
    bool moved = has_progressed(progress, status, files);
    Phase phase = payload_phase(progress, current_phase(progress));
    bool kernels_ended = gpu_watch_look(progress->gpu, app, phase == PHASE_EXIT);
    if (kernels_ended)
        progress->kernels_ended_at = observation->time.active;
    moved |= kernels_ended && !observation->work.circles.fraction_circles;
    moved |= sporadic_look(progress);
    if (app)
        take_measurements(progress, app, phase);
    if (phase != progress->phase)
        enter_phase(progress, phase);
    else if (moved)
        note_progress(progress);
}

double seconds_until_quit_is_allowed(const Progress *progress)
{
    const Observation *observation = progress->observation;
    return observation->protocol->earliest_quit > 0
               ? progress->app_started_at + observation->protocol->earliest_quit -
                     observation->time.active
               : -INFINITY;
}

double progress_quiet_for(const Progress *progress)
{
    bool starting = progress->phase <= PHASE_STARTUP && progress->start->launches.count <= 1;
    return progress->observation->time.active -
           (starting ? progress->began_at : progress->last_progress_at);
}
