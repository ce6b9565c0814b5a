#include "inspect/gpu_apis.h"

/* `in_file` holds the names of libraries and functions that are searched for in a program's bytes,
 * so a program that opens its library at run time counts too. */
static const struct {
    const char *name, *in_file;
} gpu_apis[] = {
    {API_CUDA, "libcuda.so|libcudart.so|nvcuda.dll|cudart32_|cudart64_"},
    {API_OPENCL, "clGetPlatformIDs|clCreateContext|libOpenCL.so|OpenCL.dll"},
    {"HIP", "amdhip64|hipLaunchKernel"},
    {"CAL", "aticalrt"},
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
