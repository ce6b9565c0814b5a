/* Loads a module when it is first needed, since an app may have many that it never uses. */
#include "player/program/cuda/cuda.h"

#include "values/kernel_hints.h"

static Module *module_of(const Cuda *cuda, ObjectId id)
{
    Module **module = table_find(cuda->modules, id);
    return module ? *module : NULL;
}

static void *option_value(uintptr_t number)
{
    return (void *)number; /* NOLINT(performance-no-int-to-ptr) */
}

static CUresult load_code(Cuda *cuda, const void *code, bool optimises, CUmodule *handle)
{
    char *log = cuda->load_log;
    *log = '\0';
    CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
                              CU_JIT_OPTIMIZATION_LEVEL};
    void *values[] = {log, option_value(sizeof cuda->load_log - 1), option_value(0)};
    CUresult status = CALL(cuda, cuModuleLoadDataEx, handle, code, COUNT_OF(options) - optimises,
                           options, values);
    if (status)
        cuda->build_log = text_copy(cuda->play->arena, log);
    return status;
}

/* The driver keeps what it has compiled by the text, so each level gets a text of its own. */
static CUresult compile_ptx(Cuda *cuda, Module *module)
{
    const char *ptx = image_ptx(module->image);
    if (!cuda->optimises)
        ptx = text_format(cuda->play->arena, "%s\n// " FROM_PTX_UNOPTIMISED "\n", ptx);
    return load_code(cuda, ptx, cuda->optimises, &module->handle);
}

/* A driver may refuse an image for many a reason that is no fault of its own. */
static bool is_failed_build(const Cuda *cuda, CUresult status, bool is_from_ptx)
{
    if (is_from_ptx || !cuda->is_recorded_model)
        return false;
    return status == CUDA_ERROR_INVALID_PTX ||
           (cuda->is_recorded_device && status == CUDA_ERROR_INVALID_IMAGE);
}

static const char *reason_text(CUresult status)
{
    switch (status) {
    case CUDA_ERROR_NO_BINARY_FOR_GPU:
        return "has no code for this card";
    case CUDA_ERROR_UNSUPPORTED_PTX_VERSION:
        return "needs a newer driver";
    case CUDA_ERROR_OUT_OF_MEMORY:
        return "does not fit in the card's memory";
    default:
        return "does not load";
    }
}

static CUresult stop_for_module(Cuda *cuda, const Module *module, CUresult status, bool is_from_ptx)
{
    Play *play = cuda->play;
    play_stop(play, is_failed_build(cuda, status, is_from_ptx) ? PLAY_BUILD_FAILED : PLAY_CANNOT,
              "a module %s: it has %s, and %s is sm_%u; %s", reason_text(status),
              image_contents_text(module->image), cuda->identity.name, cuda->identity.capability,
              cuda_failure_text(cuda, status));
    play->stop.status = status;
    play->stop.log = cuda->build_log;
    return STOPPED;
}

/* A variable that this code lacks stops the play only once it is needed. */
static CUresult place_variable(Cuda *cuda, const Module *module, DeviceBuffer *variable)
{
    CUdeviceptr address = 0;
    size_t size = 0;
    CUresult status =
        CALL(cuda, cuModuleGetGlobal_v2, &address, &size, module->handle, variable->state->name);
    const Extent *other = extent_of(&cuda->actual.translation, address);
    if (!status && address && size >= variable->state->size && !(other && other->start == address))
        place_buffer(cuda, variable, address);
    return status == CUDA_ERROR_NOT_FOUND ? CUDA_SUCCESS : status;
}

CUresult add_variable(Cuda *cuda, DeviceBuffer *variable)
{
    Module *module = module_of(cuda, variable->state->module->id);
    *LIST_ADD(cuda->play->arena, &module->variables) = variable->state->id;
    return module->handle ? place_variable(cuda, module, variable) : CUDA_SUCCESS;
}

static CUresult load(Cuda *cuda, Module *module)
{
    Bytes binary = module->state->binary;
    if (!(module->image = image_open(binary.start, binary.size, cuda->identity.capability)))
        return STOP(cuda, PLAY_CANNOT, "the recording has a module whose image cannot be read");
    bool is_from_ptx = cuda->uses_ptx && image_ptx(module->image);
    if (cuda->uses_ptx && !is_from_ptx)
        play_remark(cuda->play, "module %u has no PTX for this card, so it ran as it is: it has %s",
                    module->state->id, image_contents_text(module->image));
    play_enter_phase(cuda->play, PHASE_BUILDING);
    CUresult status = is_from_ptx ? compile_ptx(cuda, module)
                                  : load_code(cuda, binary.start, true, &module->handle);
    play_enter_phase(cuda->play, PHASE_PLAYING);
    if (status > 0 && !cuda_error_is_sticky(status))
        return stop_for_module(cuda, module, status, is_from_ptx);
    FOR_EACH (id, module->variables) {
        DeviceBuffer *variable = table_find(cuda->buffers, *id);
        if (variable && !status)
            status = place_variable(cuda, module, variable);
    }
    return status;
}

CUresult loaded_module(Cuda *cuda, ObjectId id, Module **module)
{
    if (!(*module = module_of(cuda, id)))
        return STOP(cuda, PLAY_CANNOT, "the app used a module that it had unloaded");
    return (*module)->handle ? CUDA_SUCCESS : load(cuda, *module);
}

static CUresult repeat_failed_load(Cuda *cuda, const Entry *entry)
{
    AUTO_FREE void *bytes = NULL;
    if (!play_unpack(cuda->play, entry->data, &bytes))
        return STOPPED;
    CudaImage *image = image_open(bytes, entry->data.size, cuda->identity.capability);
    cuda->last_call = "the loading of a damaged image";
    if (!image)
        return entry->status;
    image_close(image);
    CUmodule handle;
    play_enter_phase(cuda->play, PHASE_BUILDING);
    CUresult status = load_code(cuda, bytes, true, &handle);
    return status ? status : CALL(cuda, cuModuleUnload, handle);
}

CUresult add_module(Cuda *cuda, const Entry *entry)
{
    if (entry->status)
        return repeat_failed_load(cuda, entry);
    Module module = {.state = state_program(cuda->play->state, entry->fields.object)};
    *(Module **)table_put(cuda->modules, module.state->id) = ARENA_COPY(cuda->play->arena, module);
    return CUDA_SUCCESS;
}

CUresult remove_module(Cuda *cuda, ObjectId id)
{
    Module *module = module_of(cuda, id);
    if (!module)
        return CUDA_SUCCESS;
    CUresult status = module->handle ? await_all(cuda) : CUDA_SUCCESS;
    FOR_EACH (variable, module->variables)
        if (!status)
            status = remove_buffer(cuda, *variable);
    if (!status && module->handle)
        status = CALL(cuda, cuModuleUnload, module->handle);
    image_close(module->image);
    table_remove(cuda->modules, id);
    return status;
}

KernelHabits kernel_habits(Play *play, const KernelState *kernel)
{
    const Module *module = module_of(play->back_end, kernel->program->id);
    KernelTraits traits = image_kernel_traits(module->image, kernel->name);
    ValueHints hints = hints_of_traits(traits);
    return (KernelHabits){.hints = hints,
                          .shows_atomics = traits.is_from_ptx && hints.uses_atomics,
                          .rounds_by_chance = traits.is_from_ptx && traits.uses_real_atomics};
}
