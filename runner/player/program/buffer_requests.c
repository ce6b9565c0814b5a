#include "player/program/buffer_requests.h"

#include "player/program/back_end.h"

#include <errno.h>
#include <string.h>

static bool find_buffer(Play *play, uint64_t id, const BufferState **buffer)
{
    play_enter_phase(play, PHASE_PLAYING);
    if (!(*buffer = state_buffer(play->state, (ObjectId)id)))
        play_stop(play, PLAY_CANNOT, "the recording has no buffer %u here", (ObjectId)id);
    return *buffer;
}

static bool make_room(Play *play, SharedView *contents, const BufferState *buffer, uint64_t size)
{
    return view_reserve(contents, size) ||
           play_stop(play, PLAY_CANNOT, "this host lacks the memory for a copy of buffer %u: %s",
                     buffer->id, strerror(errno));
}

static bool move_ranges(Play *play, SharedView *contents, const BufferState *buffer,
                        ByteRanges ranges, bool writes, uint64_t *size)
{
    *size = 0;
    FOR_EACH (range, ranges) {
        if (range->offset > buffer->size || range->size > buffer->size - range->offset)
            return play_stop(play, PLAY_CANNOT, "a range lies outside buffer %u", buffer->id);
        *size += range->size;
    }
    return make_room(play, contents, buffer, *size) &&
           (writes ? play->api->write(play, buffer->id, ranges, contents->start)
                   : play->api->read(play, buffer->id, ranges, contents->start));
}

static bool move_whole(Play *play, SharedView *contents, const BufferState *buffer, bool writes,
                       uint64_t *size)
{
    ByteRange whole = {0, buffer->size};
    return move_ranges(play, contents, buffer, (ByteRanges){&whole, 1, 1}, writes, size);
}

bool serve_buffer(Play *play, SharedView *contents, const MessageHeader *request, Bytes body,
                  uint64_t *number)
{
    SCOPED_ARENA(scratch);
    const BufferState *buffer;
    ByteRanges ranges = {0};
    uint64_t size = 0;
    if (!find_buffer(play, request->number, &buffer))
        return false;
    switch (request->type) {
    case REQUEST_READ:
        return move_whole(play, contents, buffer, false, number);
    case REQUEST_WRITE:
        body_take(&body, &size, sizeof size);
        return size == buffer->size
                   ? move_whole(play, contents, buffer, true, number)
                   : play_stop(play, PLAY_CANNOT, "the new content of buffer %u has another size",
                               buffer->id);
    case REQUEST_READ_RANGES:
    case REQUEST_WRITE_RANGES:
        for (ByteRange range; body_take(&body, &range, sizeof range);)
            *LIST_ADD(&scratch, &ranges) = range;
        return move_ranges(play, contents, buffer, ranges, request->type == REQUEST_WRITE_RANGES,
                           number);
    default:
        break;
    }
    if (!play->api->address)
        return play_stop(play, PLAY_CANNOT, "only CUDA's buffers have pages and addresses");
    if (request->type == REQUEST_ADDRESS)
        return play->api->address(play, buffer->id, number);
    *number = page_count(buffer->size) * sizeof(uint64_t);
    return make_room(play, contents, buffer, *number) &&
           play->api->page_checksums(play, buffer->id, (uint64_t *)(void *)contents->start);
}

bool add_checksums(Play *play, SharedView *contents, Arena *arena, Bytes ids, Buffer *reply)
{
    ObjectIds buffers = {0};
    uint64_t *checksums = arena_alloc(arena, ids.size / sizeof(ObjectId) * sizeof *checksums);
    for (ObjectId id; body_take(&ids, &id, sizeof id); *LIST_ADD(arena, &buffers) = id) {
        const BufferState *buffer;
        uint64_t size;
        if (!find_buffer(play, id, &buffer))
            return false;
        if (play->api->checksums)
            continue;
        if (!move_whole(play, contents, buffer, false, &size))
            return false;
        checksums[buffers.count] = exact_checksum((Bytes){contents->start, size});
    }
    if (buffers.count && play->api->checksums && !play->api->checksums(play, buffers, checksums))
        return false;
    buffer_add(arena, reply, (const char *)checksums, buffers.count * sizeof *checksums);
    return true;
}
