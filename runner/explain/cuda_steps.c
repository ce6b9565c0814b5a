/* These are the steps of `explain` that only CUDA has. */
#include "cuda_image/driver_errors.h"
#include "explain/cuda_search.h"
#include "explain/kernel_history.h"
#include "explain/steps_taken.h"
#include "inquiry/cuda_drivers.h"
#include "inquiry/cuda_progress.h"
#include "inquiry/survey.h"
#include "player/outcome.h"

/* Two plays on one card say nothing about how another card rounds, so the values must show it. */
bool compare_with_recording(Steps *steps, Error *error)
{
    SCOPED_ARENA(scratch);
    SCOPED_PLAYER(player);
    Inquiry *inquiry = steps->inquiry;
    FreePlay *play = &steps->play;
    Side side = suspect_side(inquiry);
    const char *text;
    inquiry->plays_vary =
        first_differing_read(inquiry, play) && code_of_launches(inquiry).may_use_atomics;
    if (!play->not_as_recorded[TESTED] || play->stops[TESTED].ending ||
        independent_witness(inquiry))
        return true;
    side.options.compares_values = true;
    experiment_status(inquiry->experiment, "comparing the values with the recording's");
    const PlayOutcome *outcome = start_player(&scratch, inquiry, &side, &player) &&
                                         player_play(&player, LAST_ENTRY) &&
                                         player_outcome(&player, &text)
                                     ? outcome_parse(&scratch, text)
                                     : NULL;
    const Mismatch *mismatches = outcome ? outcome->mismatches : NULL;
    if (!outcome || mismatches[MISMATCH_VALUES].count ||
        mismatches[MISMATCH_ROUNDING_ON_SAME_DRIVER].count || !mismatches[MISMATCH_ROUNDING].count)
        return check_not_interrupted(&player.stop, error);
    const char *sentence = "What the app reads back differs from the recording only by rounding.";
    add_outcome(inquiry, "the recorded values", "%s", sentence);
    words_add(inquiry->arena, &inquiry->limits, sentence);
    steps->rounds_as_recorded = true;
    return true;
}

/* A kernel that races on purpose may have been steady on the good host. */
bool find_by_checksums(Steps *steps, Error *error)
{
    Inquiry *inquiry = steps->inquiry;
    Lead *lead = &steps->lead;
    if (!inquiry->cuda.checksums || !can_play(steps))
        return true;
    if (!search_by_checksums(inquiry, &steps->play, lead, error))
        return false;
    if (lead->launch && !lead->counts_anyway && inquiry->play_is_as_recorded &&
        !recording_ends_early(inquiry)) {
        words_format(inquiry->arena, &steps->remarks,
                     "This was found, but never reaches what the app reads back: %s",
                     lead->conclusion.summary.items[0]);
        *lead = (Lead){0};
    }
    return true;
}

/* Where each side is steady, only trust says that the reference is the right one. A race in global
 * memory may come out in one way on each, and then the app is seldom right on either. */
static bool doubt_failing_reference(Steps *steps, Error *error)
{
    const Lead *lead = &steps->lead;
    Conclusion *conclusion = &steps->lead.conclusion;
    const LiveApp *app = steps->app;
    if (!app || conclusion->blame != BLAME_DRIVER || !lead->launch ||
        !lead->launch->goes_wrong_alone)
        return true;
    if (!ask_if_task_goes_wrong(steps, error))
        return false;
    if (!app->on_reference.directory || cause_verdict(app->on_reference.cause) == VERDICT_PASS)
        return true;
    conclusion->blame = BLAME_NOBODY;
    words_format(steps->inquiry->arena, &conclusion->summary, "But the task fails on %s. %s",
                 app->reference->name,
                 recorded_run_failed(steps) ? "A --reference on which it passes would decide."
                                            : what_would_rule(UNSURE_REFERENCE));
    return true;
}

/* Each launch before a stop would have to be compared to find an earlier difference. So that is
 * done only if the failing launch has other inputs than on the reference. */
bool find_cuda_stop(Steps *steps, Error *error)
{
    Inquiry *inquiry = steps->inquiry;
    FreePlay play = steps->play;
    if (!can_play(steps) || !play.stops[TESTED].ending)
        return true;
    if (!trace_stop(inquiry, play.sides[TESTED], play.stops[TESTED], &steps->lead, error))
        return false;
    Lead stop = steps->lead;
    if (!stop.inputs_differ || stop.conclusion.blame == BLAME_APP)
        return true;
    steps->lead = (Lead){0};
    play.stops[TESTED].entry = stop.entry;
    if (!search_cuda_differences(inquiry, &play, &steps->lead, &steps->passed, error))
        return false;
    if (!doubt_failing_reference(steps, error))
        return false;
    if (!is_lead(&steps->lead))
        steps->lead = stop;
    else
        add_sentence(
            inquiry->arena, &steps->lead.conclusion,
            text_format(inquiry->arena, "After that, %s", stop.conclusion.summary.items[0]));
    return true;
}

bool find_wrong_cuda_value(Steps *steps, Error *error)
{
    return find_wrong_value(steps, error) && doubt_failing_reference(steps, error);
}

static bool run_with_fill(LiveApp *app, const char *name, unsigned char fill, LiveRun *run,
                          Error *error)
{
    ProbeOptions probes = {.forcing = app->trial.options.probes.forcing};
    probes.forcing.calls[FORCE_FILL] = ALL_CALLS;
    probes.forcing.fill = fill;
    return live_run(app, name, app->inquiry->suspect, probes, run, error);
}

/* One card can show that the results do not depend on new buffers, if the app is run with a fill.
 */
static bool try_app_with_fill(Steps *steps, bool *results_agree, Error *error)
{
    LiveApp *app = steps->app;
    LiveRun filled;
    if (!run_with_fill(app, "filled", FILL_PATTERN, &filled, error))
        return false;
    *results_agree = live_results_agree(app, &app->on_suspect, &filled) == YES;
    add_outcome(steps->inquiry, "the app with filled buffers", "%s%s", filled.summary,
                *results_agree ? " Its results are the same." : "");
    return true;
}

/* Real apps read back values that they never set and never use, and may fail for other reasons. */
static bool ask_if_bug_fails_task(Steps *steps, Error *error)
{
    Arena *arena = steps->inquiry->arena;
    Conclusion *conclusion = &steps->lead.conclusion;
    LiveRun zeroed;
    if (!steps->app || conclusion->kind != FAULT_UNINITIALISED_READ) {
        words_add(arena, &conclusion->summary,
                  "That is a bug, but it need not be why the task fails.");
        return true;
    }
    if (!run_with_fill(steps->app, "zeroed", 0, &zeroed, error))
        return false;
    add_outcome(steps->inquiry, "the app with zeros in new buffers", "%s", zeroed.summary);
    if (cause_verdict(zeroed.cause) == VERDICT_PASS)
        return true;
    conclusion->blame = BLAME_NOBODY;
    words_format(arena, &conclusion->summary,
                 "But the task fails with zeros in new buffers too: %s", zeroed.summary);
    words_add(arena, &conclusion->summary,
              "The cause may be another. A build of the app that sets that memory would decide.");
    return true;
}

bool find_cuda_memory_fault(Steps *steps, Error *error)
{
    const char *doubt = NULL;
    bool results_agree = false;
    if (!can_play(steps))
        return true;
    if (!search_cuda_memory_faults(steps->inquiry, &steps->lead, &doubt, &steps->later_plays_differ,
                                   error))
        return false;
    bool is_unwritten = steps->lead.conclusion.kind == FAULT_UNINITIALISED_READ;
    if (steps->app && !recorded_run_failed(steps) && (is_unwritten || doubt) &&
        !try_app_with_fill(steps, &results_agree, error))
        return false;
    if (doubt && results_agree)
        steps->without_effect = doubt;
    else if (doubt)
        steps->slight_doubt = doubt;
    if (is_unwritten && results_agree)
        drop_for_lack_of_effect(steps);
    if (steps->lead.conclusion.blame == BLAME_APP && recorded_run_failed(steps) &&
        !ask_if_bug_fails_task(steps, error))
        return false;
    return (is_unwritten && steps->app) || drop_if_results_agree(steps, error);
}

/* The first plays of a race, or on an unstable card, may agree by luck. What the later ones showed
 * then has nothing to do with their fills, and can be traced only without them. */
bool find_late_difference(Steps *steps, Error *error)
{
    return !steps->later_plays_differ || steps->play.differing || steps->has_played_again ||
           steps->goes_wrong == NO || play_again(steps, error);
}

/* CUDA reports a fault only at a later call, so the recording tells no more than a range. */
bool find_unrepeated_failure(Steps *steps, Error *error)
{
    SCOPED_ARENA(scratch);
    Inquiry *inquiry = steps->inquiry;
    Arena *arena = inquiry->arena;
    UnfinishedWork work = unfinished_work(inquiry->recording);
    bool hung =
        text_equal(recording_facts(inquiry->recording)->verdict, verdict_word(VERDICT_HANG));
    Walk walk = walk_begin(&scratch, inquiry->recording);
    if (steps->play.stops[TESTED].ending || (!work.status && !(hung && work.first_launch)))
        return true;
    FaultKind kind = work.status ? FAULT_CRASH : FAULT_HANG;
    Conclusion *conclusion = &steps->lead.conclusion;
    const char *place = "a call with no launch before it";
    *conclusion = (Conclusion){.kind = kind};
    if (work.first_launch < work.last_launch && work.first_launch) {
        place = text_format(arena, "one of launches %s to %s", count_text(arena, work.first_launch),
                            count_text(arena, work.last_launch));
    } else if (work.first_launch && walk_to(&walk, work.first_entry)) {
        *conclusion = conclusion_at(arena, &walk, kind);
        place = walk_call_text(arena, &walk);
    }
    words_format(arena, &conclusion->summary, "the recorded run %s in %s, and no play on %s does.",
                 work.status
                     ? text_format(arena, "faulted with %s", cuda_error_text(work.status).text)
                     : "seems to have hung",
                 place, inquiry->suspect->name);
    words_add(arena, &conclusion->summary,
              steps->app
                  ? "It may come by chance, or only when streams run side by side. "
                    "Explaining again, or the task under --tool compute-sanitizer, would decide."
                  : "The fault may lie in the live app, or in the card that made the "
                    "recording. Explaining the task itself on that host would decide.");
    return walk_check(&walk, error);
}

bool note_cuda_limits(Steps *steps, Error *error)
{
    (void)error;
    Inquiry *inquiry = steps->inquiry;
    if (inquiry->lost_reference)
        words_add(inquiry->arena, &inquiry->limits, inquiry->lost_reference);
    if (can_play(steps) && steps->goes_wrong != NO)
        words_add(inquiry->arena, &inquiry->limits,
                  "A race that comes out in the same way in each play would not show.");
    if (steps->goes_wrong == YES && !independent_witness(inquiry))
        words_add(inquiry->arena, &inquiry->limits, "The cause may lie outside CUDA.");
    return true;
}
