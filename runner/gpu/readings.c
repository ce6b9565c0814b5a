#include "gpu/readings.h"

#include "base/clock.h"
#include "inspect/gpu_kfd.h"

#include <math.h>

/* Creating a context already runs a little on the card, so less than this does not show that the
 * app did any work there. */
static const double least_drm_seconds = 0.05, least_nvml_sum = 0.2, least_kfd_readings = 2;
/* A desktop alone keeps a card a few percent busy. */
static const double least_card_load = 0.2;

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
        if (matches_any("boinc|boinc_client|fah-client|FAHClient", status.name))
            return true;
    return false;
}

/* The sum stays NAN until one of its terms is known. */
static double add_known(double sum, double term)
{
    return fmax(sum, fmax(sum, 0) + term);
}

static void note_work(GpuMonitor *monitor, double when)
{
    if (monitor->seen.seen_working)
        monitor->seen.worked_at = fmax(monitor->seen.worked_at, when);
}

/* This is for a driver that does not say whose work keeps the card busy. */
static void note_card_load(GpuMonitor *monitor, const CardUse *card, double when)
{
    if (!card_may_be_apps(&monitor->seen, card) || !(card->latest_utilisation >= least_card_load))
        return;
    monitor->seen.card_busy_at = when;
    monitor->seen.card_load = card->latest_utilisation;
}

/* In a container NVML gives the host's pids, so any process that it lists may be the app. */
static bool attributes_work(const GpuMonitor *monitor, const json_t *processes)
{
    bool lists_app = false, lists_work = false;
    FOR_EACH_JSON (process, processes) {
        lists_app |= pids_contain(monitor->nvidia_pids, (pid_t)json_number_at(process, "pid"));
        lists_work |= json_number_at(process, "utilisation") > 0;
    }
    return lists_app && lists_work;
}

static void add_app_figures(GpuMonitor *monitor, CardUse *card, const json_t *reading)
{
    const json_t *processes = json_at(reading, "processes");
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
    if (utilisation > 0)
        note_work(monitor, json_number_at(reading, "taken_at"));
    FOR_EACH_JSON (process, processes) {
        pid_t pid = (pid_t)json_number_at(process, "pid");
        monitor->seen.shared_with_client |=
            !pids_contain(monitor->nvidia_pids, pid) && is_task_of_client(pid);
    }
}

void add_nvml_readings(GpuMonitor *monitor, json_t *readings)
{
    FOR_EACH_JSON (reading, readings) {
        CardUse *card =
            find_or_add_card(monitor, json_text_at(reading, "pci"), json_text_at(reading, "name"));
        card->nvml_index = json_integer_value(json_at(reading, "index"));
        card->latest_utilisation = json_number_at(reading, "utilisation");
        card->latest_at = json_number_at(reading, "taken_at");
        card->free_memory_share = json_number_at(reading, "free_memory_share");
        add_energy(card, reading);
        add_app_figures(monitor, card, reading);
    }
    /* This needs the number of cards, which is known only now. */
    FOR_EACH_JSON (reading, readings)
        if (!attributes_work(monitor, json_at(reading, "processes")))
            note_card_load(monitor, find_or_add_card(monitor, json_text_at(reading, "pci"), ""),
                           json_number_at(reading, "taken_at"));
    json_decref(readings);
}

static DrmCount *find_or_add_count(GpuMonitor *monitor, const char *client)
{
    FOR_EACH (count, monitor->drm_counts)
        if (text_equal(count->client, client))
            return count;
    DrmCount *count = LIST_ADD(monitor->arena, &monitor->drm_counts);
    *count = (DrmCount){text_copy(monitor->arena, client), NAN, NAN, NAN};
    return count;
}

void add_drm_reading(GpuMonitor *monitor, const DrmClient *client, double now)
{
    SCOPED_ARENA(scratch);
    DrmCount *count =
        find_or_add_count(monitor, text_format(&scratch, "%s %s", client->pci, client->client));
    if (count->read_at == now) /* Several descriptors may share one client. */
        return;
    /* No file gives the length of a cycle, so it takes two readings to learn it. */
    bool counts_cycles = !isnan(client->clock);
    double clock = counts_cycles ? client->clock : now * 1e9, ticks = clock - count->clock;
    double tick_seconds = !counts_cycles ? 1e-9 : ticks > 0 ? (now - count->read_at) / ticks : NAN;
    double share = ticks > 0 ? (client->work - count->work) / ticks : NAN;
    *count = (DrmCount){count->client, client->work, clock, now};
    if (!(client->work * tick_seconds >= least_drm_seconds))
        return;
    CardUse *card = find_or_add_card(monitor, client->pci, client->driver);
    card->latest_utilisation = share > 1 ? 1 : share < 0 ? NAN : share;
    card->latest_at = now;
    add_sample(card, card->latest_utilisation, client->memory_bytes);
    monitor->seen.seen_working = true;
    if (share > 0)
        note_work(monitor, now);
}

/* The occupancy is that of one instant, so the share of readings that show any estimates the app's
 * share of the time. Some chips always give 0, which therefore says nothing until one has shown
 * more. */
static void add_kfd_use(GpuMonitor *monitor, CardUse *card, KfdUse use, bool is_main, double now)
{
    if (use.is_computing || is_main)
        add_sample(card, use.is_computing ? 1 : NAN, use.memory_bytes);
    monitor->seen.seen_working |= card->utilisation_sum >= least_kfd_readings;
    if (use.is_computing)
        note_work(monitor, now);
}

/* ROCm sets up every card, so the app's is the one where it has queues and the most memory. */
static const KfdCard *main_card(KfdCards cards)
{
    const KfdCard *best = NULL;
    FOR_EACH (card, cards)
        if (card->use.has_queue && (!best || card->use.memory_bytes > best->use.memory_bytes))
            best = card;
    return best;
}

static void add_kfd_readings(GpuMonitor *monitor, KfdCards cards, double now)
{
    FOR_EACH (card, cards)
        find_or_add_card(monitor, card->pci, "amdgpu");
    FOR_EACH (card, cards) {
        CardUse *use = find_or_add_card(monitor, card->pci, "");
        /* ROCm's work bypasses DRM's counters, so their zero must not stand for the card's load. */
        use->latest_utilisation = card->busy;
        use->latest_at = now;
        add_kfd_use(monitor, use, card->use, card == main_card(cards), now);
        note_card_load(monitor, use, now);
    }
}

void add_kernel_readings(GpuMonitor *monitor, const KernelClients *clients)
{
    SCOPED_ARENA(scratch);
    double now = monotonic_seconds();
    FOR_EACH (fdinfo, clients->fdinfos) {
        DrmClient client = drm_client_parse(&scratch, *fdinfo);
        if (client.driver && !isnan(client.work))
            add_drm_reading(monitor, &client, now);
    }
    if (clients->rocm_processes.count)
        add_kfd_readings(monitor, kfd_cards(&scratch, clients->rocm_processes), now);
}
