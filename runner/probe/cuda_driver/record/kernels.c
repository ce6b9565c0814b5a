/* Follows kernels: their handles, their settings and the places of their parameters. */
#include "probe/cuda_driver/record/modules.h"
#include "probe/cuda_entry.h"

#include <stdio.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

enum { MOST_PARAMETERS = 1024 };

void free_kernels(Module *module)
{
    for (Kernel *kernel = module->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        free(kernel->name);
        free(kernel->parameters);
        free(kernel->values);
        free(kernel->old.values);
        free(kernel);
    }
}

static Kernel *kernel_named(Module *module, const char *name)
{
    for (Kernel *kernel = module->kernels; kernel; kernel = kernel->next)
        if (strcmp(kernel->name, name) == 0)
            return kernel;
    Kernel kernel = {module->kernels, module, copy_of(name, strlen(name) + 1),
                     .old.block = {1, 1, 1}};
    Kernel *added = kernel.name ? copy_of(&kernel, sizeof kernel) : NULL;
    if (!added) {
        free(kernel.name);
        return NULL;
    }
    note_name_asked(module, name);
    return module->kernels = added;
}

/* A library's kernel belongs to no context, and a function does. */
static Kernel *add_kernel(const void *handle, void *owner, const char *name)
{
    Module *module = module_of(owner);
    const Handle *of_owner = module ? handle_find(HANDLE_MODULE, owner) : NULL;
    Kernel *kernel = of_owner ? kernel_named(module, name) : NULL;
    if (kernel)
        handle_add((Handle){HANDLE_KERNEL, handle, kernel, of_owner->context, .module = module});
    return kernel;
}

/* Before CUDA 12.3, a function's name can be found only by trying those of its module's image. */
static Kernel *kernel_by_trying(const void *handle, Module *module)
{
    const CudaImage *image = module->context ? module_image(module, module->context) : NULL;
    Kernel *kernel = NULL;
    size_t position = 0;
    for (char *name; image && !kernel && (name = image_next_kernel(image, &position)); free(name)) {
        CUfunction function = NULL;
        if (!cuda.cuModuleGetFunction(&function, module->handle, name) && function == handle)
            kernel = add_kernel(handle, module->handle, name);
    }
    return kernel;
}

/* The app may have got the handle by listing a module's kernels, or from a graph. cuFFT gets its
 * own by a call that we do not see. */
Kernel *kernel_of(const void *handle)
{
    Kernel *kernel = handle_object(HANDLE_KERNEL, handle);
    if (kernel || !handle)
        return kernel;
    void *unknown = (void *)handle;
    const char *name = NULL;
    CUmodule module;
    CUlibrary library;
    if (cuda.cuFuncGetName && !cuda.cuFuncGetName(&name, unknown) &&
        !cuda.cuFuncGetModule(&module, unknown))
        return add_kernel(handle, module, name);
    if (cuda.cuKernelGetLibrary && !cuda.cuKernelGetName(&name, unknown) &&
        !cuda.cuKernelGetLibrary(&library, unknown))
        return add_kernel(handle, library, name);
    for (Module *each = modules; each && !kernel; each = each->next)
        if (!cuda.cuFuncGetModule || cuda.cuFuncGetModule(&module, unknown) ||
            module == each->handle)
            kernel = kernel_by_trying(handle, each);
    return kernel;
}

AFTER_SUCCESS(get_kernel)
{
    add_kernel(RESULT_OF(call, void *), call->words[1].pointer, call->words[2].pointer);
}

AFTER_SUCCESS(get_function_of_kernel)
{
    Kernel *kernel = kernel_of(call->words[1].pointer);
    Context *context = calling_context();
    if (kernel && context)
        handle_add((Handle){HANDLE_KERNEL, RESULT_OF(call, void *), kernel, context,
                            .module = kernel->module});
}

static void set_kernel(const DriverCall *call, Word handle, int index, int value)
{
    Kernel *kernel = kernel_of(handle.pointer);
    if (kernel)
        change_setting(&kernel->settings, call, index, (uint64_t)(int64_t)value);
}

AFTER_SUCCESS(set_function_attribute)
{
    set_kernel(call, call->words[0], call->words[1].integer, call->words[2].integer);
}

AFTER_SUCCESS(set_kernel_attribute)
{
    set_kernel(call, call->words[2], call->words[0].integer, call->words[1].integer);
}

AFTER_SUCCESS(set_kernel_cache)
{
    set_kernel(call, call->words[0], SETTING_CACHE_CONFIG, call->words[1].integer);
}

/* Drivers can be asked since CUDA 12.4, and refuse the first number that is too high. */
static bool ask_for_parameters(const void *value, ImageParameter *parameters, size_t *count)
{
    const Handle *handle = handle_find(HANDLE_KERNEL, value);
    if (!handle || !cuda.cuFuncGetParamInfo || !cuda.cuKernelGetParamInfo)
        return false;
    for (*count = 0; *count < MOST_PARAMETERS; ++*count) {
        size_t offset, size;
        CUresult status = handle->context
                              ? cuda.cuFuncGetParamInfo((void *)value, *count, &offset, &size)
                              : cuda.cuKernelGetParamInfo((void *)value, *count, &offset, &size);
        if (status)
            return status == CUDA_ERROR_INVALID_VALUE;
        parameters[*count] = (ImageParameter){(uint32_t)offset, (uint32_t)size};
    }
    return false;
}

/* compute-sanitizer would report the refusal as an error of the app's. */
static bool is_under_sanitizer(void)
{
    static const char prefix[] = "NV_SANITIZER_INJECTION_";
    for (char **variable = environ; variable && *variable; variable++)
        if (strncmp(*variable, prefix, strlen(prefix)) == 0)
            return true;
    return false;
}

bool find_parameters(Kernel *kernel, const void *handle, const Context *context)
{
    static ImageParameter found[MOST_PARAMETERS];
    if (kernel->values)
        return true;
    size_t count = 0, in_image = 0;
    bool is_known = !is_under_sanitizer() && ask_for_parameters(handle, found, &count);
    const CudaImage *image = count && is_known ? NULL : module_image(kernel->module, context);
    if (image && image_parameters(image, kernel->name, found, MOST_PARAMETERS, &in_image))
        count = in_image;
    else if (!is_known && !ask_for_parameters(handle, found, &count))
        return false;
    kernel->parameter_count = count;
    for (size_t i = 0; i < count; i++)
        kernel->values_size = MAX(kernel->values_size, (size_t)found[i].offset + found[i].size);
    free(kernel->parameters);
    return (kernel->parameters = copy_of(found, count * sizeof *found)) &&
           (kernel->values = new_memory(kernel->values_size));
}

static bool is_in_image(const Kernel *kernel)
{
    if (image_has_kernel(kernel->module->image, kernel->name))
        return true;
    char text[256];
    snprintf(text, sizeof text, "the kernel %.160s, which its module's image lacks", kernel->name);
    note_unsupported(text);
    return false;
}

bool define_kernel(Kernel *kernel, const Program *program)
{
    if (!kernel->id || kernel->program != program->id) {
        if (!is_in_image(kernel))
            return false;
        send_release(&kernel->id);
        kernel->program = program->id;
        kernel->id = send_new_object(
            (Outgoing){.fields = {ENTRY_KERNEL, .parent = program->id}, .text = kernel->name});
        kernel->settings.unsent = kernel->settings.given;
        kernel->has_sent_values = false;
    }
    send_settings(&kernel->settings, kernel->id);
    return true;
}
