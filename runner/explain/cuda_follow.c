/* Follows a difference to what the app reads back. Two new plays on the trusted side go on from the
 * launch's two outcomes, and end as soon as they read back other values or hold the same again. */
#include "explain/cuda_lockstep.h"
#include "inquiry/survey.h"

#include <string.h>

enum { TRIES = 3 };

typedef struct {
    Answer has_effect;
    /* This is the first read that differs, with its values, or the entry in which one stopped. */
    EntryNumber entry;
    uint64_t checksums[SIDE_COUNT];
} Consequence;

typedef struct {
    Inquiry *inquiry;
    Player players[SIDE_COUNT];
    size_t compared;
} Followers;

static void end_followers(Followers *followers)
{
    FOR_EACH_ROW (player, followers->players)
        player_end(player);
}

static bool reads_differ(Followers *followers, Consequence *consequence)
{
    const Player *players = followers->players;
    bool order_is_free = recording_uses_atomics(followers->inquiry);
    for (size_t *next = &followers->compared;
         *next < players[TESTED].read_backs.count && *next < players[TRUSTED].read_backs.count;
         ++*next) {
        Consequence found = {YES, .entry = players[TESTED].read_backs.items[*next].entry};
        for (int side = 0; side < SIDE_COUNT; side++) {
            Checksums both = players[side].read_backs.items[*next].checksums;
            found.checksums[side] = order_is_free ? both.unordered : both.exact;
        }
        if (found.checksums[TESTED] != found.checksums[TRUSTED]) {
            *consequence = found;
            return true;
        }
    }
    return false;
}

/* Gives true once the consequence is known. */
static bool play_on(Followers *followers, EntryNumber last, ObjectIds buffers,
                    Consequence *consequence)
{
    SCOPED_ARENA(scratch);
    Player *players = followers->players;
    size_t size = buffers.count * sizeof(uint64_t);
    uint64_t *checksums[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++) {
        checksums[side] = arena_alloc(&scratch, size + 1);
        player_ask(&players[side], last, buffers);
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        player_answer(&players[side], checksums[side]);
    if (reads_differ(followers, consequence))
        return true;
    PlayEnding tested = players[TESTED].stop.ending, trusted = players[TRUSTED].stop.ending;
    if (tested || trusted) {
        bool one_fails = !tested != !trusted && tested + trusted >= PLAY_BUILD_FAILED;
        *consequence = (Consequence){one_fails ? YES : UNKNOWN, last, {tested, trusted}};
        return true;
    }
    *consequence = (Consequence){.has_effect = NO};
    return memcmp(checksums[TESTED], checksums[TRUSTED], size) == 0;
}

static Consequence follow_once(const CudaLockstep *lockstep, const DeviceMemory *before)
{
    SCOPED_ARENA(scratch);
    Inquiry *inquiry = lockstep->inquiry;
    CLEANUP(end_followers) Followers followers = {.inquiry = inquiry};
    const Entry *from = lockstep->walk.entry;
    FOR_EACH_ROW (player, followers.players)
        if (start_player(&scratch, inquiry, &lockstep->sides[TRUSTED], player))
            player_ask(player, from->number, (ObjectIds){0});
    Walk walk = walk_begin(&scratch, inquiry->recording);
    walk_to(&walk, from->number);
    for (int side = 0; side < SIDE_COUNT; side++) {
        Player *player = &followers.players[side];
        Patches changes = lockstep->changes[side];
        if (!player_answer(player, NULL) ||
            !(before ? memory_restore(before, changes, player) : write_patches(player, changes)))
            return (Consequence){0};
        followers.compared = player->read_backs.count;
    }
    Consequence consequence;
    for (uint64_t gap = 1; walk_next(&walk);) {
        if (!walk_kernel(&walk) || walk.entry->launch < from->launch + gap)
            continue;
        SCOPED_ARENA(buffers);
        gap *= 2;
        show_launch(inquiry, "following the difference", walk.entry->launch);
        if (play_on(&followers, walk.entry->number, state_buffers(&buffers, walk.state),
                    &consequence))
            return consequence;
    }
    play_on(&followers, LAST_ENTRY, (ObjectIds){0}, &consequence);
    return consequence;
}

static Consequence consequence_in(Inquiry *inquiry, const FreePlay *play)
{
    Followers followers = {.inquiry = inquiry};
    Consequence consequence = {0};
    for (int side = 0; side < SIDE_COUNT; side++) {
        followers.players[side].read_backs.items = play->read_backs[side].items;
        followers.players[side].read_backs.count = play->read_backs[side].count;
    }
    reads_differ(&followers, &consequence);
    return consequence;
}

/* An unstable card makes any two plays differ, but not twice in just the same way. */
Answer cuda_difference_reaches_app(const CudaLockstep *lockstep, const DeviceMemory *before)
{
    Consequence seen[1 + TRIES] = {consequence_in(lockstep->inquiry, lockstep->play)};
    for (int count = 1; count <= TRIES; count++) {
        Consequence now = seen[count] = follow_once(lockstep, before);
        if (now.has_effect != YES)
            return now.has_effect;
        for (const Consequence *earlier = seen; earlier < seen + count; earlier++)
            if (earlier->entry == now.entry &&
                memcmp(earlier->checksums, now.checksums, sizeof now.checksums) == 0)
                return YES;
    }
    return UNKNOWN;
}
