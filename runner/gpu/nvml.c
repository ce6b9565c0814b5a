#include "gpu/nvml.h"

#include "base/clock.h"

#include <dlfcn.h>
#include <math.h>
#include <poll.h>
#include <stdint.h>
#include <time.h>
#include <unistd.h>

enum { MOST_CARDS = 64, MOST_ROWS = 1024 };

/* The parts of NVML that we need are declared here so that building needs no CUDA Toolkit. */
typedef struct {
    char old_address[16];
    unsigned domain, bus, device, ids[2];
    char address[32];
} PciInfo;

typedef struct {
    unsigned pid;
    uint64_t memory_bytes;
    unsigned instances[2];
} ProcessInfo;

typedef struct {
    unsigned pid;
    uint64_t microseconds;
    unsigned percent, other_percentages[3];
} ProcessSample;

typedef struct {
    int (*init)(void);
    int (*card_at)(unsigned index, void **card);
    int (*name)(void *card, char *name, unsigned size);
    int (*pci)(void *card, PciInfo *info);
    int (*utilisation)(void *card, unsigned percentages[2]);
    int (*milliwatts)(void *card, unsigned *value);
    /* Old drivers lack the following functions, which are then NULL. */
    int (*card_count)(unsigned *count);
    int (*millijoules)(void *card, uint64_t *value);
    int (*memory)(void *card, uint64_t total_free_used[3]);
    int (*compute_mode)(void *card, unsigned *mode);
    int (*processes)(void *card, unsigned *count, ProcessInfo *rows);
    int (*samples)(void *card, ProcessSample *rows, unsigned *count, uint64_t after);
} Nvml;

typedef struct {
    void *handle;
    unsigned index;
    char pci[16], name[96];
    uint64_t last_sample_microseconds;
} Card;

static bool nvml_open(Nvml *nvml)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (!library)
        return false;
    LOAD_FUNCTION(nvml->card_count, library, "nvmlDeviceGetCount_v2");
    LOAD_FUNCTION(nvml->millijoules, library, "nvmlDeviceGetTotalEnergyConsumption");
    LOAD_FUNCTION(nvml->processes, library, "nvmlDeviceGetComputeRunningProcesses_v2");
    LOAD_FUNCTION(nvml->memory, library, "nvmlDeviceGetMemoryInfo");
    LOAD_FUNCTION(nvml->compute_mode, library, "nvmlDeviceGetComputeMode");
    LOAD_FUNCTION(nvml->samples, library, "nvmlDeviceGetProcessUtilization");
    return LOAD_FUNCTION(nvml->init, library, "nvmlInit_v2") &&
           LOAD_FUNCTION(nvml->card_at, library, "nvmlDeviceGetHandleByIndex_v2") &&
           LOAD_FUNCTION(nvml->name, library, "nvmlDeviceGetName") &&
           LOAD_FUNCTION(nvml->pci, library, "nvmlDeviceGetPciInfo_v2") &&
           LOAD_FUNCTION(nvml->utilisation, library, "nvmlDeviceGetUtilizationRates") &&
           LOAD_FUNCTION(nvml->milliwatts, library, "nvmlDeviceGetPowerUsage") && nvml->init() == 0;
}

/* NVML may list a process several times, and the message has one entry for it. */
static json_t *process_entry(json_t *processes, unsigned pid)
{
    json_t *entry;
    for (size_t i = 0; (entry = json_array_get(processes, i)); i++)
        if (json_integer_value(json_object_get(entry, "pid")) == pid)
            return entry;
    json_array_append_new(processes, entry = json_pack("{s:I}", "pid", (json_int_t)pid));
    return entry;
}

static json_t *read_processes(const Nvml *nvml, Card *card)
{
    json_t *processes = json_array();
    ProcessInfo rows[MOST_ROWS];
    ProcessSample samples[MOST_ROWS];
    unsigned count = MOST_ROWS;
    if (!nvml->processes || nvml->processes(card->handle, &count, rows) != 0)
        count = 0;
    /* NVML gives UINT64_MAX for an unknown amount, which `json_known_count` turns into null. */
    for (const ProcessInfo *row = rows; row < rows + count; row++)
        json_object_set_new(process_entry(processes, row->pid), "memory_bytes",
                            json_known_count((double)row->memory_bytes));
    count = MOST_ROWS;
    if (!nvml->samples ||
        nvml->samples(card->handle, samples, &count, card->last_sample_microseconds) != 0)
        count = 0;
    for (const ProcessSample *sample = samples; sample < samples + count; sample++) {
        json_t *entry = process_entry(processes, sample->pid);
        double highest = fmax(json_number_at(entry, "utilisation"), sample->percent / 100.0);
        if (sample->percent <= 100)
            json_object_set_new(entry, "utilisation", json_real(highest));
        if (sample->microseconds > card->last_sample_microseconds)
            card->last_sample_microseconds = sample->microseconds;
    }
    return processes;
}

static double free_memory_share(const Nvml *nvml, const Card *card)
{
    uint64_t bytes[3];
    unsigned mode = 0;
    if (nvml->compute_mode)
        nvml->compute_mode(card->handle, &mode);
    if (mode)
        return 0;
    bool is_known = nvml->memory && nvml->memory(card->handle, bytes) == 0;
    return is_known ? (double)bytes[1] / (double)bytes[0] : NAN;
}

static json_t *read_card(const Nvml *nvml, Card *card)
{
    unsigned percent[2], milliwatts;
    uint64_t millijoules;
    double utilisation = nvml->utilisation(card->handle, percent) ? NAN : percent[0] / 100.0;
    double watts = nvml->milliwatts(card->handle, &milliwatts) ? NAN : milliwatts / 1000.0;
    bool has_energy = nvml->millijoules && nvml->millijoules(card->handle, &millijoules) == 0;
    double taken_at = monotonic_seconds();
    return json_pack("{s:i s:s s:o s:f s:o s:o s:o s:o s:o}", "index", (int)card->index, "pci",
                     card->pci, "name", json_text(card->name), "taken_at", taken_at, "utilisation",
                     json_known_real(utilisation), "watts", json_known_real(watts), "joules",
                     json_known_real(has_energy ? (double)millijoules / 1000 : NAN),
                     "free_memory_share", json_known_real(free_memory_share(nvml, card)),
                     "processes", read_processes(nvml, card));
}

static void identify_card(const Nvml *nvml, Card *card)
{
    PciInfo pci = {0};
    nvml->name(card->handle, card->name, sizeof card->name - 1);
    nvml->pci(card->handle, &pci);
    snprintf(card->pci, sizeof card->pci, "%04x:%02x:%02x.0", pci.domain & 0xffff, pci.bus & 0xff,
             pci.device & 0xff);
    card->last_sample_microseconds = (uint64_t)(time(NULL) - 1) * 1000000;
}

/* A card may refuse, as when the user has no right to it or it has fallen off the bus. The cards
 * after it still work, and keep their numbers. */
static unsigned find_cards(const Nvml *nvml, Card cards[MOST_CARDS])
{
    unsigned listed, count = 0;
    if (!nvml->card_count || nvml->card_count(&listed) != 0 || listed > MOST_CARDS)
        listed = MOST_CARDS;
    for (unsigned index = 0; index < listed; index++) {
        cards[count].index = index;
        if (nvml->card_at(index, &cards[count].handle) == 0)
            identify_card(nvml, &cards[count++]);
    }
    return count;
}

/* The parent asks for the last readings by closing the child's standard input. */
static void send_readings(FILE *channel)
{
    static Card cards[MOST_CARDS];
    Nvml nvml;
    if (!nvml_open(&nvml))
        return;
    unsigned count = find_cards(&nvml, cards);
    for (bool last = false;; last = poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 1000)) {
        for (unsigned i = 0; i < count; i++)
            driver_process_send(channel, read_card(&nvml, &cards[i]));
        if (last)
            return;
    }
}

Child nvml_start(void)
{
    return driver_process_start(send_readings, (Words){0});
}
