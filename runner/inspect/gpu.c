#include "inspect/gpu.h"

#include "base/file.h"
#include "base/path.h"

#include <dlfcn.h>
#include <math.h>
#include <stdlib.h>

const char *host_gpu_type(void)
{
    static const struct {
        const char *pci_vendor, *type;
    } vendors[] = {{"0x10de", "NVIDIA"}, {"0x1002", "ATI"}, {"0x8086", "intel_gpu"}};
    SCOPED_ARENA(scratch);
    if (path_exists("/dev/nvidiactl"))
        return "NVIDIA";
    Words cards = paths_matching(&scratch, "/sys/class/drm/renderD*/device/vendor");
    FOR_EACH_ROW (vendor, vendors)
        FOR_EACH (card, cards)
            if (starts_with(file_head(&scratch, *card, 16), vendor->pci_vendor))
                return vendor->type;
    return NULL;
}

/* The few calls of NVML that we need, declared here so that building needs no CUDA Toolkit. */
typedef struct {
    unsigned gpu, memory;
} NvmlUtilisation;

typedef struct {
    int (*init)(void);
    int (*shutdown)(void);
    int (*device_at)(unsigned index, void **device);
    int (*utilisation)(void *device, NvmlUtilisation *rates);
} Nvml;

static bool nvml_open(Nvml *nvml)
{
    void *library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    return library && (*(void **)&nvml->init = dlsym(library, "nvmlInit_v2")) &&
           (*(void **)&nvml->shutdown = dlsym(library, "nvmlShutdown")) &&
           (*(void **)&nvml->device_at = dlsym(library, "nvmlDeviceGetHandleByIndex_v2")) &&
           (*(void **)&nvml->utilisation = dlsym(library, "nvmlDeviceGetUtilizationRates")) &&
           nvml->init() == 0;
}

static double nvidia_utilisation(void)
{
    Nvml nvml;
    double busiest = NAN;
    if (!nvml_open(&nvml))
        return busiest;
    void *device;
    NvmlUtilisation rates;
    for (unsigned index = 0; nvml.device_at(index, &device) == 0; index++)
        if (nvml.utilisation(device, &rates) == 0)
            busiest = fmax(busiest, rates.gpu / 100.0);
    nvml.shutdown();
    return busiest;
}

double gpu_utilisation(void)
{
    SCOPED_ARENA(scratch);
    double busiest = nvidia_utilisation(), percent;
    Words cards = paths_matching(&scratch, "/sys/class/drm/renderD*/device/gpu_busy_percent");
    FOR_EACH (card, cards)
        if (parse_real(text_trim(&scratch, file_head(&scratch, *card, 16)), &percent))
            busiest = fmax(busiest, percent / 100);
    return busiest;
}

bool is_gpu_driver(const char *module_name)
{
    return matches_any("libcuda.so*|libnvidia-opencl.so*|libamdocl*|libamdhip64*|libhsa-runtime64*|"
                       "libfglrx*|libigdrcl*|libze_intel_gpu*|libRusticlOpenCL*|libMesaOpenCL*",
                       module_name);
}
