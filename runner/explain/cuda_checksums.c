/* Compares a play with the checksums that a good host had after each launch. */
#include "explain/cuda_search.h"

enum { LAUNCHES_PER_STATUS = 16 };

typedef struct {
    EntryNumber entry; /* This is 0 if all are right. */
    ObjectId buffer;
    uint64_t checksum, compared;
    bool follows_unsteady, is_same_driver;
} FirstWrong;

static bool has_unsteady_buffer(const LaunchChecksums *good, uint64_t launch)
{
    FOR_EACH (change, good->changes)
        if (change->launch < launch && !change->is_steady)
            return true;
    return false;
}

static bool compare_launch(const LaunchChecksums *good, const Walk *walk, Player *player,
                           FirstWrong *first)
{
    SCOPED_ARENA(scratch);
    ObjectIds ids = state_buffers(&scratch, walk->state);
    uint64_t *checksums = arena_alloc(&scratch, (ids.count + 1) * sizeof *checksums), right;
    if (!player_ask(player, walk->entry->number, ids) || !player_answer(player, checksums))
        return false;
    for (size_t i = 0; i < ids.count && !first->entry; i++)
        if (checksum_after_launch(good, walk->entry->launch, ids.items[i], &right) &&
            right != checksums[i])
            *first = (FirstWrong){walk->entry->number,
                                  ids.items[i],
                                  checksums[i],
                                  first->compared,
                                  has_unsteady_buffer(good, walk->entry->launch),
                                  text_equal(player->driver_version, good->driver_version)};
    first->compared++;
    return true;
}

static bool find_first_wrong(Inquiry *inquiry, const FreePlay *play, FirstWrong *first,
                             Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    Side side = suspect_side(inquiry);
    const PlayStop *stop = &play->stops[TESTED];
    Walk walk = walk_begin(&scratch, inquiry->recording);
    start_player(&scratch, inquiry, &side, &player);
    while (!first->entry && walk_next(&walk) &&
           (!stop->ending || walk.entry->number < stop->entry)) {
        if (!walk_kernel(&walk) || walk.entry->status)
            continue;
        if (first->compared % LAUNCHES_PER_STATUS == 0)
            show_launch(inquiry, "comparing checksums", walk.entry->launch);
        if (!compare_launch(inquiry->cuda.checksums, &walk, &player, first))
            break;
    }
    const char *count = count_text(inquiry->arena, first->compared);
    if (player.stop.ending)
        words_format(inquiry->arena, &inquiry->limits,
                     "The checksums were compared for only %s launches: %s.", count,
                     player.stop.text);
    else if (!first->entry)
        words_format(inquiry->arena, &inquiry->limits,
                     "The checksums after %s launches are the good host's.", count);
    add_outcome(inquiry, "checksums", "Of %s launches compared with the good host's, %s.", count,
                first->entry ? "the last differs" : "none differs");
    return walk_check(&walk, error) && check_not_interrupted(&player.stop, error);
}

bool search_by_checksums(Inquiry *inquiry, const FreePlay *play, Lead *lead, Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    Side side = suspect_side(inquiry);
    FirstWrong first = {0};
    if (!find_first_wrong(inquiry, play, &first, error))
        return false;
    if (!first.entry)
        return true;
    ExaminedLaunch *launch = take_launch(inquiry, &side, first.entry, &player);
    Patches actual;
    uint64_t again;
    if (!launch || !player_ask(&player, first.entry, (ObjectIds){&first.buffer, 1, 1}) ||
        !player_answer(&player, &again) ||
        !memory_changes(&scratch, launch->snapshot.before, &player, &actual)) {
        lead->conclusion = unrepeatable(inquiry->arena, &side, &player.stop);
        return check_not_interrupted(&player.stop, error);
    }
    player_end(&player);
    /* A buffer that the launch leaves alone was wrong before it, as after a wrong transfer. */
    WrongChecksum wrong = {first.buffer, again == first.checksum,
                           first.follows_unsteady || !patches_of_buffer(actual, first.buffer).count,
                           first.is_same_driver};
    *lead = lead_of_launch(launch, examine_wrong_checksum(inquiry, launch, actual, wrong));
    Conclusion *conclusion = &lead->conclusion;
    lead->has_no_reproducer = true;
    if (conclusion->kind == FAULT_RACE) {
        conclusion->blame = BLAME_NOBODY;
        words_add(inquiry->arena, &conclusion->summary,
                  "Such a race may be harmless. Explaining without the checksums would decide.");
    }
    return true;
}
