#include "probe/cuda_driver/record/modules.h"

Module *modules;
bool has_unseen_modules;

static void drop_program(Program **place)
{
    Program *program = *place;
    *place = program->next;
    for (Kernel *kernel = program->module->kernels; kernel; kernel = kernel->next)
        if (kernel->program == program->id)
            send_release(&kernel->id);
    drop_buffers_of(program);
    send_release(&program->id);
    free(program);
}

static void drop_module(Module *module)
{
    Module **place = &modules;
    while (*place != module)
        place = &(*place)->next;
    *place = module->next;
    drop_handles_of(module);
    while (module->programs)
        drop_program(&module->programs);
    free_kernels(module);
    if (module->image)
        image_close(module->image);
    free(module->own_bytes);
    free(module);
}

void drop_programs_of(const Context *context)
{
    for (Module *module = modules, *next; module; module = next) {
        next = module->next;
        Program **place = &module->programs;
        while (*place && (*place)->context != context)
            place = &(*place)->next;
        if (module->context == context)
            drop_module(module);
        else if (*place)
            drop_program(place);
    }
}

static Module *module_owning(const void *handle)
{
    Module *module = handle_object(HANDLE_MODULE, handle);
    return module && module->handle == handle ? module : NULL;
}

static void add_handle(Module *module, const void *value, Context *context)
{
    handle_add((Handle){HANDLE_MODULE, value, module, context, .module = module});
}

Module *add_module(Module module)
{
    if (module_owning(module.handle))
        drop_module(module_owning(module.handle));
    Module **end = &modules;
    while (*end)
        end = &(*end)->next;
    if ((*end = copy_of(&module, sizeof module)))
        add_handle(*end, module.handle, module.context);
    return *end;
}

/* The driver gives out a library's module in more ways than one. */
static Module *library_with(const void *handle)
{
    for (Module *library = modules; library; library = library->next) {
        CUmodule own = NULL;
        if (!library->context && library->kernels &&
            !cuda.cuLibraryGetModule(&own, library->handle) && own == handle)
            return library;
    }
    return NULL;
}

Module *module_of(void *handle)
{
    Module *module = handle_object(HANDLE_MODULE, handle);
    Context *context = module ? NULL : calling_context();
    if (!context)
        return module;
    if ((module = library_with(handle))) {
        add_handle(module, handle, context);
        return module;
    }
    has_unseen_modules = true;
    return add_module((Module){.handle = handle, .context = context, .is_unseen = true});
}

Program *program_of(Module *module, Context *context)
{
    context = module->context ? module->context : context;
    if (!context || context->is_broken)
        return NULL;
    Program **place = &module->programs;
    while (*place && (*place)->context != context)
        place = &(*place)->next;
    if (!*place)
        *place = copy_of(&(Program){.module = module, .context = context}, sizeof **place);
    return *place;
}

Program *program_of_handle(void *handle)
{
    Module *module = module_of(handle);
    const Handle *known = module ? handle_find(HANDLE_MODULE, handle) : NULL;
    return known ? program_of(module, known->context ? known->context : calling_context()) : NULL;
}

void note_name_asked(Module *module, const char *name)
{
    module->has_new_names = true;
    module->first_name = module->first_name ? module->first_name : name;
}

BEFORE_CALL(unload_module)
{
    Module *module = module_owning(call->words[0].pointer);
    if (module)
        drop_module(module);
}

AFTER_SUCCESS(get_module_of_library)
{
    Module *library = module_owning(call->words[1].pointer);
    Context *context = calling_context();
    if (library && context)
        add_handle(library, RESULT_OF(call, CUmodule), context);
}

/* The app may now put the address anywhere, so the program is sent at once. An old runtime asks for
 * all variables at its start, used or not, and its programs wait until the address turns up. */
AFTER_SUCCESS(get_variable)
{
    Program *program = program_of_handle(call->words[2].pointer);
    const char *name = call->words[3].pointer;
    if (!program || !call->words[0].pointer)
        return;
    Buffer *variable = buffer_at(RESULT_OF(call, CUdeviceptr));
    if (!variable || variable->program != program) {
        note_name_asked(program->module, name);
        variable = add_variable(program, name);
    }
    if (variable && !variable->id && program->id)
        send_buffer(variable);
    if (!program->module->is_unseen && !use_program(program) && session.is_in_window)
        name_unsent_program(program);
}
