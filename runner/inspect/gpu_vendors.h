/* This is the one table of GPU vendors. A "type" is BOINC's name for a vendor, as it stands in the
 * <gpu_type> of init_data.xml. The BOINC API compares it exactly, so every other way of naming a
 * vendor has to be translated. */
#pragma once

#include "base/text.h"

#define GPU_TYPE_NVIDIA "NVIDIA"
#define GPU_TYPE_AMD "ATI"

/* Returns NULL for a vendor that BOINC has no name for. */
const char *gpu_type_of_pci_vendor(long vendor_id);
/* Translates a lower-case word from a program's name or from --gpu-type, or returns NULL. */
const char *gpu_type_of_word(const char *word);

/* Where BOINC has no name for a vendor, it uses OpenCL's vendor string as the type. So these two
 * return their argument if the table has no row for it. */
const char *gpu_type_of_opencl_vendor(const char *vendor);
const char *opencl_vendor_of_gpu_type(const char *type);

/* Prefers a vendor of discrete cards to one of built-in GPUs. Returns NULL for an empty list. */
const char *most_capable_gpu_type(Words types);
