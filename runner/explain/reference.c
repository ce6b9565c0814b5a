#include "explain/reference.h"

#include "explain/api_row.h"
#include "recording/walk.h"

typedef LIST(const PlayerDriver *) Candidates;

static Candidates candidates_of(const Inquiry *inquiry)
{
    Arena *arena = inquiry->arena;
    Candidates candidates = {0};
    if (inquiry->reference)
        *LIST_ADD(arena, &candidates) = inquiry->reference;
    FOR_EACH (other, inquiry->others)
        *LIST_ADD(arena, &candidates) = ARENA_COPY(arena, *other);
    return candidates;
}

static void remove_from_others(Inquiry *inquiry, const PlayerDriver *driver)
{
    size_t kept = 0;
    FOR_EACH (other, inquiry->others)
        if (other->opencl != driver->opencl ||
            (!other->opencl && !text_equal(other->name, driver->name)))
            inquiry->others.items[kept++] = *other;
    inquiry->others.count = kept;
}

/* A reference that fails where the suspect does too still serves, since that speaks of the app. */
static bool serves(const FreePlay *play)
{
    const PlayStop *tested = &play->stops[TESTED], *trusted = &play->stops[TRUSTED];
    return !trusted->ending || tested->ending == PLAY_CANNOT ||
           (tested->ending && trusted->ending != PLAY_CANNOT &&
            (trusted->entry >= tested->entry || trusted->ending == tested->ending));
}

static bool try_reference(Inquiry *inquiry, Side tested, const PlayerDriver *driver,
                          double stall_seconds, FreePlay *play, Error *error)
{
    Side trusted = {.name = driver->name, .driver = driver, .options = tested.options};
    /* Where the suspect is known to hang, the app may hang everywhere. */
    if (!tested.options.waits_for_each)
        trusted.options.stall_seconds = stall_seconds;
    remove_from_others(inquiry, driver);
    if (!play_freely(inquiry, tested, trusted, play, error))
        return false;
    inquiry->reference = serves(play) ? driver : NULL;
    if (!inquiry->reference)
        add_outcome(inquiry, "reference", "%s cannot serve as the reference: %s.", driver->name,
                    play->stops[TRUSTED].text);
    if (!inquiry->reference && !inquiry->lost_reference)
        inquiry->lost_reference =
            text_format(inquiry->arena, "Nothing was compared with %s, where the play stops: %s.",
                        driver->name, play->stops[TRUSTED].text);
    return true;
}

bool play_beside_reference(Inquiry *inquiry, Side tested, double stall_seconds, FreePlay *play,
                           Error *error)
{
    FOR_EACH (candidate, candidates_of(inquiry)) {
        if (!try_reference(inquiry, tested, *candidate, stall_seconds, play, error))
            return false;
        if (inquiry->reference)
            return true;
    }
    const PlayerDriver *last = row_of(inquiry)->last_reference(inquiry);
    if (last && !try_reference(inquiry, tested, last, tested.options.stall_seconds, play, error))
        return false;
    if (inquiry->reference)
        return true;
    add_outcome(inquiry, "reference",
                "No other driver here can play the recording, so %s is compared with itself.",
                tested.name);
    Side again = tested;
    again.name = text_format(inquiry->arena, "a second play on %s", tested.name);
    return play_freely(inquiry, tested, again, play, error);
}

static const char *side_text(Arena *arena, const Inquiry *inquiry, const FreePlay *play, int side)
{
    const char *name = play->sides[side].name;
    EntryNumber odd = play->not_as_recorded[side];
    if (play->stops[side].ending)
        return text_format(arena, "With %s the play stops: %s.", name, play->stops[side].text);
    return odd ? text_format(arena, "With %s, %s is the first that is not as recorded.", name,
                             entry_text(arena, inquiry->recording, odd))
               : text_format(arena, "With %s all is as recorded.", name);
}

void report_free_play(Inquiry *inquiry, const FreePlay *play)
{
    SCOPED_ARENA(scratch);
    add_outcome(inquiry, "plays", "%s of %s read-back%s differ%s between the two. %s %s",
                count_text(&scratch, play->differing), count_text(&scratch, play->compared),
                plural(play->compared), play->differing == 1 ? "s" : "",
                side_text(&scratch, inquiry, play, TESTED),
                side_text(&scratch, inquiry, play, TRUSTED));
}
