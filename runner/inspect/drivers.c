#include "inspect/drivers.h"

#include "inspect/gpu_vendors.h"

#include <dlfcn.h>
#include <stdint.h>

enum { MOST_DEVICES = 64, TEXT_BYTES = 256 };

void query_cuda_devices(FILE *channel)
{
    int (*init)(unsigned), (*get_device)(int *, int);
    int (*get_name)(char *, int, int), (*get_pci)(char *, int, int);
    void *driver = dlopen("libcuda.so.1", RTLD_NOW);
    if (!driver || !LOAD_FUNCTION(init, driver, "cuInit") ||
        !LOAD_FUNCTION(get_device, driver, "cuDeviceGet") ||
        !LOAD_FUNCTION(get_name, driver, "cuDeviceGetName") ||
        !LOAD_FUNCTION(get_pci, driver, "cuDeviceGetPCIBusId") || init(0) != 0)
        return;
    for (int i = 0, device; i < MOST_DEVICES && get_device(&device, i) == 0; i++) {
        char name[TEXT_BYTES] = "", pci[32] = "";
        get_name(name, sizeof name - 1, device);
        get_pci(pci, sizeof pci - 1, device);
        driver_process_send(channel, json_pack("{s:o s:o s:s s:i s:b}", "name", json_text(name),
                                               "pci", json_text(pci), "type", GPU_TYPE_NVIDIA,
                                               "number", i, "is_gpu", true));
    }
}

/* OpenCL's constants and functions are declared here so that building needs no OpenCL headers. */
enum { PLATFORM_NAME = 0x902, VENDOR_ID = 0x1001, NAME = 0x102b, VENDOR, CPU = 2, GPU = 4 };
enum { PCI_KHR = 0x410f, BUS_NV = 0x4008, SLOT_NV, DOMAIN_NV, TOPOLOGY_AMD = 0x4037 };
typedef int GetInfo(void *object, unsigned name, size_t size, void *value, size_t *size_needed);

/* Tries the standard extension first, and then those of NVIDIA and AMD. */
static const char *opencl_pci_address(Arena *arena, GetInfo *get_info, void *device)
{
    unsigned parts[4] = {0}; /* These are the domain, the bus, the device and the function. */
    unsigned char topology[24];
    if (get_info(device, PCI_KHR, sizeof parts, parts, NULL) == 0) {
    } else if (get_info(device, BUS_NV, sizeof *parts, &parts[1], NULL) == 0) {
        get_info(device, DOMAIN_NV, sizeof *parts, &parts[0], NULL);
        get_info(device, SLOT_NV, sizeof *parts, &parts[2], NULL);
        parts[2] >>= 3;
    } else if (get_info(device, TOPOLOGY_AMD, sizeof topology, topology, NULL) == 0) {
        for (int i = 1; i < 4; i++)
            parts[i] = topology[20 + i];
    } else {
        return "";
    }
    return text_format(arena, "%04x:%02x:%02x.%x", parts[0], parts[1], parts[2] & 0xff,
                       parts[3] & 7);
}

static const char *opencl_text(Arena *arena, GetInfo *get_info, void *object, unsigned name)
{
    char *text = arena_alloc(arena, TEXT_BYTES);
    get_info(object, name, TEXT_BYTES - 1, text, NULL);
    return text;
}

static json_t *describe_opencl_device(Arena *arena, GetInfo *get_info, void *device)
{
    unsigned vendor_id = 0;
    get_info(device, VENDOR_ID, sizeof vendor_id, &vendor_id, NULL);
    const char *type = gpu_type_of_pci_vendor(vendor_id);
    if (!type)
        type = gpu_type_of_opencl_vendor(opencl_text(arena, get_info, device, VENDOR));
    return json_pack("{s:o s:s s:o}", "name", json_text(opencl_text(arena, get_info, device, NAME)),
                     "pci", opencl_pci_address(arena, get_info, device), "type", json_text(type));
}

void query_opencl_devices(FILE *channel)
{
    SCOPED_ARENA(scratch);
    int (*get_platforms)(unsigned, void **, unsigned *);
    int (*get_devices)(void *, uint64_t, unsigned, void **, unsigned *);
    GetInfo *platform_info, *device_info;
    void *loader = dlopen("libOpenCL.so.1", RTLD_NOW), *platforms[16], *devices[MOST_DEVICES];
    unsigned platform_count, count;
    if (!loader || !LOAD_FUNCTION(get_platforms, loader, "clGetPlatformIDs") ||
        !LOAD_FUNCTION(get_devices, loader, "clGetDeviceIDs") ||
        !LOAD_FUNCTION(platform_info, loader, "clGetPlatformInfo") ||
        !LOAD_FUNCTION(device_info, loader, "clGetDeviceInfo") ||
        get_platforms(COUNT_OF(platforms), platforms, &platform_count) != 0)
        return;
    for (unsigned p = 0; p < platform_count && p < COUNT_OF(platforms); p++) {
        const char *platform = opencl_text(&scratch, platform_info, platforms[p], PLATFORM_NAME);
        for (uint64_t kind = GPU; kind >= CPU; kind /= 2) {
            if (get_devices(platforms[p], kind, MOST_DEVICES, devices, &count) != 0)
                continue;
            for (unsigned i = 0; i < count && i < MOST_DEVICES; i++) {
                json_t *message = describe_opencl_device(&scratch, device_info, devices[i]);
                json_object_update_new(message,
                                       json_pack("{s:i s:b s:o}", "number", (int)i, "is_gpu",
                                                 kind == GPU, "platform", json_text(platform)));
                driver_process_send(channel, message);
            }
        }
    }
}
