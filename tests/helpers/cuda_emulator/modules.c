#include "emulator.h"

enum { USUAL_SHARED_SIZE = 49152, MOST_SHARED_SIZE = 232448 };

static size_t variable_count(const ModuleCode *code)
{
    return (size_t)(code->variables_end - code->variables);
}

uint64_t device_address(const Module *module, const volatile void *pointer)
{
    const ModuleCode *code = module->program.code;
    for (size_t i = 0; i < variable_count(code); i++) {
        uint64_t offset = (uintptr_t)pointer - (uintptr_t)code->variables[i]->initial;
        if (offset < code->variables[i]->size)
            return module->addresses[i] + offset;
    }
    return (uintptr_t)pointer;
}

static void initialise_variable(const Module *module, const VariableCode *variable, uint64_t at)
{
    unsigned char *bytes = memcpy(allocate(variable->size), variable->initial, variable->size);
    for (size_t offset = 0; variable->alignment == 8 && offset < variable->size; offset += 8) {
        uint64_t word;
        memcpy(&word, bytes + offset, sizeof word);
        word = device_address(module, POINTER(word));
        memcpy(bytes + offset, &word, sizeof word);
    }
    run_copy(&(CUDA_MEMCPY3D){.srcMemoryType = CU_MEMORYTYPE_HOST,
                              .srcHost = bytes,
                              .dstMemoryType = CU_MEMORYTYPE_DEVICE,
                              .dstDevice = at,
                              .WidthInBytes = variable->size,
                              .Height = 1,
                              .Depth = 1});
    free(bytes);
}

static void end_module(void *object)
{
    const Module *module = object;
    for (size_t i = 0; i < variable_count(module->program.code); i++)
        if (module->program.code->variables[i]->space != SPACE_TEXTURE)
            free_allocation(module->addresses[i]);
}

Module *new_module(Program program, void *owner)
{
    const VariableCode *const *variables = program.code->variables;
    size_t count = variable_count(program.code);
    Module *module = new_object(sizeof *module + count * sizeof(uint64_t),
                                (Object){MODULE, current_context(), owner, end_module});
    module->program = program;
    Object texture = {TEXTURE, current_context(), .owner = module};
    for (size_t i = 0; i < count; i++)
        module->addresses[i] = variables[i]->space == SPACE_TEXTURE
                                   ? (uintptr_t)new_object(sizeof(Texture), texture)
                                   : allocate_variable(variables[i]->size, variables[i]->alignment);
    for (size_t i = 0; i < count; i++)
        if (variables[i]->space != SPACE_TEXTURE)
            initialise_variable(module, variables[i], module->addresses[i]);
    return module;
}

CUresult on_cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                               CUjit_option *names, void **values)
{
    Program program;
    TRY(load_program(image, (JitOptions){count, names, values}, &program));
    *module = new_module(program, NULL);
    return CUDA_SUCCESS;
}

CUresult on_cuModuleLoadData(CUmodule *module, const void *image)
{
    return on_cuModuleLoadDataEx(module, image, 0, NULL, NULL);
}

CUresult on_cuModuleLoad(CUmodule *module, const char *path)
{
    Program program;
    TRY(load_program_file(path, (JitOptions){0}, &program));
    *module = new_module(program, NULL);
    return CUDA_SUCCESS;
}

CUresult on_cuModuleUnload(CUmodule module)
{
    REQUIRE(object_is(module, MODULE), INVALID_HANDLE);
    REQUIRE(!module->object.owner, NOT_PERMITTED);
    TRY(wait_for_context(module->object.context));
    end_object(module);
    return CUDA_SUCCESS;
}

CUresult on_cuModuleGetLoadingMode(CUmoduleLoadingMode *mode)
{
    *mode = CU_MODULE_LAZY_LOADING;
    return CUDA_SUCCESS;
}

CUresult find_function(Function **function, Object header, Program program, const char *name)
{
    for (Function *known = NULL; (known = next_object(known, header.kind));) {
        if (known->object.owner == header.owner && !strcmp(known->code->name, name)) {
            *function = known;
            return CUDA_SUCCESS;
        }
    }
    const KernelCode *const *code = program.code->kernels;
    while (code < program.code->kernels_end && strcmp((*code)->name, name) != 0)
        code++;
    REQUIRE(code < program.code->kernels_end, NOT_FOUND);
    Function *added = *function = new_object(sizeof *added, header);
    added->code = *code;
    added->attributes[CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK] = 1024;
    added->attributes[CU_FUNC_ATTRIBUTE_NUM_REGS] = 16;
    added->attributes[CU_FUNC_ATTRIBUTE_PTX_VERSION] = 75;
    added->attributes[CU_FUNC_ATTRIBUTE_BINARY_VERSION] = (int)settings.capability;
    added->attributes[CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES] = USUAL_SHARED_SIZE;
    return CUDA_SUCCESS;
}

CUresult on_cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name)
{
    REQUIRE(object_is(module, MODULE), INVALID_HANDLE);
    REQUIRE(function && name, INVALID_VALUE);
    Object header = {FUNCTION, module->object.context, .owner = module};
    return find_function(function, header, module->program, name);
}

static CUresult find_variable(const Module *module, const char *name, bool is_texture,
                              size_t *index)
{
    REQUIRE(object_is(module, MODULE), INVALID_HANDLE);
    REQUIRE(name, INVALID_VALUE);
    const ModuleCode *code = module->program.code;
    for (*index = 0; *index < variable_count(code); ++*index)
        if (!strcmp(code->variables[*index]->name, name) &&
            (code->variables[*index]->space == SPACE_TEXTURE) == is_texture)
            return CUDA_SUCCESS;
    return CUDA_ERROR_NOT_FOUND;
}

CUresult on_cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *size, CUmodule module,
                                 const char *name)
{
    size_t index;
    TRY(find_variable(module, name, false, &index));
    if (address)
        *address = module->addresses[index];
    if (size)
        *size = module->program.code->variables[index]->size;
    return CUDA_SUCCESS;
}

CUresult on_cuModuleGetTexRef(CUtexref *texture, CUmodule module, const char *name)
{
    size_t index;
    TRY(find_variable(module, name, true, &index));
    *texture = POINTER(module->addresses[index]);
    return CUDA_SUCCESS;
}

CUresult on_cuFuncGetModule(CUmodule *module, CUfunction function)
{
    REQUIRE(object_is(function, FUNCTION), INVALID_HANDLE);
    *module = function->object.owner;
    return CUDA_SUCCESS;
}

CUresult on_cuFuncGetName(const char **name, CUfunction function)
{
    REQUIRE(object_is(function, FUNCTION), INVALID_HANDLE);
    *name = function->code->name;
    return CUDA_SUCCESS;
}

CUresult parameter_info(const Function *function, size_t index, size_t *offset, size_t *size)
{
    REQUIRE(index < MOST_PARAMETERS && function->code->parameters[index].size, INVALID_VALUE);
    *offset = function->code->parameters[index].offset;
    if (size)
        *size = function->code->parameters[index].size;
    return CUDA_SUCCESS;
}

CUresult on_cuFuncGetParamInfo(CUfunction function, size_t index, size_t *offset, size_t *size)
{
    REQUIRE(object_is(function, FUNCTION), INVALID_HANDLE);
    return parameter_info(function, index, offset, size);
}

CUresult get_attribute(const Function *function, CUfunction_attribute attribute, int *value)
{
    REQUIRE(attribute < CU_FUNC_ATTRIBUTE_MAX, INVALID_VALUE);
    *value = function->attributes[attribute];
    return CUDA_SUCCESS;
}

CUresult set_attribute(Function *function, CUfunction_attribute attribute, int value)
{
    REQUIRE(attribute >= CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES &&
                attribute < CU_FUNC_ATTRIBUTE_MAX && value <= MOST_SHARED_SIZE,
            INVALID_VALUE);
    function->attributes[attribute] = value;
    return CUDA_SUCCESS;
}

CUresult on_cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction function)
{
    REQUIRE(object_is(function, FUNCTION), INVALID_HANDLE);
    return get_attribute(function, attribute, value);
}

CUresult on_cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value)
{
    REQUIRE(object_is(function, FUNCTION), INVALID_HANDLE);
    return set_attribute(function, attribute, value);
}

CUresult on_cuFuncSetCacheConfig(CUfunction function, CUfunc_cache choice)
{
    REQUIRE(object_is(function, FUNCTION), INVALID_HANDLE);
    return on_cuCtxSetCacheConfig(choice);
}
