#include "gpu/inventory.h"

#include "gpu/nvml.h"
#include "inspect/drivers.h"
#include "inspect/gpu.h"

#include <strings.h>

static Gpu *gpu_at(Arena *arena, Inventory *inventory, const char *pci, const char *name,
                   const char *type)
{
    FOR_EACH (gpu, inventory->gpus)
        if (*pci && strcasecmp(gpu->pci, pci) == 0)
            return gpu;
    Gpu *gpu = LIST_ADD(arena, &inventory->gpus);
    *gpu = (Gpu){name, text_lower(arena, pci), type ? type : "", -1, -1, -1, -1, ""};
    return gpu;
}

/* The client numbers NVIDIA's cards as CUDA does, and the others in OpenCL's order. */
static long next_boinc_number(const Inventory *inventory, const char *type)
{
    long number = 0;
    FOR_EACH (gpu, inventory->gpus)
        if (text_equal(gpu->type, type) && gpu->boinc_number >= number)
            number = gpu->boinc_number + 1;
    return number;
}

static void add_opencl_device(Arena *arena, Inventory *inventory, const DriverDevice *seen)
{
    if (!seen->is_gpu) {
        words_add(arena, &inventory->opencl_processors, seen->name);
        return;
    }
    Gpu *gpu = gpu_at(arena, inventory, seen->pci, seen->name, driver_device_type(seen));
    if (gpu->opencl_index >= 0)
        return;
    gpu->opencl_index = seen->number;
    gpu->opencl_platform = seen->platform;
    if (gpu->boinc_number < 0)
        gpu->boinc_number = next_boinc_number(inventory, gpu->type);
}

Inventory gpu_inventory(Arena *arena, Words variables)
{
    Inventory inventory = {0};
    Child cuda = cuda_query_start(&variables), opencl = opencl_query_start(&variables);
    Child nvml = nvml_start();
    DriverDevices devices = driver_query_finish(arena, &cuda);
    FOR_EACH (seen, devices) {
        Gpu *gpu = gpu_at(arena, &inventory, seen->pci, seen->name, GPU_TYPE_NVIDIA);
        gpu->cuda_number = gpu->boinc_number = seen->number;
    }
    devices = driver_query_finish(arena, &opencl);
    FOR_EACH (seen, devices)
        add_opencl_device(arena, &inventory, seen);
    NvmlReadings readings = nvml_stop(arena, &nvml, DRIVER_TIMEOUT_SECONDS);
    FOR_EACH (reading, readings)
        gpu_at(arena, &inventory, reading->pci, reading->name, GPU_TYPE_NVIDIA)->nvml_index =
            reading->index;
    DrmCards cards = drm_cards(arena);
    FOR_EACH (card, cards)
        gpu_at(arena, &inventory, card->pci, "", card->type);
    return inventory;
}
