#include "explain/free_play.h"

#include "base/clock.h"
#include "inquiry/survey.h"
#include "recording/walk.h"

#include <math.h>
#include <string.h>

Side suspect_side(const Inquiry *inquiry)
{
    return (Side){.name = inquiry->suspect->name,
                  .driver = inquiry->suspect,
                  .options = {.stall_seconds = inquiry->stall_seconds}};
}

bool start_player(Arena *arena, const Inquiry *inquiry, const Side *side, Player *player)
{
    return start_play(arena, inquiry, side->driver, side->options, player);
}

bool check_not_interrupted(const PlayStop *stop, Error *error)
{
    return stop->ending != PLAY_INTERRUPTED || FAIL(error, CAUSE_INTERRUPTED, "interrupted");
}

void show_launch(const Inquiry *inquiry, const char *activity, uint64_t launch)
{
    SCOPED_ARENA(scratch);
    const RecordingFacts *facts = recording_facts(inquiry->recording);
    experiment_status(inquiry->experiment, text_format(&scratch, "%s: launch %s of %s", activity,
                                                       count_text(&scratch, launch),
                                                       count_text(&scratch, facts->last_launch)));
}

/* The buffers are compared once for each stretch here, and later once for each launch of one
 * stretch. The square root makes the sum of both smallest. */
static uint64_t launches_in_stretch(const RecordingFacts *facts)
{
    return (uint64_t)ceil(sqrt((double)(facts->last_launch - facts->first_launch + 1)));
}

static void compare_new_read_backs(FreePlay *play, const Player *players)
{
    size_t tested = players[TESTED].read_backs.count, trusted = players[TRUSTED].read_backs.count;
    for (; play->compared < tested && play->compared < trusted; play->compared++) {
        const ReadBack *one = &players[TESTED].read_backs.items[play->compared],
                       *other = &players[TRUSTED].read_backs.items[play->compared];
        play->differing +=
            one->entry != other->entry || one->checksums.exact != other->checksums.exact;
    }
}

/* A side that has stopped is left out, and the other goes on. */
static void play_stretch(FreePlay *play, Player *players, EntryNumber last, ObjectIds buffers)
{
    SCOPED_ARENA(scratch);
    uint64_t *checksums[SIDE_COUNT];
    size_t size = buffers.count * sizeof(uint64_t);
    bool both = true;
    for (int side = 0; side < SIDE_COUNT; side++) {
        checksums[side] = arena_alloc(&scratch, size + 1);
        if (!players[side].stop.ending)
            player_ask(&players[side], last, buffers);
    }
    for (int side = 0; side < SIDE_COUNT; side++)
        both &= !players[side].stop.ending && player_answer(&players[side], checksums[side]);
    compare_new_read_backs(play, players);
    play->buffers_differ |= both && memcmp(checksums[TESTED], checksums[TRUSTED], size) != 0;
    if (both && !play->buffers_differ && !play->differing)
        play->same_until = last;
}

static bool is_over(const Player *players)
{
    return (players[TESTED].stop.ending && players[TRUSTED].stop.ending) ||
           players[TESTED].stop.ending == PLAY_INTERRUPTED ||
           players[TRUSTED].stop.ending == PLAY_INTERRUPTED;
}

static bool has_recorded_values(const Recording *recording, const Entry *entry,
                                const ReadBack *read)
{
    SCOPED_ARENA(scratch);
    Bytes recorded = {.start = arena_alloc(&scratch, entry->data.size), .size = entry->data.size};
    return recording_data(recording, entry->data, (void *)recorded.start, IGNORED_ERROR) &&
           checksums_of(recorded).unordered == read->checksums.unordered;
}

static int by_entry(const void *number, const void *read)
{
    EntryNumber one = *(const EntryNumber *)number, other = ((const ReadBack *)read)->entry;
    return (one > other) - (one < other);
}

static EntryNumber first_not_as_recorded(Inquiry *inquiry, ReadBacks reads)
{
    SCOPED_ARENA(scratch);
    const Recording *recording = inquiry->recording;
    EntryNumber first = 0;
    FOR_EACH (read, reads)
        first = first || read->is_as_recorded ? first : read->entry;
    if (!first || !recording_uses_atomics(inquiry))
        return first;
    Cursor *cursor = recording_cursor(&scratch, recording);
    for (const Entry *entry; (entry = cursor_next(cursor));) {
        const ReadBack *read = entry->fields.type == ENTRY_READ_BACK
                                   ? bsearch(&entry->fields.refers_to, reads.items, reads.count,
                                             sizeof *read, by_entry)
                                   : NULL;
        if (read && !read->is_as_recorded && !has_recorded_values(recording, entry, read))
            return read->entry;
    }
    return 0;
}

EntryNumber first_differing_read(Inquiry *inquiry, const FreePlay *play)
{
    for (size_t i = 0; play->differing && i < play->compared; i++) {
        const ReadBack *one = &play->read_backs[TESTED].items[i],
                       *other = &play->read_backs[TRUSTED].items[i];
        if (recording_uses_atomics(inquiry) ? one->checksums.unordered != other->checksums.unordered
                                            : one->checksums.exact != other->checksums.exact)
            return one->entry;
    }
    return 0;
}

bool play_freely(Inquiry *inquiry, Side tested, Side trusted, FreePlay *play, Error *error)
{
    SCOPED_ARENA(walking);
    *play = (FreePlay){.sides = {tested, trusted}};
    double began_at = running_seconds();
    Player players[SIDE_COUNT] = {0};
    for (int side = 0; side < SIDE_COUNT; side++)
        start_player(inquiry->arena, inquiry, &play->sides[side], &players[side]);
    const RecordingFacts *facts = recording_facts(inquiry->recording);
    uint64_t stretch = launches_in_stretch(facts);
    Walk walk = walk_begin(&walking, inquiry->recording);
    while (!is_over(players) && walk_next(&walk)) {
        if (walk.entry->fields.type != ENTRY_LAUNCH ||
            (walk.entry->launch % stretch && walk.entry->launch != facts->last_launch))
            continue;
        SCOPED_ARENA(scratch);
        bool has_parted = play->buffers_differ || play->differing;
        show_launch(inquiry, "playing", walk.entry->launch);
        play_stretch(play, players, walk.entry->number,
                     has_parted ? (ObjectIds){0} : state_buffers(&scratch, walk.state));
    }
    if (!is_over(players) && !walk.has_failed)
        play_stretch(play, players, LAST_ENTRY, (ObjectIds){0});
    inquiry->play_seconds = running_seconds() - began_at;
    for (int side = 0; side < SIDE_COUNT; side++) {
        play->stops[side] = players[side].stop;
        play->read_backs[side] = (ReadBacks){.items = players[side].read_backs.items,
                                             .count = players[side].read_backs.count};
        player_end(&players[side]);
        play->not_as_recorded[side] = first_not_as_recorded(inquiry, play->read_backs[side]);
    }
    return walk_check(&walk, error) && check_not_interrupted(&play->stops[TESTED], error) &&
           check_not_interrupted(&play->stops[TRUSTED], error);
}
