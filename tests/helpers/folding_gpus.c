/* This library is both libOpenCL.so.1 and libcuda.so.1, and answers what Folding@home's client asks
 * of them. There are two cards, on buses 0x41 and 0x42, which CUDA numbers in the opposite order.
 * OpenCL's first platform is empty, and its second lists a processor before the cards. */
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wmissing-prototypes"

enum { CPU = 2, GPU = 4, UUID_BYTES = 16, NO_DEVICE = -1, INVALID_VALUE = -30 };

typedef struct {
    uint64_t type;
    uint32_t vendor, pci[4];
    uint8_t uuid[UUID_BYTES];
} Device;

static char platforms[2];
static Device devices[] = {{CPU, 0x1022, {0}, {0xc0, 1}},
                           {GPU, 0x10de, {0, 0x41}, {0xa0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0xab}},
                           {GPU, 0x10de, {0, 0x42}, {0xb0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 0xcd}}};

int clGetPlatformIDs(unsigned room, void **found, unsigned *count)
{
    for (unsigned i = 0; i < room && i < sizeof platforms; i++)
        found[i] = &platforms[i];
    if (count)
        *count = sizeof platforms;
    return 0;
}

int clGetDeviceIDs(const void *platform, uint64_t type, unsigned room, void **found,
                   unsigned *count)
{
    unsigned total = 0;
    for (size_t i = 0; platform != platforms && i < sizeof devices / sizeof *devices; i++)
        if (devices[i].type & type && total++ < room)
            found[total - 1] = &devices[i];
    if (count)
        *count = total;
    return total ? 0 : NO_DEVICE;
}

static int answer(const void *value, size_t size, size_t room, void *to, size_t *needed)
{
    if (needed)
        *needed = size;
    if (to && room >= size)
        memcpy(to, value, size);
    return to && room < size ? INVALID_VALUE : 0;
}

#define ANSWER(value) answer(&(value), sizeof(value), room, to, needed)

int clGetPlatformInfo(void *platform, unsigned name, size_t room, void *to, size_t *needed)
{
    (void)platform, (void)name;
    return ANSWER("Mock");
}

int clGetDeviceInfo(const Device *device, unsigned name, size_t room, void *to, size_t *needed)
{
    enum { TYPE = 0x1000, VENDOR_ID, NAME = 0x102b, VENDOR, DRIVER, VERSION = 0x102f, EXTENSIONS };
    enum { UUID = 0x106a, PCI = 0x410f };
    switch (name) {
    case TYPE:
        return ANSWER(device->type);
    case VENDOR_ID:
        return ANSWER(device->vendor);
    case NAME:
    case VENDOR:
        return ANSWER("Mock");
    case DRIVER:
        return ANSWER("580.159");
    case VERSION:
        return ANSWER("OpenCL 3.0 CUDA");
    case EXTENSIONS:
        return ANSWER("cl_khr_device_uuid cl_khr_pci_bus_info");
    case UUID:
        return ANSWER(device->uuid);
    case PCI:
        return ANSWER(device->pci);
    default:
        return INVALID_VALUE;
    }
}

int cuInit(unsigned flags)
{
    return (int)flags;
}

int cuDriverGetVersion(int *version)
{
    *version = 13000;
    return 0;
}

int cuDeviceGetCount(int *count)
{
    *count = 2;
    return 0;
}

int cuDeviceGet(int *device, int number)
{
    *device = 2 - number;
    return number > 1;
}

int cuDeviceGetAttribute(int *value, int name, int device)
{
    enum { PCI_BUS = 33, MAJOR_CAPABILITY = 75 };
    *value = name == PCI_BUS ? (int)devices[device].pci[1] : name == MAJOR_CAPABILITY ? 9 : 0;
    return 0;
}

int cuDeviceGetUuid(void *uuid, int device)
{
    memcpy(uuid, devices[device].uuid, UUID_BYTES);
    return 0;
}

int cuDeviceGetName(char *name, int room, int device)
{
    return snprintf(name, (size_t)room, "Mock %d", device) < 0;
}

int cuDeviceGetPCIBusId(char *address, int room, int device)
{
    return snprintf(address, (size_t)room, "0000:%02X:00.0", devices[device].pci[1]) < 0;
}
