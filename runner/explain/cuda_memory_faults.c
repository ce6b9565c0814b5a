/* Plays a CUDA recording with patterns in new buffers and guard zones around them. Guard zones move
 * the buffers, and a play may go wrong through that alone. */
#include "explain/cuda_lockstep.h"
#include "explain/cuda_search.h"

static const char experiment_name[] = "fills and guard zones";

enum { WITH_GUARDS = 1, WITH_FILLS = 2 };

static Side upset_side(const Inquiry *inquiry, unsigned how, unsigned char fill)
{
    Side side = suspect_side(inquiry);
    if (how & WITH_GUARDS) {
        side.options.guard_bytes = GUARD_ZONE_BYTES;
        side.options.guard_fill = fill;
    }
    if (how & WITH_FILLS) {
        side.options.fills = true;
        side.options.fill = fill;
        side.options.masked_byte = FILL_PATTERN;
    }
    return side;
}

static bool play_upset(Inquiry *inquiry, unsigned how, FreePlay *play, Error *error)
{
    return play_freely(inquiry, upset_side(inquiry, how, FILL_PATTERN), upset_side(inquiry, how, 0),
                       play, error);
}

static const PlayStop *stop_of(const FreePlay *play)
{
    FOR_EACH_ROW (stop, play->stops)
        if (stop->ending == PLAY_LEFT_BUFFER)
            return stop;
    FOR_EACH_ROW (stop, play->stops)
        if (stop->ending)
            return stop;
    return NULL;
}

static void call_inconclusive(Inquiry *inquiry, const char *reason)
{
    const char *sentence = text_format(
        inquiry->arena,
        "The test with guard zones is inconclusive, since moving the buffers apart may itself have "
        "brought this about: %s",
        reason);
    add_outcome(inquiry, experiment_name, "%s", sentence);
    words_add_once(inquiry->arena, &inquiry->limits, sentence);
}

static bool trace_guard_stop(Inquiry *inquiry, Side side, const PlayStop *stop, Lead *lead,
                             Error *error)
{
    if (stop->ending != PLAY_LEFT_BUFFER) {
        call_inconclusive(inquiry, text_format(inquiry->arena, "%s.", stop->text));
        return true;
    }
    if (!trace_stop(inquiry, side, *stop, lead, error))
        return false;
    /* With a wait after each command, the play may end in another way. */
    if (is_lead(lead) && (!lead->entry || lead->conclusion.is_harmless ||
                          lead->conclusion.kind != FAULT_OUT_OF_BOUNDS)) {
        call_inconclusive(inquiry, lead->conclusion.summary.items[0]);
        *lead = (Lead){0};
    }
    lead->counts_anyway = is_lead(lead);
    return true;
}

static bool try_guard_zones(Inquiry *inquiry, Lead *lead, Error *error)
{
    FreePlay play;
    Passed passed = {0};
    if (!play_upset(inquiry, WITH_GUARDS, &play, error))
        return false;
    const PlayStop *stop = stop_of(&play);
    if (stop)
        return trace_guard_stop(inquiry, play.sides[stop - play.stops], stop, lead, error);
    if (!first_differing_read(inquiry, &play))
        return true;
    if (!search_cuda_differences(inquiry, &play, lead, &passed, error))
        return false;
    if (!is_lead(lead) && !inquiry->plays_vary)
        call_inconclusive(inquiry, "two plays with them read back different values.");
    return true;
}

bool search_cuda_fills(Inquiry *inquiry, Lead *lead, const char **doubt, Error *error)
{
    FreePlay play;
    const char *launch_in_doubt = NULL;
    if (!play_upset(inquiry, WITH_FILLS, &play, error))
        return false;
    const PlayStop *stop = stop_of(&play);
    if (stop && stop->ending == PLAY_CANNOT) {
        words_format(inquiry->arena, &inquiry->limits,
                     "Reads of memory that nothing has written were not looked for: %s.",
                     stop->text);
        return true;
    }
    if (!stop && !first_differing_read(inquiry, &play))
        return true;
    if (!search_uninitialised_read(inquiry, &play, lead, &launch_in_doubt, error))
        return false;

    if (is_lead(lead))
        return true;
    if (launch_in_doubt)
        *doubt = launch_in_doubt;
    else if (stop)
        *doubt =
            text_format(inquiry->arena, "a play on %s with other bytes in new buffers stopped: %s.",
                        inquiry->suspect->name, stop->text);
    else if (!inquiry->plays_vary)
        *doubt = "two plays with other bytes in new buffers read back different values, but no "
                 "launch was shown to cause that.";
    return true;
}

bool search_cuda_memory_faults(Inquiry *inquiry, Lead *lead, const char **doubt, bool *plays_differ,
                               Error *error)
{
    FreePlay play;

    /* One pair of plays is enough for an app that has nothing wrong. */
    if (!play_upset(inquiry, WITH_GUARDS | WITH_FILLS, &play, error))
        return false;
    const PlayStop *stop = stop_of(&play);
    bool sides_differ = first_differing_read(inquiry, &play);
    *plays_differ = sides_differ || (inquiry->play_is_as_recorded && play.not_as_recorded[TRUSTED]);
    if (!stop && !sides_differ) {
        add_outcome(inquiry, experiment_name,
                    "No launch writes outside its buffers, and none computes what the app reads "
                    "back from what lies in new buffers or around them.");
        return true;
    }
    add_outcome(inquiry, experiment_name, "With both, %s, so each is tried by itself.",
                stop ? "a play stops" : "the plays read back different values");
    /* An overrun may be what writes the bytes that a later launch finds unwritten. */
    bool guards_first = stop && stop->ending == PLAY_LEFT_BUFFER;
    if (guards_first) {
        unsigned char fill = play.sides[stop - play.stops].options.guard_fill;
        if (!trace_guard_stop(inquiry, upset_side(inquiry, WITH_GUARDS, fill), stop, lead, error))
            return false;
    }
    if (!is_lead(lead) && !search_cuda_fills(inquiry, lead, doubt, error))
        return false;
    return is_lead(lead) || guards_first || try_guard_zones(inquiry, lead, error);
}

bool search_earlier_cuda_overrun(Inquiry *inquiry, EntryNumber last, Lead *lead, Error *error)
{
    SCOPED_PLAYER(player);
    Side side = upset_side(inquiry, WITH_GUARDS, FILL_PATTERN);
    experiment_status(inquiry->experiment, "playing with guard zones");
    if (start_player(inquiry->arena, inquiry, &side, &player) && player_play(&player, last)) {
        add_outcome(inquiry, "earlier launches", "None of them writes outside its buffers.");
        return true;
    }
    player_end(&player);
    if (!check_not_interrupted(&player.stop, error) ||
        !trace_guard_stop(inquiry, side, &player.stop, lead, error))
        return false;
    /* Only a proven overrun takes the place of what was found. */
    if (lead->conclusion.blame != BLAME_APP)
        *lead = (Lead){0};
    return true;
}

/* A launch's inputs hold all that an overrun did to the app's buffers, so what a witness gets right
 * from them stands. */
bool launch_may_follow_overrun(Inquiry *inquiry, Lead *lead)
{
    const ExaminedLaunch *launch = lead->launch;
    const Conclusion *conclusion = &lead->conclusion;
    if (!launch || !launch->was_examined || conclusion->kind == FAULT_API_ERROR ||
        launch->snapshot.launch == recording_facts(inquiry->recording)->first_launch)
        return false;
    if (conclusion->blame == BLAME_APP)
        return !launch->needs_guard_zones && conclusion->kind != FAULT_RACE;
    return conclusion->blame == BLAME_NOBODY || !launch->goes_wrong_alone;
}
