#include "player/program/opencl/opencl.h"

Object *object_add(BackEnd *cl, ObjectId id, EntryType type, Object *context, void *handle)
{
    Object *object = malloc(sizeof *object);
    if (!object)
        out_of_memory();
    *object = (Object){.id = id, .type = type, .handle = handle};
    object->context = context ? context : object;
    object->context->users++;
    *(Object **)table_put(cl->objects, id) = object;
    if (type == ENTRY_BUFFER)
        *LIST_ADD(cl->play->arena, &cl->buffers) = object;
    return object;
}

static Object *object_of_any_type(BackEnd *cl, ObjectId id)
{
    Object **found = id ? table_find(cl->objects, id) : NULL;
    return found ? *found : NULL;
}

Object *object_find(BackEnd *cl, ObjectId id, EntryType type)
{
    Object *object = object_of_any_type(cl, id);
    return object && object->type == type ? object : NULL;
}

cl_int object_get(BackEnd *cl, ObjectId id, EntryType type, Object **object)
{
    *object = object_find(cl, id, type);
    return *object
               ? CL_SUCCESS
               : STOP(cl, PLAY_CANNOT,
                      "the app used object %u, which it had released or had failed to make", id);
}

static void leave_context(BackEnd *cl, Object *context)
{
    if (--context->users)
        return;
    if (context->own_queue)
        cl->api.clReleaseCommandQueue(context->own_queue);
    cl->api.clReleaseContext(context->handle);
    table_remove(cl->objects, context->id);
    free(context);
}

/* Commands that still run may use the host's memory, or write to the guard zones. */
static cl_int release_buffer(BackEnd *cl, Object *buffer)
{
    cl_int status = buffer->host_memory || buffer->whole ? finish_all(cl) : CL_SUCCESS;
    if (status || (status = check_guard_zones(cl, buffer)))
        return status;
    for (size_t i = cl->transfers.count; i--;)
        if (cl->transfers.items[i].is_map && cl->transfers.items[i].buffer == buffer->id)
            transfer_remove(cl, &cl->transfers.items[i]);
    size_t index = cl->buffers.count - 1;
    while (cl->buffers.items[index] != buffer)
        index--;
    cl->buffers.items[index] = cl->buffers.items[--cl->buffers.count];
    if (buffer->handle) {
        cl->api.clReleaseMemObject(buffer->handle);
        cl->buffer_bytes -= buffer->size;
    }
    if (buffer->whole)
        cl->api.clReleaseMemObject(buffer->whole);
    free(buffer->host_memory);
    return CL_SUCCESS;
}

static cl_int release_handle(BackEnd *cl, Object *object)
{
    if (object->type == ENTRY_BUFFER)
        return release_buffer(cl, object);
    if (object->type == ENTRY_KERNEL)
        return CALL(cl, clReleaseKernel, object->handle);
    if (object->type == ENTRY_SOURCE)
        return object->handle ? CALL(cl, clReleaseProgram, object->handle) : CL_SUCCESS;
    cl_int status = finish_queue(cl, object);
    return status ? status : CALL(cl, clReleaseCommandQueue, object->handle);
}

cl_int release_object(BackEnd *cl, const Entry *entry)
{
    Object *object = object_of_any_type(cl, entry->fields.object);
    if (!object || entry->status)
        return entry->status;
    Object *context = object->context;
    if (object == context) {
        /* An app can go on using a context for as long as one of its objects is left. */
        if (context->is_released)
            return CL_SUCCESS;
        context->is_released = true;
    } else {
        cl_int status = release_handle(cl, object);
        if (status)
            return status;
        table_remove(cl->objects, object->id);
        free(object);
    }
    leave_context(cl, context);
    return CL_SUCCESS;
}
