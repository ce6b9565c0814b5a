#include "inspect/gpu_apis.h"

#include "base/escape.h"
#include "inspect/drivers.h"
#include "inspect/gpu.h"

/* `in_file` holds the names of libraries and functions that are searched for in a program's bytes,
 * so a program that opens its library at run time counts too. An API has either a driver that can
 * be asked for its devices, or a single vendor. */
static const struct {
    const char *name, *in_file;
    DriverQuery *query;
    const char *vendor;
} gpu_apis[] = {
    {"CUDA", "libcuda.so|libcudart.so|nvcuda.dll|cudart32_|cudart64_", query_cuda_devices, NULL},
    {"OpenCL", "clGetPlatformIDs|clCreateContext|libOpenCL.so|OpenCL.dll", query_opencl_devices,
     NULL},
    {"HIP", "amdhip64|hipLaunchKernel", NULL, GPU_TYPE_AMD},
    {"CAL", "aticalrt", NULL, GPU_TYPE_AMD},
};

void add_gpu_apis(Arena *arena, MappedFile binary, Words *apis)
{
    FOR_EACH_ROW (api, gpu_apis)
        if (!words_contain(*apis, api->name) && mapped_holds_any(binary, api->in_file))
            words_add(arena, apis, api->name);
}

Words gpu_apis_named_in(Arena *arena, const char *plan_class)
{
    Words words = text_split(arena, text_lower(arena, plan_class), "-_0123456789"), apis = {0};
    FOR_EACH_ROW (api, gpu_apis)
        if (words_contain(words, text_lower(arena, api->name)))
            words_add(arena, &apis, api->name);
    return apis;
}

/* A stripped program has lost the function's name, but still holds the function's error message. */
bool asks_client_for_gpu(MappedFile binary)
{
    return mapped_holds_any(binary, "boinc_get_opencl_ids|GPU type not found in");
}

static void add_types_of_driver(Arena *arena, Child query, Words *types)
{
    AUTO_JSON json_t *devices = driver_process_finish(&query, DRIVER_TIMEOUT_SECONDS);
    FOR_EACH_JSON (device, devices)
        if (json_is_true(json_at(device, "is_gpu")))
            words_add(arena, types, json_member_text(arena, device, "type"));
}

static Words types_for_apis(Arena *arena, Words apis, Words variables)
{
    Words types = {0};
    FOR_EACH_ROW (api, gpu_apis) {
        if (words_contain(apis, api->name) && api->query)
            add_types_of_driver(arena, driver_process_start(api->query, variables), &types);
        else if (words_contain(apis, api->name) && words_contain(drm_gpu_types(arena), api->vendor))
            words_add(arena, &types, api->vendor);
    }
    return types;
}

const char *gpu_type_for_apis(Arena *arena, Words apis, Words variables)
{
    return most_capable_gpu_type(types_for_apis(arena, apis, variables));
}

const char *missing_gpu_advice(Arena *arena, Words apis, const char *wanted, Words variables)
{
    Words types = types_for_apis(arena, apis, variables);
    if (!apis.count || words_contain(types, wanted) || (types.count && !*wanted))
        return NULL;
    if (types.count)
        return text_format(arena,
                           "The task is for a GPU of type %s, which this host lacks; --gpu-type %s "
                           "gives it the one that is here.",
                           wanted, shell_quote(arena, most_capable_gpu_type(types)));
    const char *card = host_gpu_type(), *names = words_join(arena, apis, " or ");
    const char *lack =
        card ? text_format(arena, "no driver offers this host's %s GPU to %s", card, names)
             : "this host has no GPU";
    return text_format(arena, "The program uses %s, and %s; %s.", names, lack,
                       words_contain(apis, "OpenCL")
                           ? "--cpu-as-gpu runs it on the processor instead"
                           : "--cpu-as-gpu can stand in for one only with an OpenCL build");
}
