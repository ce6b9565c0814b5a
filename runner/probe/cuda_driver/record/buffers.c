#include "probe/cuda_driver/record/commands.h"
#include "probe/cuda_driver/record/modules.h"
#include "probe/cuda_driver/record/waits.h"

Ranges buffers;
static size_t untouched_count;

Buffer *buffer_at(uint64_t address)
{
    return range_overlapping(&buffers, address, 1);
}

static void touch(Buffer *buffer)
{
    untouched_count -= buffer->is_untouched;
    buffer->is_untouched = false;
}

static void drop_buffer(Buffer *buffer)
{
    touch(buffer);
    send_release(&buffer->id);
    ranges_remove(&buffers, &buffer->range);
    free(buffer->name);
    free(buffer);
}

void drop_buffers_of(const void *context_or_program)
{
    for (size_t i = buffers.count; i--;) {
        Buffer *buffer = (Buffer *)buffers.items[i];
        if (buffer->range.context == context_or_program || buffer->program == context_or_program)
            drop_buffer(buffer);
    }
}

Buffer *add_buffer(Buffer buffer)
{
    for (Buffer *old; (old = range_overlapping(&buffers, buffer.range.start, buffer.range.size));)
        drop_buffer(old);
    Buffer *added = copy_of(&buffer, sizeof buffer);
    if (added && ranges_add(&buffers, &added->range)) {
        untouched_count += buffer.is_untouched;
        return added;
    }
    free(buffer.name);
    free(added);
    return NULL;
}

void send_buffer(Buffer *buffer)
{
    EntryFields fields = {ENTRY_BUFFER, .parent = context_id(buffer->range.context),
                          .other = buffer->program ? buffer->program->id : 0,
                          .offset = buffer->range.start, .size = buffer->range.size};
    buffer->id = send_new_object((Outgoing){.fields = fields, .text = buffer->name});
}

static void send_leftovers(const Buffer *buffer)
{
    const Stream *stream = stream_numbered(buffer->stream);
    CUresult status = stream ? wait_for_stream_as_probe(stream) : CUDA_SUCCESS;
    note_own_failure("what the driver left in a buffer", "cuStreamSynchronize", status);
    if (!status)
        send_contents(buffer, FLAG_UNINITIALISED);
}

bool use_buffer(Buffer *buffer, bool overwrites_all)
{
    if (buffer->program)
        return use_program(buffer->program);
    if (buffer->is_untouched && !overwrites_all && session.is_in_window && buffer->id &&
        !buffer->range.context->is_broken)
        send_leftovers(buffer);
    touch(buffer);
    return true;
}

void use_all_buffers(void)
{
    for (size_t i = 0; untouched_count && i < buffers.count; i++)
        if (((Buffer *)buffers.items[i])->is_untouched)
            use_buffer((Buffer *)buffers.items[i], false);
}

/* Gives false if the buffer has only been added to a graph. */
static bool note_allocation(const DriverCall *call, const Work *work, CUresult status)
{
    SCOPED_LOCK(is_locked);
    if (is_locked && status)
        note_failure(call, status);
    if (!is_locked || status || (work->stream && is_being_captured(work->stream)))
        return false;
    const Stream *stream = work->stream ? stream_of(work->stream) : NULL;
    Buffer buffer = {{work->address, work->size, stream ? stream->context : calling_context()},
                     .is_untouched = true,
                     .stream = stream ? stream->number : 0};
    Buffer *added = buffer.range.context && work->size ? add_buffer(buffer) : NULL;
    if (added && session.is_in_window)
        send_buffer(added);
    return added;
}

static CUresult allocation_returned(const DriverCall *call, CUresult status, size_t size)
{
    Work work = {WORK_NEW_BUFFER, .address = status || !size ? 0 : RESULT_OF(call, CUdeviceptr),
                 .size = size};
    if (call->function->stream_argument != NO_STREAM)
        work.stream = stream_of_call(call);
    return note_allocation(call, &work, status) && is_forcing ? forcing_after(&work, status)
                                                              : status;
}

CUresult allocate(DriverCall *call)
{
    return allocation_returned(call, call_driver(call), call->words[1].number);
}

CUresult allocate_rows(DriverCall *call)
{
    CUresult status = call_driver(call);
    const size_t *pitch = call->words[1].pointer;
    return allocation_returned(call, status, status ? 0 : *pitch * call->words[3].number);
}

static Buffer *allocation_at(uint64_t address)
{
    Buffer *buffer = buffer_at(address);
    return buffer && !buffer->program && buffer->range.start == address ? buffer : NULL;
}

/* Another thread may have been given the address again by now. */
static void note_freed(uint64_t address, const Buffer *freed, ObjectId id)
{
    SCOPED_LOCK(is_locked);
    Buffer *buffer = is_locked ? allocation_at(address) : NULL;
    if (buffer && buffer == freed && (buffer->id == id || !id))
        drop_buffer(buffer);
}

/* The driver first waits for all work, except for memory that was allocated in a stream's order. */
CUresult free_buffer(DriverCall *call)
{
    Wait wait = {.is_implied = true};
    const Buffer *buffer = NULL;
    ObjectId id = 0;
    {
        SCOPED_LOCK(is_locked);
        if (is_locked && !has_driver_ended() && (buffer = allocation_at(call->words[0].number))) {
            id = buffer->id;
            cover_context(&wait,
                          buffer->stream ? NULL : known_context(buffer->range.context->handle));
            begin_wait(&wait);
        }
    }
    CUresult status = end_wait(&wait, call, call_driver(call));
    if (!status && buffer)
        note_freed(call->words[0].number, buffer, id);
    return status;
}

/* A player waits for all work before it releases a buffer. */
BEFORE_CALL(free_buffer_in_stream)
{
    Buffer *buffer = allocation_at(call->words[0].number);
    if (buffer && !buffer->range.context->is_broken && !is_being_captured(stream_of_call(call)))
        drop_buffer(buffer);
}

/* The properties of a pool begin like those of an allocation. */
AFTER_SUCCESS(create_pool)
{
    const CUmemAllocationProp *properties = call->words[1].pointer;
    if (properties->type != CU_MEM_ALLOCATION_TYPE_PINNED ||
        properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE)
        note_lacking(call, REACHABLE_HOST_MEMORY);
}
