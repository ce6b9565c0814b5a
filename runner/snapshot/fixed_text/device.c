#include "snapshot/fixed_text/declarations.h"

/* ---- The device and the kernel ---- */

enum { NAME_SIZE = 256 };

CUdevice device;
unsigned char *staging;
static CUfunction kernel;

void check(CUresult result, const char *call, int verdict)
{
    const char *name = NULL;
    allow_time(1);
    if (result == CUDA_SUCCESS)
        return;
    cuGetErrorName(result, &name);
    printf("%.*s failed with %d (%s)\n", (int)strcspn(call, "("), call, result,
           name ? name : "an unknown error");
    bool host_lacks =
        result == CUDA_ERROR_OUT_OF_MEMORY || result == CUDA_ERROR_NO_BINARY_FOR_GPU ||
        result == CUDA_ERROR_JIT_COMPILER_NOT_FOUND || result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    finish(host_lacks ? COULD_NOT_TRY : verdict);
}

static void choose_device(char *name)
{
    int count = 0;
    REQUIRE(cuDeviceGetCount(&count));
    for (int i = 0; i < count; i++) {
        REQUIRE(cuDeviceGet(&device, i));
        REQUIRE(cuDeviceGetName(name, NAME_SIZE - 1, device));
        if (settings.lists)
            printf("--device %d   %s\n", i, name);
        else if (is_wanted(settings.device, (unsigned)i, name))
            return;
    }
    if (!settings.lists || !count)
        printf("There is no %sCUDA device.\n", count ? "such " : "");
    finish(COULD_NOT_TRY);
}

static void note_device(const char *name, int version)
{
    char title[2 * NAME_SIZE];
    snprintf(title, sizeof title, "%s (CUDA %d.%d)", name, version / 1000, version % 1000 / 10);
    printf("Device: %s\n", title);
    const char *steady = settings.steady_device, *jit = getenv("CUDA_FORCE_PTX_JIT");
    if (!steady || (strcmp(steady, name) != 0 && strcmp(steady, title) != 0) || settings.uses_ptx ||
        (jit && !strcmp(jit, "1")))
        return;
    settings.is_exact = true;
    printf("The launch always gave the same bytes on this model, so every bit must be the same.\n");
}

/* The app's addresses are reserved first if the driver allows, since a context takes some too. */
void open_device(void)
{
    char name[NAME_SIZE] = "";
    int version = 0;
    CUcontext context;
    void *pinned;
    allow_time(10);
    REQUIRE(cuInit(0));
    choose_device(name);
    bool has_addresses = settings.is_apart || reserve_addresses() == CUDA_SUCCESS;
    allow_time(10);
    REQUIRE(cuDevicePrimaryCtxRetain(&context, device));
    REQUIRE(cuCtxSetCurrent(context));
    if (!has_addresses)
        check(reserve_addresses(), "cuMemAddressReserve", COULD_NOT_TRY);
    REQUIRE(cuDriverGetVersion(&version));
    note_device(name, version);
    REQUIRE(cuMemAllocHost_v2(&pinned, STAGING_BYTES));
    staging = pinned;
}

static void apply_setting(const DriverSetting *setting)
{
    if (setting->kind == CONTEXT_LIMIT)
        REQUIRE(cuCtxSetLimit(setting->index, setting->value));
    else if (setting->kind == CONTEXT_CACHE_CONFIG)
        REQUIRE(cuCtxSetCacheConfig((int)setting->value));
    else if (setting->kind == KERNEL_ATTRIBUTE)
        REQUIRE(cuFuncSetAttribute(kernel, setting->index, (int)setting->value));
    else
        REQUIRE(cuFuncSetCacheConfig(kernel, (int)setting->value));
}

void load_kernel(void)
{
    if (settings.uses_ptx && !modules[0].ptx) {
        printf("The app has no PTX for this kernel.\n");
        finish(COULD_NOT_TRY);
    }
    for (Module *module = modules; module->image; module++) {
        size_t size;
        const char *path = settings.uses_ptx && module->ptx ? module->ptx : module->image;
        const unsigned char *image = read_file(path, &size);
        allow_time(10);
        CHECK(cuModuleLoadData(&module->loaded, image));
    }
    allow_time(10);
    CHECK(cuModuleGetFunction(&kernel, modules[0].loaded, launch.kernel));
    for (const DriverSetting *setting = driver_settings; setting->kind; setting++)
        apply_setting(setting);
}

void start_plainly(CUfunction function, void **values, void **extra)
{
    const unsigned *grid = launch.grid, *block = launch.block;
    if (launch.is_cooperative)
        CHECK(cuLaunchCooperativeKernel(function, grid[0], grid[1], grid[2], block[0], block[1],
                                        block[2], launch.shared_bytes, NULL, values));
    else
        CHECK(cuLaunchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                             launch.shared_bytes, NULL, values, extra));
}

/* The parameters go as one block, except that a cooperative launch takes them only one by one. */
void make_launch(void)
{
    size_t count = 0, size = 0;
    for (const Parameter *parameter = parameters; parameter->size; parameter++, count++)
        if (parameter->offset + parameter->size > size)
            size = parameter->offset + parameter->size;
    unsigned char *block = allocate(size);
    void **values = allocate(count * sizeof *values);
    for (size_t i = 0; i < count; i++) {
        values[i] = memcpy(block + parameters[i].offset, parameters[i].value, parameters[i].size);
        if (parameters[i].offset % sizeof(CUdeviceptr) == 0)
            translate_pointers(values[i], parameters[i].size);
    }
    void *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, block, CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     CU_LAUNCH_PARAM_END};
    launch.start(kernel, count && launch.is_cooperative ? values : NULL,
                 count && !launch.is_cooperative ? extra : NULL);
    CHECK(cuCtxSynchronize());
    free(values);
    free(block);
}
