/* Sends the state of all live objects, so that a player can begin in the middle of a run. */
#include "probe/opencl/record/commands.h"

/* With a user event, which makes a recording incomplete, this wait might never end. */
static void finish_queues(void)
{
    FOR_EACH_OBJECT (queue) {
        if (queue->kind != OBJECT_QUEUE || !queue->handle || !queue->app_references ||
            session.is_incomplete)
            continue;
        own_wait_begins();
        if (onward.clFinish(queue->handle) != CL_SUCCESS)
            note_unsupported("a window that begins after a command has failed");
        own_wait_ends();
    }
}

/* The driver may have freed a buffer that only a kernel's argument still names. */
static bool is_lost_buffer(const Object *object)
{
    return object->kind == OBJECT_BUFFER && !object->app_references;
}

/* Dropping one object's definitions may free the objects that they name. */
static void drop_all_definitions(void)
{
    for (Object *object = object_hold(oldest_object); object;) {
        drop_definitions(object, 0, SIZE_MAX);
        Object *next = object_hold(object->newer);
        object_let_go(object);
        object = next;
    }
}

void begin_window(void)
{
    finish_queues();
    session.is_in_window = true;
    FOR_EACH_OBJECT (object)
        if (!is_lost_buffer(object))
            send_definitions(object);
    send_window();
    FOR_EACH_OBJECT (buffer)
        if (buffer->kind == OBJECT_BUFFER && buffer->id && buffer->handle &&
            !buffer->buffer.is_untouched && !send_contents(buffer, 0))
            note_unsupported("a buffer that could not be read when the window began");
    FOR_EACH_OBJECT (kernel)
        if (kernel->kind == OBJECT_KERNEL)
            send_arguments(kernel);
    drop_all_definitions();
    let_go_of_saved_programs();
}
