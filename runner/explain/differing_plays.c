/* Follows up two plays that differ, and keeps what is left unexplained. */
#include "explain/reference.h"
#include "explain/steps_taken.h"

bool trace_difference(Steps *steps, const FreePlay *play, Passed *passed, Error *error)
{
    Inquiry *inquiry = steps->inquiry;
    bool is_unexplained = true;
    for (int count = 0; count < MOST_PLAYS && is_unexplained; count++) {
        if (!row_of(inquiry)->search_differences(inquiry, play, &steps->lead, passed, error))
            return false;
        steps->doubt = passed->stop ? passed->stop : steps->doubt;
        if (!is_lead(&steps->aside))
            steps->aside = passed->of_reference;
        is_unexplained = play->differing && !passed->harmless && !is_lead(&steps->lead) &&
                         !is_lead(&passed->of_reference);
    }
    if (passed->unreached && !is_lead(&steps->lead))
        words_add_once(inquiry->arena, &steps->remarks,
                       text_format(inquiry->arena,
                                   "This was found, but never reaches what the app reads back: %s",
                                   passed->unreached));
    /* Atomics may come in another order in any one play. */
    if (is_unexplained)
        *(recording_uses_atomics(inquiry) ? &steps->slight_doubt : &steps->doubt) =
            text_format(inquiry->arena,
                        "plays with %s and with %s read back different values, but no command was "
                        "shown to cause that when they were compared one by one.",
                        play->sides[TESTED].name, play->sides[TRUSTED].name);
    return true;
}

/* What a buffer holds at the end of a part of the task may be read back later. */
bool may_affect_app(const Steps *steps, const FreePlay *play)
{
    return play->differing || (play->buffers_differ && recording_ends_early(steps->inquiry));
}

/* With no second driver, the suspect without its optimiser stands in for one. */
bool find_miscompilation(Steps *steps, Error *error)
{
    Inquiry *inquiry = steps->inquiry;
    if (inquiry->reference || !can_play(steps))
        return true;
    PlayerDriver unoptimised = *inquiry->suspect;
    unoptimised.name = text_format(inquiry->arena, "%s with -cl-opt-disable", unoptimised.name);
    unoptimised.build_options = "-cl-opt-disable";
    Side trusted = {.name = unoptimised.name,
                    .driver = &unoptimised,
                    .options = {.stall_seconds = steps->stall_seconds}};
    FreePlay play;
    if (!play_freely(inquiry, suspect_side(inquiry), trusted, &play, error))
        return false;
    report_free_play(inquiry, &play);
    if (play.stops[TESTED].ending)
        steps->doubt = text_format(inquiry->arena, "one play on %s stopped: %s.",
                                   inquiry->suspect->name, play.stops[TESTED].text);
    else if (play.stops[TRUSTED].ending)
        words_format(
            inquiry->arena, &steps->remarks,
            "A fault of the optimiser may have been missed, since the play with %s stopped: %s.",
            unoptimised.name, play.stops[TRUSTED].text);
    inquiry->reference = &unoptimised;
    Passed passed = {0};
    bool searched = !may_affect_app(steps, &play) || trace_difference(steps, &play, &passed, error);
    steps->passed.unexamined += passed.unexamined;
    inquiry->reference = NULL;
    return searched;
}
