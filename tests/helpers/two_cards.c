/* This is both an OpenCL loader and a CUDA driver, and can only list devices. It has two NVIDIA
 * cards, which the two APIs number differently. OpenCL's first platform is empty, and its second
 * has a processor before the cards. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { CPU = 2, GPU = 4, VENDOR_ID = 0x1001, NAME = 0x102b, UUID = 0x106a, PCI = 0x410f };

/* A device is its PCI bus, which is also each byte of its UUID. */
static unsigned in_opencl[] = {0, 0x41, 0x02};
static const int in_cuda[] = {0x02, 0x41};

int clGetPlatformIDs(unsigned room, void **platforms, unsigned *count)
{
    if (count)
        *count = 2;
    for (unsigned i = 0; i < room; i++)
        platforms[i] = &in_opencl[i];
    return 0;
}

int clGetPlatformInfo(void *platform, unsigned name, size_t room, void *value, size_t *size)
{
    (void)platform, (void)name, (void)size;
    snprintf(value, room, "Two cards");
    return 0;
}

int clGetDeviceIDs(void *platform, uint64_t kinds, unsigned room, void **devices, unsigned *count)
{
    *count = 0;
    for (unsigned i = 0; platform != in_opencl && i < 3 && *count < room; i++)
        if (kinds & (in_opencl[i] ? GPU : CPU))
            devices[(*count)++] = &in_opencl[i];
    return *count ? 0 : -1;
}

int clGetDeviceInfo(void *device, unsigned name, size_t room, void *value, size_t *size)
{
    (void)size;
    unsigned bus = *(unsigned *)device, vendor = 0x10de, address[4] = {0, bus};
    if (name == VENDOR_ID)
        memcpy(value, &vendor, sizeof vendor);
    else if (name == PCI)
        memcpy(value, address, sizeof address);
    else if (name == UUID)
        memset(value, (int)bus, room);
    else
        snprintf(value, room, "%s", name == NAME ? "Card" : "");
    return 0;
}

int cuInit(unsigned flags)
{
    return (int)flags;
}

int cuDeviceGet(int *device, int number)
{
    *device = number < 2 ? in_cuda[number] : 0;
    return !*device;
}

int cuDeviceGetName(char *name, int room, int device)
{
    return snprintf(name, (size_t)room, "Card %02x", device) < 0;
}

int cuDeviceGetPCIBusId(char *address, int room, int device)
{
    return snprintf(address, (size_t)room, "0000:%02x:00.0", device) < 0;
}

int cuDeviceGetUuid(unsigned char *uuid, int device)
{
    memset(uuid, device, 16);
    return 0;
}
