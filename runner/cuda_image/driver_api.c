#include "cuda_image/driver_api.h"

#include <dlfcn.h>

void cuda_driver_find(void *library, CudaDriver *driver)
{
#define FIND(name, ...) *(void **)&driver->name = dlsym(library, #name);
    CUDA_FUNCTIONS(FIND)
}
