#include "inspect/drivers.h"

#include "base/write.h"
#include "inspect/gpu.h"

#include <dlfcn.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum { MOST_DEVICES = 64 };

static void *open_driver(const Words *variables, const char *library)
{
    /* A driver that crashes must leave no core file where the user stands. */
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    FOR_EACH (variable, *variables)
        putenv((char *)*variable);
    return dlopen(library, RTLD_NOW);
}

static void list_cuda(const void *variables)
{
    int (*init)(unsigned), (*get)(int *, int), (*name)(char *, int, int), (*pci)(char *, int, int);
    void *driver = open_driver(variables, "libcuda.so.1");
    if (!driver || !(*(void **)&init = dlsym(driver, "cuInit")) ||
        !(*(void **)&get = dlsym(driver, "cuDeviceGet")) ||
        !(*(void **)&name = dlsym(driver, "cuDeviceGetName")) ||
        !(*(void **)&pci = dlsym(driver, "cuDeviceGetPCIBusId")) || init(0) != 0)
        return;
    for (int number = 0, device; number < MOST_DEVICES && get(&device, number) == 0; number++) {
        DriverDevice seen = {.number = number, .vendor_id = 0x10de, .is_gpu = true};
        name(seen.name, sizeof seen.name - 1, device);
        pci(seen.pci, sizeof seen.pci - 1, device);
        write_all(STDOUT_FILENO, &seen, sizeof seen);
    }
}

typedef int GetInfo(void *object, unsigned name, size_t room, void *value, size_t *needed);

/* The standard extension, or else NVIDIA's or AMD's own. */
static void read_opencl_address(GetInfo *info, void *device, DriverDevice *seen)
{
    enum { PCI_KHR = 0x410f, BUS_NV = 0x4008, SLOT_NV, DOMAIN_NV, TOPOLOGY_AMD = 0x4037 };
    unsigned at[4] = {0};
    unsigned char topology[24];
    if (info(device, PCI_KHR, sizeof at, at, NULL) == 0) {
    } else if (info(device, BUS_NV, sizeof *at, &at[1], NULL) == 0) {
        info(device, DOMAIN_NV, sizeof *at, &at[0], NULL);
        info(device, SLOT_NV, sizeof *at, &at[2], NULL);
        at[2] >>= 3;
    } else if (info(device, TOPOLOGY_AMD, sizeof topology, topology, NULL) == 0) {
        for (int i = 1; i < 4; i++)
            at[i] = topology[20 + i];
    } else {
        return;
    }
    snprintf(seen->pci, sizeof seen->pci, "%04x:%02x:%02x.%x", at[0], at[1], at[2] & 0xff,
             at[3] & 7);
}

static void list_opencl(const void *variables)
{
    enum { PLATFORM_NAME = 0x902, VENDOR_ID = 0x1001, NAME = 0x102b, VENDOR, CPU = 2, GPU = 4 };
    int (*get_platforms)(unsigned, void **, unsigned *);
    int (*get_devices)(void *, uint64_t, unsigned, void **, unsigned *);
    GetInfo *platform_info, *info;
    void *loader = open_driver(variables, "libOpenCL.so.1"), *platforms[16], *devices[MOST_DEVICES];
    unsigned platform_count, count;
    if (!loader || !(*(void **)&get_platforms = dlsym(loader, "clGetPlatformIDs")) ||
        !(*(void **)&get_devices = dlsym(loader, "clGetDeviceIDs")) ||
        !(*(void **)&platform_info = dlsym(loader, "clGetPlatformInfo")) ||
        !(*(void **)&info = dlsym(loader, "clGetDeviceInfo")) ||
        get_platforms(COUNT_OF(platforms), platforms, &platform_count) != 0)
        return;
    for (unsigned p = 0; p < platform_count && p < COUNT_OF(platforms); p++) {
        for (uint64_t type = GPU; type >= CPU; type /= 2) {
            if (get_devices(platforms[p], type, MOST_DEVICES, devices, &count) != 0)
                continue;
            for (unsigned i = 0; i < count && i < MOST_DEVICES; i++) {
                DriverDevice seen = {.number = i, .is_gpu = type == GPU};
                platform_info(platforms[p], PLATFORM_NAME, sizeof seen.platform - 1, seen.platform,
                              NULL);
                info(devices[i], NAME, sizeof seen.name - 1, seen.name, NULL);
                info(devices[i], VENDOR, sizeof seen.vendor - 1, seen.vendor, NULL);
                info(devices[i], VENDOR_ID, sizeof seen.vendor_id, &seen.vendor_id, NULL);
                read_opencl_address(info, devices[i], &seen);
                write_all(STDOUT_FILENO, &seen, sizeof seen);
            }
        }
    }
}

Child cuda_query_start(const Words *variables)
{
    return child_start(list_cuda, variables);
}

Child opencl_query_start(const Words *variables)
{
    return child_start(list_opencl, variables);
}

DriverDevices driver_query_finish(Arena *arena, Child *query)
{
    DriverDevices devices = {0};
    Buffer bytes = child_finish(arena, query, DRIVER_TIMEOUT_SECONDS);
    /* A driver that prints to standard output leaves nothing that can be trusted. */
    for (size_t at = 0; bytes.count % sizeof(DriverDevice) == 0 && at < bytes.count;
         at += sizeof(DriverDevice))
        memcpy(LIST_ADD(arena, &devices), bytes.items + at, sizeof(DriverDevice));
    return devices;
}

const char *driver_device_type(const DriverDevice *device)
{
    const char *type = gpu_type_of_pci_vendor(device->vendor_id);
    return type ? type : gpu_type_of_opencl_vendor(device->vendor);
}
