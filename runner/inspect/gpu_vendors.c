#include "inspect/gpu_vendors.h"

/* The most capable vendor comes first. */
static const struct {
    const char *type;
    long pci_vendor_id;
    const char *word_patterns, *opencl_vendor, *opencl_vendor_patterns;
} vendors[] = {
    {GPU_TYPE_NVIDIA, 0x10de, "nvidia*|cuda*", "NVIDIA Corporation", "NVIDIA*"},
    {GPU_TYPE_AMD, 0x1002, "ati|ati[0-9]*|amd|hip|rocm", "Advanced Micro Devices, Inc.",
     "Advanced Micro Devices*|AMD*"},
    {"intel_gpu", 0x8086, "intel|intel_gpu", "Intel(R) Corporation", "Intel*"},
};

const char *gpu_type_of_pci_vendor(long vendor_id)
{
    FOR_EACH_ROW (row, vendors)
        if (row->pci_vendor_id == vendor_id)
            return row->type;
    return NULL;
}

const char *gpu_type_of_word(const char *word)
{
    FOR_EACH_ROW (row, vendors)
        if (matches_any(row->word_patterns, word))
            return row->type;
    return NULL;
}

const char *gpu_type_of_opencl_vendor(const char *vendor)
{
    FOR_EACH_ROW (row, vendors)
        if (matches_any(row->opencl_vendor_patterns, vendor))
            return row->type;
    return vendor;
}

const char *opencl_vendor_of_gpu_type(const char *type)
{
    FOR_EACH_ROW (row, vendors)
        if (text_equal(row->type, type))
            return row->opencl_vendor;
    return type;
}

const char *most_capable_gpu_type(Words types)
{
    FOR_EACH_ROW (row, vendors)
        if (words_contain(types, row->type))
            return row->type;
    return types.count ? types.items[0] : NULL;
}
