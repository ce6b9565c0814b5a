#include "gpu/monitor.h"

#include "base/file.h"
#include "base/path.h"
#include "gpu/readings.h"
#include "inspect/gpu.h"

#include <errno.h>
#include <math.h>
#include <sys/inotify.h>
#include <unistd.h>

/* A card's load is a mean over about a second. A process's covers the time between two readings
 * too. */
static const double card_lag_seconds = 1.2, process_lag_seconds = 2.2;

GpuMonitor gpu_monitor_begin(Arena *arena, bool wants_api)
{
    GpuMonitor monitor = {.arena = arena,
                          .seen = {.worked_at = NAN, .card_busy_at = NAN, .card_load = NAN},
                          .wants_api = wants_api,
                          .host_files = gpu_device_files(arena),
                          .open_events = -1,
                          .sampler = NO_CHILD};
    if (monitor.host_files.count)
        monitor.open_events = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    FOR_EACH (path, monitor.host_files)
        if (inotify_add_watch(monitor.open_events, *path, IN_OPEN | IN_ONESHOT) < 0 &&
            errno != EACCES)
            close_descriptor(&monitor.open_events);
    return monitor;
}

static void add_nvidia_process(GpuMonitor *monitor, pid_t pid)
{
    if (!pids_contain(monitor->nvidia_pids, pid))
        *LIST_ADD(monitor->arena, &monitor->nvidia_pids) = pid;
    if (!monitor->sampler.pid)
        monitor->sampler = nvml_start();
}

/* Returns false if the process's descriptors cannot be read. */
static bool scan_descriptors(Arena *scratch, GpuMonitor *monitor, pid_t pid, KernelClients *clients)
{
    const char *directory = process_path(scratch, pid, 0, "fd");
    Words numbers = directory_names(scratch, directory);
    bool readable = false;
    FOR_EACH (number, numbers) {
        char target[128] = "";
        readable |= readlink(path_join(scratch, directory, *number), target, sizeof target - 1) > 0;
        if (!starts_with(target, "/dev/") || !matches_any(GPU_DEVICE_FILES, target))
            continue;
        if (!words_contain(monitor->seen.device_files, target))
            words_add(monitor->arena, &monitor->seen.device_files,
                      text_copy(monitor->arena, target));
        if (matches_any(NVIDIA_DEVICE_FILES, target))
            add_nvidia_process(monitor, pid);
        else if (text_equal(target, KFD_DEVICE_FILE))
            *LIST_ADD(scratch, &clients->rocm_processes) = pid;
        else
            words_add(scratch, &clients->fdinfos,
                      process_file(scratch, pid, 0, path_join(scratch, "fdinfo", *number)));
    }
    return readable;
}

void gpu_monitor_look(GpuMonitor *monitor, pid_t app, bool finished)
{
    SCOPED_ARENA(scratch);
    if (monitor->sampler.pid)
        add_nvml_readings(monitor, driver_process_receive(&monitor->sampler));
    if (!app)
        return;
    /* NVIDIA's driver creates its device files on first use. */
    if (!monitor->host_files.count && path_exists("/dev/nvidiactl"))
        monitor->host_files = gpu_device_files(monitor->arena);
    if (!monitor->host_files.count && !monitor->wants_api)
        return;
    Pids processes = process_family(&scratch, app);
    KernelClients clients = {0};
    bool readable = true;
    FOR_EACH (pid, processes) {
        readable &= scan_descriptors(&scratch, monitor, *pid, &clients);
        /* Reading a process's memory map holds up its page faults. So that stops once the app is
         * working, when its API cannot change any more. */
        if ((monitor->wants_api || monitor->seen.device_files.count) && !monitor->api_is_settled)
            monitor->seen.api =
                loaded_api_look(monitor->arena, &monitor->loaded, *pid, monitor->own_directory);
    }
    monitor->api_is_settled = monitor->loaded.drivers && monitor->seen.seen_working;
    add_kernel_readings(monitor, &clients);
    /* A driver keeps its device open until the process exits, so a scan at the end finds every
     * device. That does not hold if the app has had children, which may have used one and
     * exited. */
    ProcessStatus status;
    monitor->saw_all_devices |= finished && readable && process_status(app, 0, &status) &&
                                !status.has_reaped && processes.count == 1;
}

static double load_read_after(const GpuMonitor *monitor, double since)
{
    double load = NAN;
    FOR_EACH (card, monitor->seen.cards)
        if (card_may_be_apps(&monitor->seen, card) && card->latest_at >= since)
            load = fmax(load, card->latest_utilisation);
    return load;
}

double gpu_monitor_app_load(const GpuMonitor *monitor)
{
    return load_read_after(monitor, 0);
}

double gpu_monitor_load_since(const GpuMonitor *monitor, double idle_from)
{
    if (isnan(monitor->seen.worked_at))
        return load_read_after(monitor, idle_from + card_lag_seconds);
    double since = idle_from + process_lag_seconds, load = load_read_after(monitor, since);
    return isnan(load) || monitor->seen.worked_at >= since ? load : 0;
}

double gpu_monitor_load(const GpuMonitor *monitor)
{
    SCOPED_ARENA(scratch);
    double own = gpu_monitor_app_load(monitor), any = NAN;
    FOR_EACH (card, monitor->seen.cards)
        any = fmax(any, card->latest_utilisation);
    FOR_EACH (card, drm_cards(&scratch))
        any = fmax(any, card->busy);
    return isnan(own) ? any : own;
}

/* We cannot know how much GPU memory the next task needs, so the card must be nearly empty. */
bool gpu_monitor_has_room(const GpuMonitor *monitor)
{
    bool known = !monitor->seen.device_files.count &&
                 (!monitor->host_files.count || monitor->saw_all_devices);
    FOR_EACH (card, monitor->seen.cards) {
        if (card->holds_app && !(card->free_memory_share >= 0.8))
            return false;
        known |= card->holds_app;
    }
    return known;
}

void gpu_monitor_end(GpuMonitor *monitor)
{
    SCOPED_ARENA(scratch);
    GpuUse *seen = &monitor->seen;
    add_nvml_readings(monitor, driver_process_finish(&monitor->sampler, 0.5));
    size_t files_now = gpu_device_files(&scratch).count;
    char event[4096];
    bool nobody_opened = monitor->open_events >= 0 && files_now == monitor->host_files.count &&
                         read(monitor->open_events, event, sizeof event) < 0;
    seen->host_has_gpu = files_now || monitor->host_files.count;
    seen->opened_none = !seen->device_files.count &&
                        (!seen->host_has_gpu || nobody_opened || monitor->saw_all_devices);
    close_descriptor(&monitor->open_events);
}

bool card_may_be_apps(const GpuUse *seen, const CardUse *card)
{
    return card->holds_app || seen->cards.count == 1;
}
