/* A library belongs to no context. It gets a module in each context that uses it. */
#include "emulator.h"

typedef struct Library {
    Object object;
    Program program;
} Library;

static CUresult new_library(CUlibrary *library, Program program)
{
    *library = new_object(sizeof **library, (Object){.kind = LIBRARY});
    (*library)->program = program;
    return CUDA_SUCCESS;
}

CUresult on_cuLibraryLoadData(CUlibrary *library, const void *image, CUjit_option *names,
                              void **values, unsigned count, UNUSED CUlibraryOption *options,
                              UNUSED void **option_values, UNUSED unsigned option_count)
{
    Program program;
    TRY(load_program(image, (JitOptions){count, names, values}, &program));
    return new_library(library, program);
}

CUresult on_cuLibraryLoadFromFile(CUlibrary *library, const char *path, CUjit_option *names,
                                  void **values, unsigned count, UNUSED CUlibraryOption *options,
                                  UNUSED void **option_values, UNUSED unsigned option_count)
{
    Program program;
    TRY(load_program_file(path, (JitOptions){count, names, values}, &program));
    return new_library(library, program);
}

CUresult on_cuLibraryUnload(CUlibrary library)
{
    REQUIRE(object_is(library, LIBRARY), INVALID_HANDLE);
    for (Module *module = NULL; (module = next_object(module, MODULE));)
        if (module->object.owner == library)
            wait_for_context(module->object.context);
    end_object(library);
    return CUDA_SUCCESS;
}

CUresult on_cuLibraryGetKernel(CUkernel *kernel, CUlibrary library, const char *name)
{
    REQUIRE(object_is(library, LIBRARY), INVALID_HANDLE);
    return find_function(kernel, (Object){KERNEL, .owner = library}, library->program, name);
}

CUresult on_cuLibraryGetModule(CUmodule *module, CUlibrary library)
{
    REQUIRE(object_is(library, LIBRARY), INVALID_HANDLE);
    for (*module = NULL; (*module = next_object(*module, MODULE));)
        if ((*module)->object.owner == library && (*module)->object.context == current_context())
            return CUDA_SUCCESS;
    *module = new_module(library->program, library);
    return CUDA_SUCCESS;
}

CUresult on_cuLibraryGetGlobal(CUdeviceptr *address, size_t *size, CUlibrary library,
                               const char *name)
{
    CUmodule module;
    TRY(on_cuLibraryGetModule(&module, library));
    return on_cuModuleGetGlobal_v2(address, size, module, name);
}

CUresult on_cuKernelGetFunction(CUfunction *function, CUkernel kernel)
{
    CUmodule module;
    REQUIRE(object_is(kernel, KERNEL), INVALID_HANDLE);
    TRY(on_cuLibraryGetModule(&module, kernel->object.owner));
    TRY(on_cuModuleGetFunction(function, module, kernel->code->name));
    enum { SHARED = CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES };
    if ((*function)->attributes[SHARED] < kernel->attributes[SHARED])
        (*function)->attributes[SHARED] = kernel->attributes[SHARED];
    return CUDA_SUCCESS;
}

CUresult on_cuKernelGetLibrary(CUlibrary *library, CUkernel kernel)
{
    REQUIRE(object_is(kernel, KERNEL), INVALID_HANDLE);
    *library = kernel->object.owner;
    return CUDA_SUCCESS;
}

CUresult on_cuKernelGetName(const char **name, CUkernel kernel)
{
    REQUIRE(object_is(kernel, KERNEL), INVALID_HANDLE);
    *name = kernel->code->name;
    return CUDA_SUCCESS;
}

CUresult on_cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t *offset, size_t *size)
{
    REQUIRE(object_is(kernel, KERNEL), INVALID_HANDLE);
    return parameter_info(kernel, index, offset, size);
}

static CUresult check_kernel(CUkernel kernel, CUdevice device)
{
    REQUIRE(object_is(kernel, KERNEL), INVALID_HANDLE);
    REQUIRE(is_device(device), INVALID_DEVICE);
    return CUDA_SUCCESS;
}

CUresult on_cuKernelGetAttribute(int *value, CUfunction_attribute attribute, CUkernel kernel,
                                 CUdevice device)
{
    TRY(check_kernel(kernel, device));
    return get_attribute(kernel, attribute, value);
}

CUresult on_cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                                 CUdevice device)
{
    TRY(check_kernel(kernel, device));
    return set_attribute(kernel, attribute, value);
}

CUresult on_cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache choice, CUdevice device)
{
    TRY(check_kernel(kernel, device));
    return on_cuCtxSetCacheConfig(choice);
}
