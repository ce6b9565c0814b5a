#include "gpu/monitor.h"

#include "base/clock.h"
#include "base/file.h"
#include "base/mapped.h"
#include "base/path.h"
#include "inspect/gpu.h"

#include <errno.h>
#include <math.h>
#include <string.h>
#include <sys/inotify.h>
#include <unistd.h>

/* Creating a context already runs a little on the card, so less than this does not show that the
 * app did any work there. */
static const double least_drm_work = 5e7, least_nvml_sum = 0.2;

/* The first row that matches counts. OpenCL comes first because NVIDIA's OpenCL driver loads the
 * CUDA driver too. */
static const struct {
    const char *api, *title, *libraries;
} api_libraries[] = {
    {"opencl", "OpenCL",
     "/libnvidia-opencl.so|/libamdocl|/libigdrcl|/libRusticlOpenCL|/libMesaOpenCL|/libpocl.so"},
    {"hip", "HIP", "/libamdhip64"},
    {"cuda", "CUDA", "/libcuda.so"},
};

GpuMonitor gpu_monitor_begin(Arena *arena, bool wants_api)
{
    GpuMonitor monitor = {.arena = arena,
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

static CardUse *find_or_add_card(GpuMonitor *monitor, const char *pci, const char *name)
{
    FOR_EACH (card, monitor->seen.cards)
        if (text_equal(card->pci, pci))
            return card;
    CardUse *card = LIST_ADD(monitor->arena, &monitor->seen.cards);
    *card = (CardUse){.name = text_copy(monitor->arena, name),
                      .pci = text_copy(monitor->arena, pci),
                      .nvml_index = -1};
    card->utilisation = card->latest_utilisation = card->peak_memory_bytes = NAN;
    card->watts = card->joules = card->first_at = NAN;
    return card;
}

static void add_sample(CardUse *card, double utilisation, double memory_bytes)
{
    card->holds_app = true;
    card->peak_memory_bytes = fmax(card->peak_memory_bytes, memory_bytes);
    card->utilisation_sum += fmax(utilisation, 0);
    card->samples++;
    if (!isnan(utilisation) || !isnan(card->utilisation))
        card->utilisation = card->utilisation_sum / card->samples;
}

/* Cards older than Volta have no energy counter, so their energy is summed up from their power. */
static void add_energy(CardUse *card, const json_t *reading)
{
    double now = json_number_at(reading, "taken_at"), watts = json_number_at(reading, "watts");
    double joules = json_number_at(reading, "joules");
    if (isnan(card->first_at)) {
        card->first_at = now;
        card->first_joules = joules;
        card->watts = watts;
    } else {
        card->joules = isnan(joules) ? fmax(card->joules, 0) + watts * (now - card->last_at)
                                     : joules - card->first_joules;
        if (now - card->first_at > 0.5)
            card->watts = card->joules / (now - card->first_at);
    }
    card->last_at = now;
}

static bool is_task_of_client(pid_t pid)
{
    ProcessStatus status = {.parent = pid};
    for (int depth = 0; depth < 4 && process_status(status.parent, 0, &status); depth++)
        if (matches_any("boinc|boinc_client", status.name))
            return true;
    return false;
}

/* The sum stays NAN until one of its terms is known. */
static double add_known(double sum, double term)
{
    return fmax(sum, fmax(sum, 0) + term);
}

static void add_app_figures(GpuMonitor *monitor, CardUse *card, const json_t *processes)
{
    double utilisation = NAN, memory = NAN;
    bool has_app = false;
    FOR_EACH_JSON (process, processes) {
        if (!pids_contain(monitor->nvidia_pids, (pid_t)json_number_at(process, "pid")))
            continue;
        has_app = true;
        utilisation = add_known(utilisation, json_number_at(process, "utilisation"));
        memory = add_known(memory, json_number_at(process, "memory_bytes"));
    }
    if (!has_app)
        return;
    add_sample(card, utilisation > 1 ? 1 : utilisation, memory);
    monitor->seen.seen_working |= card->utilisation_sum >= least_nvml_sum;
    FOR_EACH_JSON (process, processes) {
        pid_t pid = (pid_t)json_number_at(process, "pid");
        monitor->seen.shared_with_client |=
            !pids_contain(monitor->nvidia_pids, pid) && is_task_of_client(pid);
    }
}

/* This releases `readings`. */
static void add_nvml_readings(GpuMonitor *monitor, json_t *readings)
{
    FOR_EACH_JSON (reading, readings) {
        CardUse *card =
            find_or_add_card(monitor, json_text_at(reading, "pci"), json_text_at(reading, "name"));
        card->nvml_index = json_integer_value(json_at(reading, "index"));
        card->latest_utilisation = json_number_at(reading, "utilisation");
        card->free_memory_share = json_number_at(reading, "free_memory_share");
        add_energy(card, reading);
        add_app_figures(monitor, card, json_at(reading, "processes"));
    }
    json_decref(readings);
}

static DrmCount *find_or_add_count(GpuMonitor *monitor, const char *client)
{
    FOR_EACH (count, monitor->drm_counts)
        if (text_equal(count->client, client))
            return count;
    DrmCount *count = LIST_ADD(monitor->arena, &monitor->drm_counts);
    *count = (DrmCount){text_copy(monitor->arena, client), NAN, NAN};
    return count;
}

/* Several descriptors may share one DRM client. `counted` lists the clients that this scan has met,
 * so that none is counted twice. */
static void read_drm_client(Arena *scratch, GpuMonitor *monitor, const char *fdinfo, Words *counted)
{
    DrmClient client = drm_client_parse(scratch, fdinfo);
    if (!client.driver || isnan(client.work) || client.work <= 0)
        return;
    const char *key = text_format(scratch, "%s %s", client.pci, client.client);
    if (words_contain(*counted, key))
        return;
    words_add(scratch, counted, key);
    DrmCount *count = find_or_add_count(monitor, key);
    double clock = isnan(client.clock) ? monotonic_seconds() * 1e9 : client.clock;
    double share = (client.work - count->work) / (clock - count->clock);
    count->work = client.work;
    count->clock = clock;
    if (client.work < least_drm_work)
        return;
    CardUse *card = find_or_add_card(monitor, client.pci, client.driver);
    card->latest_utilisation = share > 1 ? 1 : share;
    add_sample(card, card->latest_utilisation, client.memory_bytes);
    monitor->seen.seen_working = true;
}

static void add_nvidia_process(GpuMonitor *monitor, pid_t pid)
{
    if (!pids_contain(monitor->nvidia_pids, pid))
        *LIST_ADD(monitor->arena, &monitor->nvidia_pids) = pid;
    if (!monitor->sampler.pid)
        monitor->sampler = nvml_start();
}

/* Returns false if the process's descriptors cannot be read. */
static bool scan_descriptors(Arena *scratch, GpuMonitor *monitor, pid_t pid, Words *counted)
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
        else
            read_drm_client(scratch, monitor,
                            process_file(scratch, pid, 0, path_join(scratch, "fdinfo", *number)),
                            counted);
    }
    return readable;
}

static void scan_libraries(Arena *scratch, GpuMonitor *monitor, pid_t pid)
{
    const char *maps = process_file(scratch, pid, 0, "maps");
    FOR_EACH_ROW (row, api_libraries) {
        if (row->api == monitor->seen.api)
            return;
        if (mapped_holds_any((MappedFile){maps, strlen(maps)}, row->libraries)) {
            monitor->seen.api = row->api;
            return;
        }
    }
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
    Pids processes = process_descendants(&scratch, app);
    *LIST_ADD(&scratch, &processes) = app;
    Words counted = {0};
    bool readable = true;
    FOR_EACH (pid, processes) {
        readable &= scan_descriptors(&scratch, monitor, *pid, &counted);
        /* Reading a process's memory map holds up its page faults. So that stops once the app is
         * working, when its API cannot change any more. */
        if ((monitor->wants_api || monitor->seen.device_files.count) &&
            !(monitor->seen.api && monitor->seen.seen_working))
            scan_libraries(&scratch, monitor, *pid);
    }
    /* A driver keeps its device open until the process exits, so a scan at the end finds every
     * device. That does not hold if the app has had children, which may have used one and
     * exited. */
    ProcessStatus status;
    monitor->saw_all_devices |= finished && readable && process_status(app, 0, &status) &&
                                !status.has_reaped && processes.count == 1;
}

double gpu_monitor_app_load(const GpuMonitor *monitor)
{
    double load = NAN;
    FOR_EACH (card, monitor->seen.cards)
        load = card_may_be_apps(&monitor->seen, card) ? fmax(load, card->latest_utilisation) : load;
    return load;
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

const char *api_title(const char *api)
{
    FOR_EACH_ROW (row, api_libraries)
        if (text_equal(row->api, api))
            return row->title;
    return api;
}
