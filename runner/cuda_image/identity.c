#include "cuda_image/identity.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define VERSIONED_NAME "libcuda.so."

/* No call tells the driver's own version, but its library is a link to a file that is named for it.
 * Where that was copied instead, the kernel's module has the same version. */
static void find_version(void *library, char *version, size_t room)
{
    struct link_map *loaded;
    char path[PATH_MAX];
    const char *name =
        dlinfo(library, RTLD_DI_LINKMAP, (void *)&loaded) == 0 && realpath(loaded->l_name, path)
            ? strstr(strrchr(path, '/'), VERSIONED_NAME)
            : NULL;
    if (name && strchr(name + strlen(VERSIONED_NAME), '.')) {
        snprintf(version, room, "%s", name + strlen(VERSIONED_NAME));
        return;
    }
    int file = open("/sys/module/nvidia/version", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return;
    ssize_t length = read(file, version, room - 1);
    version[length > 0 ? length : 0] = '\0';
    close(file);
}

CudaIdentity cuda_identity(void *library, const CudaDriver *driver, CUdevice device)
{
    CudaIdentity identity = {0};
    int version = 0, major = 0, minor = 0;
    driver->cuDriverGetVersion(&version);
    driver->cuDeviceGetName(identity.name, sizeof identity.name - 1, device);
    driver->cuDeviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
    driver->cuDeviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
    find_version(library, identity.driver_version, sizeof identity.driver_version);
    identity.name[strcspn(identity.name, "\n")] = '\0';
    identity.driver_version[strcspn(identity.driver_version, "\n")] = '\0';
    identity.capability = (unsigned)(10 * major + minor);
    snprintf(identity.text, sizeof identity.text, "NVIDIA CUDA\n%d.%d\n%s\nNVIDIA\n%s",
             version / 1000, version % 1000 / 10, identity.name, identity.driver_version);
    return identity;
}
