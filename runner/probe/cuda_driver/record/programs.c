/* Sends a module's image and its variables, when the app first uses them. */
#include "probe/cuda_driver/record/modules.h"
#include "probe/cuda_driver/record/waits.h"

#include <string.h>

const CudaImage *module_image(Module *module, const Context *context)
{
    if (!module->bytes && module->is_unseen && module->has_new_names)
        find_unseen_image(module, context->capability);
    module->has_new_names = false;
    if (module->bytes && !module->image &&
        !(module->image = image_open(module->bytes, module->size, context->capability)))
        module->bytes = NULL;
    return module->image;
}

void name_unsent_program(const Program *program)
{
    const Module *module = program->module;
    note_unsupported(!module->is_unseen ? "a module whose image could not be read"
                     : module->has_several_images
                         ? "a module that the app's CUDA runtime loaded unseen, and that more than "
                           "one image in the app could be"
                         : "a module that the app's CUDA runtime loaded unseen, and whose image "
                           "was not found in the app");
}

Buffer *add_variable(Program *program, const char *name)
{
    const Module *module = program->module;
    CUdeviceptr address = 0;
    size_t size = 0;
    SCOPED_OWN_WORK(program->context);
    CUresult status = module->context
                          ? cuda.cuModuleGetGlobal_v2(&address, &size, module->handle, name)
                          : cuda.cuLibraryGetGlobal(&address, &size, module->handle, name);
    /* The driver drops variables that no kernel needs, when it compiles PTX. */
    if (status != CUDA_ERROR_NOT_FOUND)
        note_own_failure("a module's variable",
                         module->context ? "cuModuleGetGlobal" : "cuLibraryGetGlobal", status);
    if (status || !size)
        return NULL;
    Buffer *known = range_overlapping(&buffers, address, size);
    if (known && known->program == program)
        return known;
    char *own_name = copy_of(name, strlen(name) + 1);
    Buffer variable = {{address, size, program->context}, .program = program, .name = own_name};
    return own_name ? add_buffer(variable) : NULL;
}

bool define_program(Program *program)
{
    Module *module = program->module;
    const CudaImage *image = module_image(module, program->context);
    if (!image)
        return false;
    if (image_hidden_state(image))
        note_unsupported(image_hidden_state(image));
    size_t count;
    const ImageVariable *variables = image_variables(image, &count);
    for (size_t i = 0; i < count; i++)
        add_variable(program, variables[i].name);
    program->id =
        send_new_object((Outgoing){.fields = {ENTRY_BINARY, .parent = context_id(program->context)},
                                   .data = module->bytes,
                                   .data_size = module->size});
    FOR_EACH (range, buffers)
        if (((Buffer *)*range)->program == program)
            send_buffer((Buffer *)*range);
    return program->id;
}

static void send_variables(const Program *program)
{
    FOR_EACH (range, buffers)
        if (((Buffer *)*range)->program == program)
            send_contents((Buffer *)*range, 0);
}

bool use_program(Program *program)
{
    if (program->id)
        return true;
    if (!session.is_in_window || !define_program(program)) {
        program->is_used = true;
        return false;
    }
    if (program->is_used) {
        CUresult status = wait_as_probe(program->context, NULL);
        note_own_failure("the values of a module's variables", "cuCtxSynchronize", status);
        send_variables(program);
    }
    send_textures(program);
    return true;
}
