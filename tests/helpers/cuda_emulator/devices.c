#include "emulator.h"

bool is_initialised;
_Atomic bool is_shut_down;
static int device_count, physical_devices[MOST_DEVICES];

#define ERROR_ROW(name, value, text) {name, #name, text},
static const struct {
    CUresult error;
    const char *name, *text;
} errors[] = {FOR_ALL_ERRORS(ERROR_ROW){0}};

static size_t error_index(CUresult error)
{
    size_t index = 0;
    while (errors[index].name && errors[index].error != error)
        index++;
    return index;
}

CUresult on_cuGetErrorName(CUresult error, const char **name)
{
    return (*name = errors[error_index(error)].name) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult on_cuGetErrorString(CUresult error, const char **text)
{
    return (*text = errors[error_index(error)].text) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

/* The list ends at the first word that names no device. */
static void find_visible_devices(void)
{
    const char *list = getenv("CUDA_VISIBLE_DEVICES");
    if (!list)
        list = "0,1,2,3,4,5,6,7";
    for (char *end; device_count < MOST_DEVICES; list = end + (*end == ',')) {
        unsigned long device = strtoul(list, &end, 10);
        if (end == list || device >= settings.devices)
            break;
        physical_devices[device_count++] = (int)device;
    }
}

static void shut_down(void)
{
    is_shut_down = true;
}

CUresult on_cuInit(unsigned flags)
{
    REQUIRE(!flags, INVALID_VALUE);
    REQUIRE(!is_shut_down, DEINITIALIZED);
    if (is_initialised)
        return CUDA_SUCCESS;
    find_visible_devices();
    REQUIRE(device_count, NO_DEVICE);
    remember_address_space();
    atexit(shut_down);
    is_initialised = true;
    return CUDA_SUCCESS;
}

CUresult on_cuDriverGetVersion(int *version)
{
    REQUIRE(version, INVALID_VALUE);
    *version = (int)settings.version;
    return CUDA_SUCCESS;
}

bool is_device(CUdevice device)
{
    return device >= 0 && device < device_count;
}

CUresult on_cuDeviceGet(CUdevice *device, int ordinal)
{
    REQUIRE(is_device(ordinal), INVALID_DEVICE);
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult on_cuDeviceGetCount(int *count)
{
    *count = device_count;
    return CUDA_SUCCESS;
}

CUresult on_cuDeviceGetName(char *name, int room, CUdevice device)
{
    REQUIRE(is_device(device), INVALID_DEVICE);
    REQUIRE(name && room > 0, INVALID_VALUE);
    snprintf(name, (size_t)room, "%s", settings.name);
    for (char *gap; (gap = strchr(name, '_'));)
        *gap = ' ';
    return CUDA_SUCCESS;
}

CUresult on_cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device)
{
    REQUIRE(is_device(device), INVALID_DEVICE);
    *uuid = (CUuuid){"emulated card"};
    uuid->bytes[15] = (char)physical_devices[device];
    return CUDA_SUCCESS;
}

CUresult on_cuDeviceGetPCIBusId(char *text, int room, CUdevice device)
{
    REQUIRE(is_device(device), INVALID_DEVICE);
    snprintf(text, (size_t)room, "0000:%02d:00.0", physical_devices[device] + 1);
    return CUDA_SUCCESS;
}

CUresult on_cuDeviceTotalMem_v2(size_t *size, CUdevice device)
{
    REQUIRE(is_device(device), INVALID_DEVICE);
    *size = settings.megabytes << 20;
    return CUDA_SUCCESS;
}

CUresult on_cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
#define ATTRIBUTE_VALUE(name, number, given) [number] = given,
    static int values[148] = {FOR_ALL_DEVICE_ATTRIBUTES(ATTRIBUTE_VALUE)};
    REQUIRE(is_device(device), INVALID_DEVICE);
    REQUIRE(attribute && attribute < sizeof values / sizeof *values, INVALID_VALUE);
    values[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR] = (int)settings.capability / 10;
    values[CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR] = (int)settings.capability % 10;
    *value = values[attribute];
    return CUDA_SUCCESS;
}

CUresult on_cuDeviceComputeCapability(int *major, int *minor, CUdevice device)
{
    TRY(on_cuDeviceGetAttribute(major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device));
    return on_cuDeviceGetAttribute(minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
}
