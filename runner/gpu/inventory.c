#include "gpu/inventory.h"

#include "gpu/nvml.h"
#include "inspect/drivers.h"
#include "inspect/gpu.h"

#include <strings.h>

/* The drivers describe the same cards, which are recognised by their PCI address. */
static Gpu *find_or_add_gpu(Arena *arena, Inventory *inventory, const char *pci, const char *name,
                            const char *type)
{
    FOR_EACH (gpu, inventory->gpus)
        if (*pci && strcasecmp(gpu->pci, pci) == 0)
            return gpu;
    Gpu *gpu = LIST_ADD(arena, &inventory->gpus);
    *gpu = (Gpu){name, text_lower(arena, pci), type ? type : "", -1, -1, -1, -1, ""};
    return gpu;
}

static Gpu *gpu_of_message(Arena *arena, Inventory *inventory, const json_t *message,
                           const char *type)
{
    return find_or_add_gpu(arena, inventory, json_text_at(message, "pci"),
                           json_member_text(arena, message, "name"), type);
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

static void add_opencl_device(Arena *arena, Inventory *inventory, const json_t *device)
{
    if (!json_is_true(json_at(device, "is_gpu"))) {
        words_add(arena, &inventory->opencl_processors, json_member_text(arena, device, "name"));
        return;
    }
    Gpu *gpu = gpu_of_message(arena, inventory, device, json_member_text(arena, device, "type"));
    if (gpu->opencl_index >= 0)
        return;
    gpu->opencl_index = json_integer_value(json_at(device, "number"));
    gpu->opencl_platform = json_member_text(arena, device, "platform");
    if (gpu->boinc_number < 0)
        gpu->boinc_number = next_boinc_number(inventory, gpu->type);
}

Inventory gpu_inventory(Arena *arena, Words variables)
{
    Inventory inventory = {0};
    Child cuda = driver_process_start(query_cuda_devices, variables);
    Child opencl = driver_process_start(query_opencl_devices, variables), nvml = nvml_start();
    AUTO_JSON json_t *cuda_devices = driver_process_finish(&cuda, DRIVER_TIMEOUT_SECONDS);
    AUTO_JSON json_t *opencl_devices = driver_process_finish(&opencl, DRIVER_TIMEOUT_SECONDS);
    AUTO_JSON json_t *readings = driver_process_finish(&nvml, DRIVER_TIMEOUT_SECONDS);
    FOR_EACH_JSON (message, cuda_devices) {
        Gpu *gpu = gpu_of_message(arena, &inventory, message, GPU_TYPE_NVIDIA);
        gpu->cuda_number = gpu->boinc_number = json_integer_value(json_at(message, "number"));
    }
    FOR_EACH_JSON (message, opencl_devices)
        add_opencl_device(arena, &inventory, message);
    FOR_EACH_JSON (message, readings)
        gpu_of_message(arena, &inventory, message, GPU_TYPE_NVIDIA)->nvml_index =
            json_integer_value(json_at(message, "index"));
    FOR_EACH (card, drm_cards(arena))
        find_or_add_gpu(arena, &inventory, card->pci, "", card->type);
    return inventory;
}
