#include "gpu/gpu.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "recording/recording.h"
#include "task/slot_files.h"

#include <math.h>
#include <string.h>
#include <time.h>

static const char *memory_path(Arena *arena, const GpuRequest *request, const char *name)
{
    return request->memory_folder ? path_join(arena, request->memory_folder, name) : NULL;
}

bool gpu_watch_open(Arena *arena, const GpuRequest *request, Words *variables, GpuWatch *watch,
                    Error *error)
{
    *watch = (GpuWatch){
        .arena = arena,
        .request = *request,
        .app = {words_copy(arena, *variables),
                .base_environment = request->options.base_environment},
        .monitor = gpu_monitor_begin(arena, request->under_tool || request->options.record)};
    watch->monitor.own_directory = request->slot->data_directory;
    /* A container has device files of its own, so no opening of the host's would show. */
    if (request->in_container)
        close_descriptor(&watch->monitor.open_events);
    return probes_open(arena, &request->options, request->slot,
                       memory_path(arena, request, "ledger"), variables, &watch->probes, error) &&
           (!request->options.record ||
            storer_start(arena, path_join(arena, request->run_directory, RECORDING_FOLDER),
                         request->options.window, memory_path(arena, request, "ring"), variables,
                         &watch->storer, error)) &&
           (!request->options.timeline ||
            timeline_open(arena, path_join(arena, request->run_directory, TIMELINE_FILE),
                          &watch->timeline, error));
}

bool gpu_watch_look(GpuWatch *watch, pid_t app, bool finished)
{
    if (app && (monotonic_seconds() >= watch->next_look || (finished && !watch->saw_finish))) {
        watch->saw_finish = finished;
        gpu_monitor_look(&watch->monitor, app, finished);
        watch->next_look =
            monotonic_seconds() + (watch->monitor.seen.device_files.count ? 0.9 : 0.09);
    }
    storer_look(&watch->storer);
    ProbeMemory *shared = watch->probes.shared;
    if (!shared)
        return false;
    timeline_drain(&watch->timeline, shared, false);
    uint64_t before = watch->completions;
    watch->completions = shared->completions;
    SCOPED_ARENA(scratch);
    return watch->completions != before && !flood_size(failed_calls_read(&scratch, shared));
}

/* Until the app opens a device, the pauses start short and grow with the run's age, so that
 * sampling begins soon after the opening. */
double gpu_watch_poll_interval(const GpuWatch *watch, double age)
{
    if (watch->timeline.writer.file)
        return 0.1;
    bool awaits_device = watch->monitor.host_files.count && !watch->monitor.seen.device_files.count;
    return awaits_device ? 0.1 + age / 4 : INFINITY;
}

GpuState gpu_watch_state(Arena *arena, GpuWatch *watch, pid_t stuck_thread, bool last)
{
    ProbeMemory *shared = watch->probes.shared;
    if (shared && last)
        trace_flush(shared);
    bool is_traced = shared && probes_trace(&watch->request.options);
    GpuState state =
        is_traced ? trace_in_flight(arena, shared, stuck_thread, watch->container) : (GpuState){0};
    gpu_monitor_look(&watch->monitor, 0, false);
    state.utilisation = gpu_monitor_load(&watch->monitor);
    return state;
}

static double modified_at(const char *path)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    FileStamp stamp = file_stamp(path);
    double age = (double)(now.tv_sec * 1000000000LL + now.tv_nsec - stamp.modified_ns) / 1e9;
    return stamp.inode ? monotonic_seconds() - age : NAN;
}

/* The BOINC API logs the call of boinc_finish, sleeps for 2 s, and then writes the finish file. So
 * the times at which the two files last changed give the length of the sleep. */
static void read_finish_times(const Slot *slot, BudgetTimes *times)
{
    SCOPED_ARENA(scratch);
    const char *log = slot_path(&scratch, slot, STDERR_FILE);
    times->finish_returned = modified_at(slot_path(&scratch, slot, FINISH_FILE));
    times->finish_called = strstr(file_last_line(&scratch, log), "called boinc_finish")
                               ? modified_at(log)
                               : times->finish_returned - 2;
}

GpuFacts gpu_watch_conclude(GpuWatch *watch, BudgetTimes times)
{
    Arena *arena = watch->arena;
    ProbeMemory *shared = watch->probes.shared;
    gpu_monitor_end(&watch->monitor);
    GpuFacts facts = {.outside = watch->monitor.seen,
                      .options = watch->request.options,
                      .probe_obstacle = watch->probe_obstacle,
                      .run_directory = watch->request.run_directory,
                      .timeline = watch->timeline.path,
                      .warnings = watch->probes.warnings};
    facts.wrong_card = wrong_card(arena, watch->request.slot->task, &facts.outside, &watch->app);
    read_finish_times(watch->request.slot, &times);
    facts.finish_sleep = times.finish_returned - times.finish_called;
    if (facts.finish_sleep < 0 || facts.finish_sleep > times.wall)
        facts.finish_sleep = NAN;
    if (facts.options.record) {
        RecordOutcome outcome = storer_finish(arena, &watch->storer, facts.outside.api);
        outcome.reason = facts.probe_obstacle ? facts.probe_obstacle : outcome.reason;
        facts.recording = ARENA_COPY(arena, outcome);
    }
    if (shared)
        facts.forced =
            forcing_results(arena, &facts.options.forcing, &shared->forced, &facts.warnings);
    facts.cpu_shown_as_gpu = shared && shared->cpu_shown_as_gpu;
    if (!shared || !probes_trace(&facts.options))
        return facts;
    timeline_close(&watch->timeline, shared, &facts.warnings);
    GpuTrace trace = trace_read(arena, shared);
    facts.trace = ARENA_COPY(arena, trace);
    words_extend(arena, &facts.warnings, trace.problems);
    facts.programs = programs_save(arena, shared, facts.run_directory, &facts.warnings);
    /* The image's build and the wrapper's slow polling are not the program's doing. */
    if (watch->request.in_container)
        times = (BudgetTimes){watch->container_began_at, times.wall, watch->container_ended_at, NAN,
                              NAN};
    facts.budget = budget_of(trace.busiest, &times);
    return facts;
}

void gpu_watch_close(GpuWatch *watch)
{
    json_decref(driver_process_finish(&watch->monitor.sampler, 0));
    close_descriptor(&watch->monitor.open_events);
    timeline_close(&watch->timeline, watch->probes.shared, &watch->probes.warnings);
    probes_close(&watch->probes);
    storer_close(&watch->storer);
}
