/* Checks that the app ran on the card that init_data.xml names. */
#include "gpu/gpu.h"
#include "gpu/inventory.h"
#include "inspect/gpu.h"

static bool is_asked_for(const Task *task, const char *type, long number)
{
    FOR_EACH (device, task->devices)
        if (*device == number && text_equal(type, task->version.usage.gpu_type))
            return true;
    return false;
}

/* Asking the drivers for their device numbers can take seconds, so it is avoided where possible. If
 * all cards are of one model, CUDA numbers them by their PCI address, as NVML does. */
static bool is_obviously_right(const Task *task, const GpuUse *seen, const CardUse *used,
                               const DriverUser *app)
{
    SCOPED_ARENA(scratch);
    if (used->nvml_index < 0) {
        DrmCards cards = drm_cards(&scratch);
        return cards.count == 1 && is_asked_for(task, cards.items[0].type, 0);
    }
    FOR_EACH (card, seen->cards)
        if (!text_equal(card->name, used->name))
            return false;
    return (seen->cards.count == 1 || !driver_user_variable(app, "CUDA_VISIBLE_DEVICES")) &&
           is_asked_for(task, GPU_TYPE_NVIDIA, used->nvml_index);
}

const char *wrong_card(Arena *arena, const Task *task, const GpuUse *seen, const DriverUser *app)
{
    Inventory inventory = {0};
    bool has_inventory = false;
    FOR_EACH (card, seen->cards) {
        if (!task->devices.count || !card->holds_app || is_obviously_right(task, seen, card, app))
            continue;
        if (!has_inventory)
            inventory = gpu_inventory(arena, app, NULL);
        has_inventory = true;
        FOR_EACH (gpu, inventory.gpus)
            if (text_equal(gpu->pci, card->pci) && gpu->boinc_number >= 0 &&
                !is_asked_for(task, gpu->type, gpu->boinc_number))
                return text_format(arena,
                                   "the task asks for %s device %ld, but the app ran on %s "
                                   "device %ld (%s at %s)",
                                   task->version.usage.gpu_type, task->devices.items[0], gpu->type,
                                   gpu->boinc_number, gpu->name, gpu->pci);
    }
    return NULL;
}
