#include "explain/cuda_lockstep.h"

#include "base/clock.h"
#include "base/interrupt.h"

#include <math.h>

enum { LAUNCHES_PER_STATUS = 16 };
static const uint64_t large_bytes = 256U << 20;

typedef struct OwnedMemory {
    Arena arena;
    DeviceMemory *copy;
    bool is_kept; /* A lead refers to it, so it must stay as it is. */
} OwnedMemory;

static void release_memory(void *memory)
{
    arena_release(&((OwnedMemory *)memory)->arena);
}

static void renew_memory(CudaLockstep *lockstep)
{
    Arena *arena = lockstep->inquiry->arena;
    OwnedMemory *memory = lockstep->memory = arena_alloc(arena, sizeof *memory);
    memory->copy = memory_new(&memory->arena, 0);
    lockstep->memory_checksum = 0;
    arena_on_release(arena, release_memory, memory);
}

void cuda_lockstep_begin(CudaLockstep *lockstep, Inquiry *inquiry, const FreePlay *play,
                         EntryNumber after)
{
    *lockstep = (CudaLockstep){.inquiry = inquiry,
                               .play = play,
                               .sides = play->sides,
                               .after = after,
                               .last = LAST_ENTRY,
                               .deadline = INFINITY};
    FOR_EACH_ROW (stop, play->stops)
        if (stop->ending && stop->entry <= lockstep->last)
            lockstep->last = stop->entry ? stop->entry - 1 : 0;
    /* A snapshot that is kept needs the walk's modules. */
    lockstep->walk = walk_begin(inquiry->arena, inquiry->recording);
    if (!play->sides[TESTED].options.masked_byte)
        renew_memory(lockstep);
}

double end_of_patience(const Inquiry *inquiry)
{
    enum { LEAST_SECONDS = 90, PLAYS = 5 };
    return running_seconds() + fmax(LEAST_SECONDS, PLAYS * inquiry->play_seconds);
}

static void end_players(CudaLockstep *lockstep)
{
    FOR_EACH_ROW (player, lockstep->players)
        player_end(player);
}

void cuda_lockstep_end(CudaLockstep *lockstep)
{
    end_players(lockstep);
    if (lockstep->memory && !lockstep->memory->is_kept)
        release_memory(lockstep->memory);
    arena_release(&lockstep->step_arena);
    arena_release(&lockstep->transfer_arena);
    arena_release(&lockstep->player_arena);
}

static bool has_stopped(const CudaLockstep *lockstep)
{
    return lockstep->players[TESTED].stop.ending || lockstep->players[TRUSTED].stop.ending;
}

typedef struct {
    ObjectIds differing;
    uint64_t checksum; /* This is of all that the trusted side holds, and is never 0. */
} Standing;

static bool play_both(CudaLockstep *lockstep, EntryNumber last, Standing *standing)
{
    Arena *arena = &lockstep->step_arena;
    ObjectIds ids = state_buffers(arena, lockstep->walk.state);
    uint64_t *checksums[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        checksums[side] = arena_alloc(arena, (ids.count + 1) * sizeof(uint64_t));
        player_ask(&lockstep->players[side], last, ids);
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        player_answer(&lockstep->players[side], checksums[side]);
    *standing = (Standing){0};
    for (size_t i = 0; i < ids.count; i++) {
        standing->checksum += page_term(ids.items[i], checksums[TRUSTED][i] + 1);
        if (checksums[TESTED][i] != checksums[TRUSTED][i])
            *LIST_ADD(arena, &standing->differing) = ids.items[i];
    }
    standing->checksum += !standing->checksum;
    return !has_stopped(lockstep);
}

static bool update_memory(CudaLockstep *lockstep, const Standing *standing)
{
    if (lockstep->memory->is_kept)
        renew_memory(lockstep);
    bool is_current = lockstep->memory_checksum == standing->checksum;
    lockstep->memory_checksum = standing->checksum;
    return is_current ||
           memory_update(lockstep->memory->copy, &lockstep->players[TRUSTED], lockstep->walk.state);
}

static bool moves_buffers(const CudaLockstep *lockstep)
{
    return lockstep->sides[TESTED].options.guard_bytes;
}

static bool judge_transfers(CudaLockstep *lockstep)
{
    Patches differing;
    const DeviceMemory *memory = lockstep->memory->copy;
    if (!memory_changes(&lockstep->step_arena, memory, &lockstep->players[TESTED], &differing))
        return false;
    lockstep->wrong_transfer =
        find_wrong_transfer(lockstep->inquiry->recording, lockstep->transfers, memory, differing);
    lockstep->stray_changes += differing.count && !lockstep->wrong_transfer.entry;
    return true;
}

/* Brings both sides to the entry before the present one, with the same in all buffers. An app may
 * make thousands of small transfers in a row, so they are compared all at once. */
static bool settle(CudaLockstep *lockstep)
{
    Standing standing;
    bool begins = !lockstep->players[TESTED].process;
    if (begins) {
        arena_release(&lockstep->player_arena);
        for (int side = 0; side < SIDE_COUNT; side++)
            start_player(&lockstep->player_arena, lockstep->inquiry, &lockstep->sides[side],
                         &lockstep->players[side]);
    }
    if (!play_both(lockstep, lockstep->walk.entry->number - 1, &standing))
        return false;
    bool differs = standing.differing.count;
    bool is_judged = differs && (!begins || !lockstep->after) && !moves_buffers(lockstep);
    bool settled = !lockstep->memory
                       ? mend_masked_pages(lockstep, standing.differing)
                       : update_memory(lockstep, &standing) &&
                             (!is_judged || judge_transfers(lockstep)) &&
                             (!differs || memory_restore(lockstep->memory->copy, (Patches){0},
                                                         &lockstep->players[TESTED]));
    arena_release(&lockstep->transfer_arena);
    lockstep->transfers = (Transfers){0};
    return settled;
}

static bool step_launch(CudaLockstep *lockstep)
{
    Standing standing;
    if (lockstep->launches++ % LAUNCHES_PER_STATUS == 0)
        show_launch(lockstep->inquiry, "comparing", lockstep->walk.entry->launch);
    if (!play_both(lockstep, lockstep->walk.entry->number, &standing))
        return false;
    if (!standing.differing.count)
        return true;
    if (!lockstep->memory) {
        bool mended = mend_masked_pages(lockstep, standing.differing);
        lockstep->has_difference = mended && lockstep->changes[TESTED].count;
        return mended;
    }
    const DeviceMemory *before = lockstep->memory->copy;
    for (int side = 0; side < SIDE_COUNT; side++)
        if (!memory_changes(&lockstep->step_arena, before, &lockstep->players[side],
                            &lockstep->changes[side]))
            return false;
    lockstep->has_difference =
        !patches_equal(lockstep->changes[TESTED], lockstep->changes[TRUSTED]);
    return memory_restore(before, lockstep->changes[TRUSTED], &lockstep->players[TESTED]);
}

static bool step_read(CudaLockstep *lockstep)
{
    const Entry *entry = lockstep->walk.entry;
    const BufferState *buffer = state_buffer(lockstep->walk.state, entry->fields.object);
    ByteRange range = {entry->fields.offset, entry->fields.size};
    uint64_t got[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        Player *player = &lockstep->players[side];
        if (!player_play(player, entry->number))
            return false;
        size_t count = player->read_backs.count;
        if (!count || player->read_backs.items[count - 1].entry != entry->number)
            return true;
        got[side] = player->read_backs.items[count - 1].checksums.exact;
    }
    if (got[TESTED] == got[TRUSTED] || !buffer || range.offset > buffer->size ||
        range.size > buffer->size - range.offset)
        return true;
    uint64_t right = exact_checksum(memory_range(&lockstep->step_arena, lockstep->memory->copy,
                                                 (Patches){0}, buffer->id, range));
    if (got[TESTED] == right || got[TRUSTED] == right)
        lockstep->wrong_transfer =
            (WrongTransfer){entry->number, got[TRUSTED] == right ? TESTED : TRUSTED};
    return true;
}

static bool step(CudaLockstep *lockstep)
{
    const Entry *entry = lockstep->walk.entry;
    bool is_read = entry->fields.type == ENTRY_READ && lockstep->memory && !moves_buffers(lockstep);
    if (!is_read && !walk_kernel(&lockstep->walk)) {
        if (changes_buffers(entry))
            *LIST_ADD(&lockstep->transfer_arena, &lockstep->transfers) =
                (Transfer){entry->fields, entry->number,
                           data_ref_copy(&lockstep->transfer_arena, entry->data)};
        return true;
    }
    arena_release(&lockstep->step_arena);
    return settle(lockstep) && !lockstep->is_partial &&
           (lockstep->wrong_transfer.entry || (is_read ? step_read : step_launch)(lockstep));
}

static bool has_time_left(const CudaLockstep *lockstep)
{
    Inquiry *inquiry = lockstep->inquiry;
    if (running_seconds() < lockstep->deadline)
        return true;
    words_format(inquiry->arena, &inquiry->limits,
                 "To save time, launches were compared one by one only up to launch %s.",
                 count_text(inquiry->arena, lockstep->walk.entry->launch));
    return false;
}

bool cuda_lockstep_next(CudaLockstep *lockstep)
{
    lockstep->has_difference = false;
    lockstep->wrong_transfer = (WrongTransfer){0};
    for (const Entry *entry; !has_stopped(lockstep) && !lockstep->is_partial &&
                             (entry = walk_next(&lockstep->walk)) &&
                             entry->number <= lockstep->last;) {
        if (entry->number <= lockstep->after || entry->status)
            continue;
        if (!has_time_left(lockstep) || !step(lockstep))
            return false;
        if (lockstep->has_difference || lockstep->wrong_transfer.entry)
            return true;
    }
    return false;
}

bool cuda_lockstep_check(const CudaLockstep *lockstep, Error *error)
{
    return walk_check(&lockstep->walk, error) && check_interrupt(error) &&
           check_not_interrupted(&lockstep->players[TESTED].stop, error) &&
           check_not_interrupted(&lockstep->players[TRUSTED].stop, error);
}

const char *cuda_lockstep_stop(const CudaLockstep *lockstep)
{
    for (int side = 0; side < SIDE_COUNT; side++)
        if (lockstep->players[side].stop.ending)
            return text_format(lockstep->inquiry->arena,
                               "the play with %s stopped while launches were compared one by one: "
                               "%s.",
                               lockstep->sides[side].name, lockstep->players[side].stop.text);
    return NULL;
}

void cuda_lockstep_make_room(CudaLockstep *lockstep)
{
    uint64_t bytes = 0;
    FOR_EACH (id, state_buffers(&lockstep->step_arena, lockstep->walk.state))
        bytes += state_buffer(lockstep->walk.state, *id)->size;
    if (bytes < large_bytes)
        return;
    end_players(lockstep);
    lockstep->after = lockstep->walk.entry->number;
}

static Snapshot snapshot_in(Arena *arena, const CudaLockstep *lockstep, Patches expected)
{
    Snapshot snapshot = snapshot_take(arena, lockstep->inquiry->recording, lockstep->walk.state,
                                      lockstep->walk.entry, lockstep->memory->copy);
    snapshot.has_expected = true;
    snapshot.expected = expected;
    return snapshot;
}

Snapshot cuda_lockstep_snapshot(CudaLockstep *lockstep)
{
    return snapshot_in(&lockstep->step_arena, lockstep, lockstep->changes[TRUSTED]);
}

ExaminedLaunch *cuda_lockstep_keep(CudaLockstep *lockstep, const ExaminedLaunch *launch)
{
    Arena *arena = &lockstep->memory->arena;
    ExaminedLaunch kept = *launch;
    kept.snapshot = snapshot_in(arena, lockstep, patches_kept(arena, launch->snapshot.expected));
    lockstep->memory->is_kept = true;
    return ARENA_COPY(arena, kept);
}
