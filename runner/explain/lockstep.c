#include "explain/lockstep.h"

#include <string.h>

enum { COMMANDS_PER_STATUS = 16, LAUNCHES_PER_LOOK = 256 };

/* A command overwrites its inputs, so a copy of them is kept until it is known to be right. */
typedef struct {
    Arena memory;
    unsigned char *bytes;
    size_t size;
    uint64_t checksum;
    bool is_known; /* Both sides hold these bytes, or have been made to. */
    bool is_stale; /* Both sides hold the same, but no longer these bytes. */
} BufferCopy;

static void release_copy(void *copy)
{
    arena_release(&((BufferCopy *)copy)->memory);
    *(BufferCopy *)copy = (BufferCopy){0};
}

static BufferCopy *copy_of(Lockstep *lockstep, ObjectId id)
{
    char name[16];
    snprintf(name, sizeof name, "%u", id);
    BufferCopy *copy = (BufferCopy *)index_find(&lockstep->copies, name);
    if (copy)
        return copy;
    copy = arena_alloc(&lockstep->memory, sizeof *copy);
    arena_on_release(&lockstep->memory, release_copy, copy);
    index_add(&lockstep->memory, &lockstep->copies, text_copy(&lockstep->memory, name), copy);
    return copy;
}

/* The sides may fill new buffers with different bytes. Where both fills are still there, nothing
 * has been written, and that is no difference. This gives `source` with the `target` side's own
 * fill in those places. */
static Bytes with_own_fill(Lockstep *lockstep, Bytes source, Bytes target, int target_side)
{
    const PlayerOptions *own = &lockstep->sides[target_side].options,
                        *other = &lockstep->sides[1 - target_side].options;
    unsigned char *bytes = arena_copy(&lockstep->step_memory, source.start, source.size);
    for (size_t i = 0; own->fills && other->fills && i < source.size; i++)
        if (source.start[i] == other->fill && target.start[i] == own->fill)
            bytes[i] = own->fill;
    return (Bytes){.start = bytes, .size = source.size};
}

static bool make_tested_equal(Lockstep *lockstep, ObjectId id, Bytes trusted)
{
    Player *player = &lockstep->players[TESTED];
    Bytes tested;
    if (!lockstep->sides[TESTED].options.fills)
        return player_write(player, id, trusted);
    return player_read(player, id, &tested) &&
           player_write(player, id, with_own_fill(lockstep, trusted, tested, TESTED));
}

static bool fetch_input(Lockstep *lockstep, SteppedBuffer *buffer)
{
    BufferCopy *copy = copy_of(lockstep, buffer->id);
    if (!copy->is_known || copy->is_stale) {
        Bytes content;
        if (!player_read(&lockstep->players[TRUSTED], buffer->id, &content) ||
            (!copy->is_known && !make_tested_equal(lockstep, buffer->id, content)))
            return false;
        if (!copy->bytes)
            copy->bytes = arena_alloc(&copy->memory, content.size);
        memcpy(copy->bytes, content.start, content.size);
        copy->size = content.size;
        copy->checksum = exact_checksum(content);
        copy->is_known = true;
        copy->is_stale = false;
    }
    buffer->before = (Bytes){.start = copy->bytes, .size = copy->size};
    return true;
}

static bool fetch_outputs(Lockstep *lockstep, SteppedBuffer *buffer)
{
    Bytes tested, trusted;
    if (!player_read(&lockstep->players[TESTED], buffer->id, &tested) ||
        !player_read(&lockstep->players[TRUSTED], buffer->id, &trusted))
        return false;
    tested = with_own_fill(lockstep, tested, trusted, TRUSTED);
    if (memcmp(tested.start, trusted.start, trusted.size) == 0)
        return true;
    buffer->after[TESTED] = tested;
    buffer->after[TRUSTED] = bytes_copy(&lockstep->step_memory, trusted);
    return make_tested_equal(lockstep, buffer->id, buffer->after[TRUSTED]);
}

static bool play_both(Lockstep *lockstep, EntryNumber last, ObjectIds ids, uint64_t **checksums)
{
    bool played = true;
    for (int side = 0; side < SIDE_COUNT; side++)
        played &= player_ask(&lockstep->players[side], last, ids);
    for (int side = 0; side < SIDE_COUNT; side++)
        played &= !lockstep->players[side].stop.ending &&
                  player_answer(&lockstep->players[side], checksums[side]);
    return played;
}

/* A launch that leaves its buffers may have changed this one. The command must not be blamed for
 * that, so the buffer is made equal again. */
static void check_input(Lockstep *lockstep, ObjectId id, uint64_t tested, uint64_t trusted)
{
    BufferCopy *copy = copy_of(lockstep, id);
    copy->is_stale |= copy->checksum != trusted;
    if (!copy->is_known || tested == trusted || lockstep->sides[TESTED].options.fills)
        return;
    lockstep->stray_changes++;
    copy->is_known = false;
}

static bool step(Lockstep *lockstep)
{
    Arena *arena = &lockstep->step_memory;
    const Entry *entry = lockstep->walk.entry;
    ObjectIds ids = buffers_of_command(arena, lockstep->walk.state, entry);
    uint64_t *checksums[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++)
        checksums[side] = arena_alloc(arena, (ids.count + 1) * sizeof(uint64_t));
    if (!play_both(lockstep, entry->number - 1, ids, checksums))
        return false;
    for (size_t i = 0; i < ids.count; i++) {
        SteppedBuffer *buffer = LIST_ADD(arena, &lockstep->buffers);
        buffer->id = ids.items[i];
        check_input(lockstep, buffer->id, checksums[TESTED][i], checksums[TRUSTED][i]);
        if (!fetch_input(lockstep, buffer))
            return false;
    }
    if (!play_both(lockstep, entry->number, ids, checksums))
        return false;
    for (size_t i = 0; i < ids.count; i++)
        if (checksums[TESTED][i] != checksums[TRUSTED][i] &&
            !fetch_outputs(lockstep, &lockstep->buffers.items[i]))
            return false;
    return true;
}

void lockstep_begin(Lockstep *lockstep, Inquiry *inquiry, const FreePlay *play, EntryNumber after)
{
    *lockstep = (Lockstep){.inquiry = inquiry, .sides = play->sides, .last = LAST_ENTRY};
    FOR_EACH_ROW (stop, play->stops)
        if (stop->ending && stop->entry <= lockstep->last)
            lockstep->last = stop->entry ? stop->entry - 1 : 0;
    lockstep->walk = walk_begin(&lockstep->memory, inquiry->recording);
    for (int side = 0; side < SIDE_COUNT; side++)
        start_player(&lockstep->memory, inquiry, &play->sides[side], &lockstep->players[side]);
    if (!after)
        return;
    /* The players and the walk get there at the same time. */
    FOR_EACH_ROW (player, lockstep->players)
        player_ask(player, after, (ObjectIds){0});
    walk_to(&lockstep->walk, after);
    FOR_EACH_ROW (player, lockstep->players)
        if (!player->stop.ending)
            player_answer(player, NULL);
}

void lockstep_end(Lockstep *lockstep)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        player_end(&lockstep->players[side]);
    arena_release(&lockstep->step_memory);
    arena_release(&lockstep->memory);
}

static bool has_stopped(const Lockstep *lockstep)
{
    return lockstep->players[TESTED].stop.ending || lockstep->players[TRUSTED].stop.ending;
}

static bool reads_right(const Lockstep *lockstep, int side)
{
    const Entry *entry = lockstep->walk.entry;
    const Player *player = &lockstep->players[side];
    uint64_t offset = entry->fields.offset, size = entry->fields.size;
    if (!player->read_backs.count || !lockstep->buffers.count)
        return true;
    const ReadBack *last = &player->read_backs.items[player->read_backs.count - 1];
    Bytes held = lockstep->buffers.items->before;
    return last->entry != entry->number || offset > held.size || size > held.size - offset ||
           last->checksums.exact ==
               exact_checksum((Bytes){.start = held.start + offset, .size = size});
}

bool lockstep_next_difference(Lockstep *lockstep)
{
    const Entry *entry;
    while (!has_stopped(lockstep) && (entry = walk_next(&lockstep->walk)) &&
           entry->number <= lockstep->last) {
        EntryType type = entry->fields.type;
        if (type == ENTRY_CONTENTS || type == ENTRY_RELEASE)
            release_copy(copy_of(lockstep, entry->fields.object));
        bool is_read =
            type == ENTRY_READ && !entry->status && !lockstep->sides[TESTED].options.fills;
        if (!is_read && !changes_buffers(entry))
            continue;
        if (lockstep->commands++ % COMMANDS_PER_STATUS == 0)
            show_launch(lockstep->inquiry, "comparing", entry->launch);
        arena_release(&lockstep->step_memory);
        lockstep->buffers = (SteppedBuffers){0};
        if (!step(lockstep))
            return false;
        FOR_EACH (buffer, lockstep->buffers)
            if (buffer->after[TESTED].size)
                return true;
        lockstep->read_is_wrong =
            is_read && !reads_right(lockstep, TESTED) && reads_right(lockstep, TRUSTED);
        if (lockstep->read_is_wrong)
            return true;
    }
    return false;
}

bool lockstep_check(const Lockstep *lockstep, Error *error)
{
    return walk_check(&lockstep->walk, error) &&
           check_not_interrupted(&lockstep->players[TESTED].stop, error) &&
           check_not_interrupted(&lockstep->players[TRUSTED].stop, error);
}

static const SteppedBuffer *stepped_buffer(const Lockstep *lockstep, ObjectId id)
{
    FOR_EACH (buffer, lockstep->buffers)
        if (buffer->id == id)
            return buffer;
    return NULL;
}

/* The excerpt is taken after the command, so what it finds in the buffers are the outputs. */
bool lockstep_excerpt(Arena *arena, Lockstep *lockstep, Excerpt *excerpt, Contents *actual,
                      Error *error)
{
    if (!excerpt_take(arena, lockstep->inquiry->recording, lockstep->walk.state,
                      lockstep->walk.entry, &lockstep->players[TRUSTED], excerpt, error))
        return false;
    *actual = (Contents){0};
    FOR_EACH (buffer, excerpt->buffers) {
        const SteppedBuffer *stepped = stepped_buffer(lockstep, buffer->id);
        buffer->expected = buffer->before;
        if (stepped)
            buffer->before = bytes_copy(arena, stepped->before);
        *LIST_ADD(arena, actual) = stepped && stepped->after[TESTED].size
                                       ? bytes_copy(arena, stepped->after[TESTED])
                                       : buffer->expected;
    }
    return true;
}

bool lockstep_transfers_go_wrong(Lockstep *lockstep)
{
    enum { TRIES = 3 };
    Player *player = &lockstep->players[TESTED];
    FOR_EACH (buffer, lockstep->buffers) {
        Bytes written = buffer->after[TRUSTED], read;
        int wrong = 0;
        while (written.size && wrong < TRIES && player_write(player, buffer->id, written) &&
               player_read(player, buffer->id, &read) &&
               memcmp(read.start, written.start, written.size) != 0)
            wrong++;
        if (wrong == TRIES)
            return true;
    }
    return false;
}

static bool read_backs_differ(const Player *player, ReadBacks expected, bool order_is_free,
                              size_t *next)
{
    for (; *next < player->read_backs.count && *next < expected.count; ++*next) {
        Checksums one = player->read_backs.items[*next].checksums,
                  other = expected.items[*next].checksums;
        if (order_is_free ? one.unordered != other.unordered : one.exact != other.exact)
            return true;
    }
    return false;
}

/* A difference that makes the trusted side crash has certainly had an effect. */
bool lockstep_reaches_app(Lockstep *lockstep, ReadBacks expected, bool order_is_free)
{
    Player *player = &lockstep->players[TRUSTED];
    size_t next = player->read_backs.count;
    player_end(&lockstep->players[TESTED]);
    FOR_EACH (buffer, lockstep->buffers)
        if (buffer->after[TESTED].size && !player_write(player, buffer->id, buffer->after[TESTED]))
            return true;
    for (const Entry *entry; next < expected.count && (entry = walk_next(&lockstep->walk));) {
        bool is_time = entry->fields.type == ENTRY_LAUNCH && entry->launch % LAUNCHES_PER_LOOK == 0;
        if (!is_time)
            continue;
        show_launch(lockstep->inquiry, "following the difference", entry->launch);
        if (!player_play(player, entry->number) ||
            read_backs_differ(player, expected, order_is_free, &next))
            return true;
    }
    return next < expected.count && (!player_play(player, LAST_ENTRY) ||
                                     read_backs_differ(player, expected, order_is_free, &next));
}
