/* This library fakes NVML and the CUDA driver's list of devices. The host has two cards, which CUDA
 * and NVML number in opposite orders. The file that FAKE_NVIDIA names holds "CARD PID PERCENT",
 * which says that this process keeps that card busy for that share of the time. NVML refuses the
 * card whose number is in FAKE_NVIDIA_REFUSES. With FAKE_NVIDIA_MEMORY, that process holds so many
 * percent of the card's memory. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

static const char *const names[] = {"Slow Card", "Fast Card"};
static long card_numbers[] = {0, 1};

static int read_state(const long *card, unsigned *pid, unsigned *percent)
{
    char line[64] = "-1", *rest;
    FILE *file = fopen(getenv("FAKE_NVIDIA"), "r");
    if (file && !fgets(line, sizeof line, file))
        *line = '\0';
    if (file)
        fclose(file);
    long busy_card = strtol(line, &rest, 10);
    *pid = (unsigned)strtol(rest, &rest, 10);
    *percent = busy_card == *card ? (unsigned)strtol(rest, NULL, 10) : 0;
    return *pid && busy_card == *card;
}

int nvmlInit_v2(void)
{
    return 0;
}

int nvmlDeviceGetCount_v2(unsigned *count)
{
    *count = 2;
    return 0;
}

int nvmlDeviceGetHandleByIndex_v2(unsigned index, long **card)
{
    enum { NO_PERMISSION = 4 };
    const char *refused = getenv("FAKE_NVIDIA_REFUSES");
    if (refused && strtoul(refused, NULL, 10) == index)
        return NO_PERMISSION;
    *card = &card_numbers[index % 2];
    return index > 1;
}

int nvmlDeviceGetName(const long *card, char *name, unsigned room)
{
    return snprintf(name, room, "%s", names[*card]) < 0;
}

int nvmlDeviceGetPciInfo_v2(const long *card, unsigned *info)
{
    info[5] = 0x1a + (unsigned)*card;
    return 0;
}

int nvmlDeviceGetUtilizationRates(const long *card, unsigned *percentages)
{
    unsigned pid;
    read_state(card, &pid, percentages);
    return 0;
}

int nvmlDeviceGetPowerUsage(const long *card, unsigned *milliwatts)
{
    *milliwatts = *card ? 300000 : 100000;
    return 0;
}

int nvmlDeviceGetMemoryInfo(const long *card, uint64_t *total_free_used)
{
    const char *held = getenv("FAKE_NVIDIA_MEMORY");
    unsigned pid, percent;
    total_free_used[0] = 100;
    total_free_used[2] = held && read_state(card, &pid, &percent) ? strtoul(held, NULL, 10) : 0;
    total_free_used[1] = 100 - total_free_used[2];
    return !held;
}

int nvmlDeviceGetComputeRunningProcesses_v2(const long *card, unsigned *count, uint64_t *row)
{
    unsigned percent;
    *count = (unsigned)read_state(card, (unsigned *)row, &percent);
    row[1] = 1 << 30;
    return 0;
}

int nvmlDeviceGetProcessUtilization(const long *card, unsigned *row, unsigned *count,
                                    uint64_t after)
{
    (void)after;
    *count = read_state(card, &row[0], &row[4]) && row[4];
    return 0;
}

int cuInit(unsigned flags)
{
    return (int)flags;
}

int cuDeviceGet(int *device, int number)
{
    const char *only = getenv("CUDA_VISIBLE_DEVICES");
    *device = 1 - (only ? *only - '0' : number);
    return number > (only ? 0 : 1);
}

int cuDeviceGetName(char *name, int room, int device)
{
    return snprintf(name, (size_t)room, "%s", names[device]) < 0;
}

int cuDeviceGetPCIBusId(char *address, int room, int device)
{
    return snprintf(address, (size_t)room, "0000:%02X:00.0", 0x1a + device) < 0;
}
