/* Plays a recording with patterns in new buffers and guard zones around them. */
#include "examine/examine.h"
#include "explain/search.h"

enum { GUARD_BYTES = 4096, PATTERN = 0xa5 };

static const char experiment_name[] = "fills and guard zones";

static Side guarded_side(const Inquiry *inquiry, const PlayerDriver *driver, unsigned char fill)
{
    return (Side){.name = driver->name,
                  .driver = driver,
                  .options = {.guard_bytes = GUARD_BYTES,
                              .guard_fill = fill,
                              .stall_seconds = inquiry->stall_seconds}};
}

static Side filled_side(const Inquiry *inquiry, const PlayerDriver *driver, unsigned char fill)
{
    Side side = guarded_side(inquiry, driver, fill);
    side.options.fills = true;
    side.options.fill = fill;
    return side;
}

static bool search_with_fills(Inquiry *inquiry, const PlayerDriver *driver, FreePlay *play,
                              Lead *lead, Error *error)
{
    if (!play_freely(inquiry, filled_side(inquiry, driver, PATTERN),
                     filled_side(inquiry, driver, 0), play, error))
        return false;
    for (int side = 0; side < SIDE_COUNT; side++)
        if (play->stops[side].ending == PLAY_LEFT_BUFFER)
            return true;
    return !play->differing || search_differences(inquiry, play, lead, &(Passed){0}, error);
}

/* An unstable card differs between any two plays, so the fills must matter once more at the same
 * launch, and on the reference if there is one. */
static bool confirm(Inquiry *inquiry, Lead *lead, const char **doubt, Error *error)
{
    const PlayerDriver *driver = inquiry->reference ? inquiry->reference : inquiry->suspect;
    FreePlay play;
    Lead again = {0};
    if (!search_with_fills(inquiry, driver, &play, &again, error))
        return false;
    bool is_confirmed = again.conclusion.launch == lead->conclusion.launch;
    add_outcome(inquiry, experiment_name, "They %s launch %s in two more plays, on %s.",
                is_confirmed ? "also change" : "do not change",
                count_text(inquiry->arena, lead->conclusion.launch), driver->name);
    if (!is_confirmed) {
        /* Atomics may come in another order in any one play. */
        if (!recording_uses_atomics(inquiry))
            *doubt = text_format(
                inquiry->arena,
                "launch %s gave different values in two plays on %s, and not again.",
                count_text(inquiry->arena, lead->conclusion.launch), inquiry->suspect->name);
        *lead = (Lead){0};
        return true;
    }
    /* The fills around the buffers differ too, so the launch may rather read outside them. */
    Conclusion other = examine_launch(inquiry, &lead->excerpt, &(LaunchFindings){0});
    if (other.blame == BLAME_APP)
        lead->conclusion = other;
    return true;
}

bool search_memory_faults(Inquiry *inquiry, Lead *lead, const char **doubt, Error *error)
{
    FreePlay play;
    if (!search_with_fills(inquiry, inquiry->suspect, &play, lead, error))
        return false;
    if (is_lead(lead))
        return confirm(inquiry, lead, doubt, error);
    int side = play.stops[TRUSTED].ending ? TRUSTED : TESTED;
    const PlayStop *stop = &play.stops[side];
    if (stop->ending == PLAY_LEFT_BUFFER)
        return trace_stop(inquiry, play.sides[side], *stop, lead, error);
    if (stop->ending && stop->ending != PLAY_CANNOT)
        *doubt =
            text_format(inquiry->arena, "a play on %s with other bytes in new buffers stopped: %s.",
                        inquiry->suspect->name, stop->text);
    if (stop->ending)
        add_outcome(inquiry, experiment_name, "A play with them did not get to the end: %s.",
                    stop->text);
    else
        add_outcome(inquiry, experiment_name,
                    "No launch writes outside its buffers, and none computes what the app reads "
                    "back from what lies in new buffers or around them.");
    return true;
}

bool search_earlier_overrun(Inquiry *inquiry, EntryNumber last, Lead *lead, Error *error)
{
    SCOPED_PLAYER(player);
    Side side = guarded_side(inquiry, inquiry->suspect, PATTERN);
    experiment_status(inquiry->experiment, "playing with guard zones");
    if (start_player(inquiry->arena, inquiry, &side, &player) && player_play(&player, last))
        add_outcome(inquiry, "earlier launches", "None of them writes outside its buffers.");
    return player.stop.ending == PLAY_LEFT_BUFFER
               ? trace_stop(inquiry, side, player.stop, lead, error)
               : check_not_interrupted(&player.stop, error);
}
