/* Sends the state of all live objects, so that a player can begin in the middle of a run. Kernels
 * and streams follow when they are next used. */
#include "probe/cuda_driver/record/commands.h"
#include "probe/cuda_driver/record/modules.h"
#include "probe/cuda_driver/record/waits.h"

#define FOR_EACH_PROGRAM(program)                                                                  \
    for (Module *module = modules; module; module = module->next)                                  \
        for (Program *program = module->programs; program; program = program->next)

static void finish_contexts(void)
{
    for (Context *context = contexts; context; context = context->next) {
        CUresult status = context->is_broken ? CUDA_SUCCESS : wait_as_probe(context, NULL);
        note_own_failure("the state at the start of the window", "cuCtxSynchronize", status);
        if (cuda_error_is_sticky(status))
            note_unsupported("a window that begins after a command has failed");
    }
}

/* A player translates pointers by the buffers that it knows, so all come before any contents. */
static void define_objects(void)
{
    FOR_EACH_PROGRAM (program)
        if (program->is_used && !program->context->is_broken)
            define_program(program);
    FOR_EACH (range, buffers)
        if (!((Buffer *)*range)->program && !(*range)->context->is_broken)
            send_buffer((Buffer *)*range);
}

void begin_window(void)
{
    finish_contexts();
    session.is_in_window = true;
    define_objects();
    send_window();
    FOR_EACH (range, buffers) {
        const Buffer *buffer = (const Buffer *)*range;
        if (buffer->id && !buffer->is_untouched)
            send_contents(buffer, 0);
    }
    FOR_EACH_PROGRAM (program)
        send_textures(program);
    send_textures(NULL);
}
