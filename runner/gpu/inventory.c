#include "gpu/inventory.h"

#include "gpu/nvml.h"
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
    *gpu = (Gpu){name, text_lower(arena, pci), type ? type : "", -1, -1, -1, -1, "", ""};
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

static void add_offer(Arena *arena, Inventory *inventory, const Offer *offer)
{
    const DriverDevice *device = offer->device;
    if (!device->is_gpu) {
        words_add(arena, &inventory->opencl_processors, device->name);
        return;
    }
    Gpu *gpu = find_or_add_gpu(arena, inventory, device->pci, device->name, device->type);
    if (!*gpu->driver_version)
        gpu->driver_version = device->driver_version;
    if (text_equal(offer->api, API_CUDA)) {
        gpu->cuda_number = gpu->boinc_number = device->number;
    } else if (gpu->opencl_index < 0) {
        gpu->opencl_index = device->number;
        gpu->opencl_platform = offer->platform->name;
    }
    if (gpu->boinc_number < 0)
        gpu->boinc_number = next_boinc_number(inventory, gpu->type);
}

Inventory gpu_inventory(Arena *arena, const DriverUser *user, const OpenclChoice *choice)
{
    Child nvml = nvml_start();
    Inventory inventory = {.drivers = survey_drivers(arena, WORDS(arena, API_CUDA, API_OPENCL),
                                                     chosen_drivers(choice), user)};
    AUTO_JSON json_t *readings = driver_process_finish(&nvml, DRIVER_TIMEOUT_SECONDS);
    FOR_EACH (offer, offered_devices(arena, inventory.drivers))
        add_offer(arena, &inventory, offer);
    FOR_EACH_JSON (message, readings)
        find_or_add_gpu(arena, &inventory, json_text_at(message, "pci"),
                        json_member_text(arena, message, "name"), GPU_TYPE_NVIDIA)
            ->nvml_index = json_integer_value(json_at(message, "index"));
    FOR_EACH (card, drm_cards(arena))
        find_or_add_gpu(arena, &inventory, card->pci, "", card->type);
    return inventory;
}
