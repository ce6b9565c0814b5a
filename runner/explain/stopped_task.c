/* A task that stops has to be explained by what stops it. An earlier difference between the drivers
 * is the answer only if it is shown to bring the stop about. */
#include "examine/examine.h"
#include "explain/steps_taken.h"

void set_lead_aside(Steps *steps)
{
    if (!is_lead(&steps->aside))
        steps->aside = steps->lead;
    steps->lead = (Lead){0};
}

/* Plays on the suspect up to the stop, but with the reference's outputs for the earlier command. */
static bool try_mending_difference(Steps *steps, bool *is_cured, Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    Inquiry *inquiry = steps->inquiry;
    const Excerpt *earlier = &steps->aside.excerpt;
    Side side = suspect_side(inquiry);
    experiment_status(inquiry->experiment, "playing without the earlier difference");
    bool plays =
        start_player(&scratch, inquiry, &side, &player) && player_play(&player, earlier->entry);
    FOR_EACH (buffer, earlier->buffers)
        if (plays && buffer->expected.start)
            plays = player_write(&player, buffer->id, buffer->expected);
    *is_cured = plays && player_play(&player, steps->lead.excerpt.entry);
    add_outcome(inquiry, "without the earlier difference",
                "Given the expected values after %s, the play on %s %s.",
                entry_text(&scratch, inquiry->recording, earlier->entry), side.name,
                *is_cured ? "gets through the failing call" : "still stops");
    return check_not_interrupted(&player.stop, error);
}

/* A correct kernel may leave its buffers too, once a driver has spoilt its inputs. */
static bool try_trusted_inputs(Steps *steps, Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    Inquiry *inquiry = steps->inquiry;
    const Side *side = &steps->play.sides[TRUSTED];
    Conclusion *conclusion = &steps->lead.conclusion;
    Walk walk = walk_begin(&scratch, inquiry->recording);
    Lead other = {0};
    if (!walk_to(&walk, steps->lead.excerpt.entry))
        return walk_check(&walk, error);
    experiment_status(inquiry->experiment, "playing up to the failing call on the reference");
    start_player(&scratch, inquiry, side, &player);
    if (!take_excerpt(inquiry, &player, &walk, &other, error))
        return false;
    player_end(&player);
    Answer is_at_fault = other.has_excerpt
                             ? app_fails_with(inquiry, &other.excerpt, &steps->play.stops[TESTED])
                             : UNKNOWN;
    static const char *const outcomes[] = {[UNKNOWN] = "could not be made",
                                           [NO] = "shows no fault of the app",
                                           [YES] = "goes wrong too"};
    add_outcome(inquiry, "the reference's inputs",
                "With the inputs that it has on %s, the call %s.", side->name,
                outcomes[is_at_fault]);
    if (is_at_fault == YES)
        return true;
    conclusion->blame = BLAME_NOBODY;
    words_format(inquiry->arena, &conclusion->summary,
                 "An earlier difference may have spoilt its inputs: with those of %s, it %s. "
                 "Another --reference would decide.",
                 side->name, outcomes[is_at_fault]);
    return true;
}

bool find_stop(Steps *steps, Error *error)
{
    const FreePlay *play = &steps->play;
    const Lead *lead = &steps->lead, *aside = &steps->aside;
    if (!can_play(steps) || !play->stops[TESTED].ending)
        return true;
    if (!trace_stop(steps->inquiry, play->sides[TESTED], play->stops[TESTED], &steps->lead, error))
        return false;
    /* Only a launch can fail because of what the buffers hold. */
    if (!lead->has_excerpt || !lead->excerpt.launch || lead->conclusion.kind == FAULT_API_ERROR)
        return true;
    bool is_cured = false;
    if (aside->has_excerpt && aside->excerpt.entry < lead->excerpt.entry &&
        !aside->conclusion.reference_looks_wrong && lead->conclusion.blame != BLAME_DRIVER &&
        !try_mending_difference(steps, &is_cured, error))
        return false;
    if (is_cured) {
        Arena *arena = steps->inquiry->arena;
        add_sentence(arena, &steps->aside.conclusion,
                     text_format(arena, "That difference brings this about: %s",
                                 lead->conclusion.summary.items[0]));
        steps->lead = *aside;
        steps->aside = (Lead){0};
        return true;
    }
    bool may_be_spoilt =
        is_lead(aside) ? aside->conclusion.blame != BLAME_APP : steps->passed.unreached != NULL;
    return lead->conclusion.blame != BLAME_APP || !may_be_spoilt ||
           try_trusted_inputs(steps, error);
}

void mention_lead_set_aside(Steps *steps)
{
    Arena *arena = steps->inquiry->arena;
    const Conclusion *aside = &steps->aside.conclusion;
    if (is_lead(&steps->aside))
        add_sentence(
            arena, &steps->lead.conclusion,
            text_format(arena, "This was found too, but was not shown to be the cause: %s%s",
                        aside->summary.items[0],
                        aside->reference_looks_wrong ? " There the reference looks wrong." : ""));
}
