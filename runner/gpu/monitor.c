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

/* Making a context runs a little on the card too, so that much is no sign of work. */
static const double least_drm_work = 5e7, least_nvml_sum = 0.2;

/* The first that fits counts: NVIDIA's OpenCL loads its CUDA driver too. */
static const struct {
    const char *api, *title, *libraries;
} drivers[] = {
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
                          .openings = -1,
                          .sampler = NO_CHILD};
    if (monitor.host_files.count)
        monitor.openings = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
    FOR_EACH (path, monitor.host_files)
        if (inotify_add_watch(monitor.openings, *path, IN_OPEN | IN_ONESHOT) < 0 && errno != EACCES)
            close_descriptor(&monitor.openings);
    return monitor;
}

static CardUse *card_at(GpuMonitor *monitor, const char *pci, const char *name)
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

/* Cards before Volta count no energy, so there it comes from the power. */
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
    size_t i;
    const json_t *process;
    json_array_foreach (processes, i, process) {
        if (!pids_contain(monitor->holders, (pid_t)json_number_at(process, "pid")))
            continue;
        has_app = true;
        utilisation = add_known(utilisation, json_number_at(process, "utilisation"));
        memory = add_known(memory, json_number_at(process, "memory_bytes"));
    }
    if (!has_app)
        return;
    add_sample(card, utilisation > 1 ? 1 : utilisation, memory);
    monitor->seen.seen_working |= card->utilisation_sum >= least_nvml_sum;
    json_array_foreach (processes, i, process) {
        pid_t pid = (pid_t)json_number_at(process, "pid");
        monitor->seen.shared_with_client |=
            !pids_contain(monitor->holders, pid) && is_task_of_client(pid);
    }
}

/* This releases `readings`. */
static void add_nvml_readings(GpuMonitor *monitor, json_t *readings)
{
    size_t i;
    const json_t *reading;
    json_array_foreach (readings, i, reading) {
        CardUse *card =
            card_at(monitor, json_text_at(reading, "pci"), json_text_at(reading, "name"));
        card->nvml_index = json_integer_value(json_at(reading, "index"));
        card->latest_utilisation = json_number_at(reading, "utilisation");
        card->free_memory_share = json_number_at(reading, "free_memory_share");
        add_energy(card, reading);
        add_app_figures(monitor, card, json_at(reading, "processes"));
    }
    json_decref(readings);
}

static DrmCount *count_of(GpuMonitor *monitor, const char *client)
{
    FOR_EACH (count, monitor->drm_counts)
        if (text_equal(count->client, client))
            return count;
    DrmCount *count = LIST_ADD(monitor->arena, &monitor->drm_counts);
    *count = (DrmCount){text_copy(monitor->arena, client), NAN, NAN};
    return count;
}

/* Several descriptors may share one client, which `counted` keeps from counting twice. */
static void read_drm_client(Arena *scratch, GpuMonitor *monitor, const char *fdinfo, Words *counted)
{
    DrmClient client = drm_client_parse(scratch, fdinfo);
    if (!client.driver || isnan(client.work) || client.work <= 0)
        return;
    const char *pci = client.pci ? client.pci : "";
    const char *key = text_format(scratch, "%s %s", pci, client.client ? client.client : "");
    if (words_contain(*counted, key))
        return;
    words_add(scratch, counted, key);
    DrmCount *count = count_of(monitor, key);
    double clock = isnan(client.clock) ? monotonic_seconds() * 1e9 : client.clock;
    double share = (client.work - count->work) / (clock - count->clock);
    count->work = client.work;
    count->clock = clock;
    if (client.work < least_drm_work)
        return;
    CardUse *card = card_at(monitor, pci, client.driver);
    card->latest_utilisation = share > 1 ? 1 : share;
    add_sample(card, card->latest_utilisation, client.memory_bytes);
    monitor->seen.seen_working = true;
}

static void note_nvidia_holder(GpuMonitor *monitor, pid_t pid)
{
    if (!pids_contain(monitor->holders, pid))
        *LIST_ADD(monitor->arena, &monitor->holders) = pid;
    if (!monitor->sampler.pid)
        monitor->sampler = nvml_start();
}

/* False if its descriptors cannot be read. */
static bool look_at_descriptors(Arena *scratch, GpuMonitor *monitor, pid_t pid, Words *counted)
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
            note_nvidia_holder(monitor, pid);
        else
            read_drm_client(scratch, monitor,
                            process_file(scratch, pid, 0, path_join(scratch, "fdinfo", *number)),
                            counted);
    }
    return readable;
}

static void look_at_libraries(Arena *scratch, GpuMonitor *monitor, pid_t pid)
{
    const char *maps = process_file(scratch, pid, 0, "maps");
    FOR_EACH_ROW (driver, drivers) {
        if (driver->api == monitor->seen.api)
            return;
        if (mapped_holds_any((MappedFile){maps, strlen(maps)}, driver->libraries)) {
            monitor->seen.api = driver->api;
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
    if (!monitor->host_files.count && path_exists("/dev/nvidiactl")) /* made on first use */
        monitor->host_files = gpu_device_files(monitor->arena);
    if (!monitor->host_files.count && !monitor->wants_api)
        return;
    Pids family = process_descendants(&scratch, app);
    *LIST_ADD(&scratch, &family) = app;
    Words counted = {0};
    bool readable = true;
    FOR_EACH (pid, family) {
        readable &= look_at_descriptors(&scratch, monitor, *pid, &counted);
        /* Once it works its API is known, and reading the map holds up its page faults. */
        if ((monitor->wants_api || monitor->seen.device_files.count) &&
            !(monitor->seen.api && monitor->seen.seen_working))
            look_at_libraries(&scratch, monitor, *pid);
    }
    /* A driver keeps its device open until the process exits, but a child may have come and gone.
     */
    ProcessStatus status;
    monitor->seen_whole |= finished && readable && process_status(app, 0, &status) &&
                           !status.has_reaped && family.count == 1;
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
    DrmCards cards = drm_cards(&scratch);
    FOR_EACH (card, cards)
        any = fmax(any, card->busy);
    return isnan(own) ? any : own;
}

/* Nothing says how much the next task needs, so it must find the card nearly empty. */
bool gpu_monitor_has_room(const GpuMonitor *monitor)
{
    bool known =
        !monitor->seen.device_files.count && (!monitor->host_files.count || monitor->seen_whole);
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
    GpuSighting *seen = &monitor->seen;
    add_nvml_readings(monitor, driver_process_finish(&monitor->sampler, 0.5));
    size_t files_now = gpu_device_files(&scratch).count;
    char event[4096];
    bool nobody_opened = monitor->openings >= 0 && files_now == monitor->host_files.count &&
                         read(monitor->openings, event, sizeof event) < 0;
    seen->host_has_gpu = files_now || monitor->host_files.count;
    seen->opened_none =
        !seen->device_files.count && (!seen->host_has_gpu || nobody_opened || monitor->seen_whole);
    close_descriptor(&monitor->openings);
}

bool card_may_be_apps(const GpuSighting *seen, const CardUse *card)
{
    return card->holds_app || seen->cards.count == 1;
}

const char *api_title(const char *api)
{
    FOR_EACH_ROW (driver, drivers)
        if (text_equal(driver->api, api))
            return driver->title;
    return api;
}
