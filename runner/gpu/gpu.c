#include "gpu/gpu.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/path.h"
#include "task/slot_files.h"

#include <math.h>
#include <string.h>
#include <time.h>

bool gpu_watch_open(Arena *arena, const GpuRequest *request, Words *variables, GpuWatch *watch,
                    Error *error)
{
    *watch = (GpuWatch){.arena = arena,
                        .request = *request,
                        .variables = words_copy(arena, *variables),
                        .monitor = gpu_monitor_begin(arena, request->under_tool)};
    return probes_open(arena, &request->options, request->slot, variables, &watch->probes, error) &&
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
    Ledger *ledger = watch->probes.ledger;
    if (!ledger)
        return false;
    timeline_drain(&watch->timeline, ledger, false);
    uint64_t before = watch->completions;
    watch->completions = ledger->completions;
    return watch->completions != before;
}

/* Early on it looks more often, so that sampling begins soon after a device is opened. */
double gpu_watch_pause(const GpuWatch *watch, double age)
{
    if (watch->timeline.file)
        return 0.1;
    bool awaited = watch->monitor.host_files.count && !watch->monitor.seen.device_files.count;
    return awaited ? 0.1 + age / 4 : INFINITY;
}

GpuState gpu_watch_state(Arena *arena, GpuWatch *watch, pid_t stuck_thread, bool last)
{
    Ledger *ledger = watch->probes.ledger;
    if (ledger && last)
        trace_flush(ledger);
    GpuState state = ledger ? trace_in_flight(arena, ledger, stuck_thread) : (GpuState){0};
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

/* The API logs the call, sleeps for 2 s, and then writes the finish file. */
static void read_finish_times(const Slot *slot, Milestones *times)
{
    SCOPED_ARENA(scratch);
    const char *log = slot_path(&scratch, slot, STDERR_FILE);
    times->finish_returned = modified_at(slot_path(&scratch, slot, FINISH_FILE));
    times->finish_called = strstr(file_last_line(&scratch, log), "called boinc_finish")
                               ? modified_at(log)
                               : times->finish_returned - 2;
}

GpuFacts gpu_watch_conclude(GpuWatch *watch, Milestones times)
{
    Arena *arena = watch->arena;
    Ledger *ledger = watch->probes.ledger;
    gpu_monitor_end(&watch->monitor);
    GpuFacts facts = {.outside = watch->monitor.seen,
                      .asked = watch->request.options,
                      .timeline = watch->timeline.path,
                      .warnings = watch->probes.warnings};
    facts.wrong_card =
        wrong_card(arena, watch->request.slot->task, &facts.outside, watch->variables);
    read_finish_times(watch->request.slot, &times);
    facts.finish_sleep = times.finish_returned - times.finish_called;
    if (facts.finish_sleep < 0 || facts.finish_sleep > times.wall)
        facts.finish_sleep = NAN;
    if (!ledger)
        return facts;
    timeline_close(&watch->timeline, ledger, &facts.warnings);
    GpuTrace trace = trace_read(arena, ledger);
    facts.trace = ARENA_COPY(arena, trace);
    words_extend(arena, &facts.warnings, trace.problems);
    facts.budget = budget_of(trace.working, &times);
    return facts;
}

void gpu_watch_close(GpuWatch *watch)
{
    json_decref(driver_process_finish(&watch->monitor.sampler, 0));
    close_descriptor(&watch->monitor.openings);
    timeline_close(&watch->timeline, watch->probes.ledger, &watch->probes.warnings);
    probes_close(&watch->probes);
}
