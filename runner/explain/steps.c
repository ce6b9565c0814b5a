#include "explain/steps.h"

#include "explain/reference.h"
#include "explain/steps_taken.h"
#include "hand_over/hand_over.h"
#include "host_side/host_side.h"
#include "recording/walk.h"

/* A run on the reference may take far longer than the suspect's, so it is made only if needed. */
bool ask_if_task_goes_wrong(Steps *steps, Error *error)
{
    Inquiry *inquiry = steps->inquiry;
    LiveApp *app = steps->app;
    if (steps->has_asked)
        return true;
    steps->has_asked = true;
    steps->goes_wrong = recorded_run_failed(steps) ? YES : UNKNOWN;
    if (app && can_run_app(inquiry->reference))
        app->reference = inquiry->reference;
    if (!app || !app->reference)
        return true;
    ProbeOptions probes = {.forcing = app->trial.options.probes.forcing};
    if (!live_run(app, "reference", app->reference, probes, &app->on_reference, error))
        return false;
    static const char *const results[] = {[UNKNOWN] = " Its results cannot be compared.",
                                          [NO] = " Its results differ from the suspect's.",
                                          [YES] = " Its results agree with the suspect's."};
    bool both_passed =
        steps->goes_wrong != YES && cause_verdict(app->on_reference.cause) == VERDICT_PASS;
    Answer agree = live_results_agree(app, &app->on_reference, &app->on_suspect);
    if (both_passed && agree != UNKNOWN)
        steps->goes_wrong = agree == YES ? NO : YES;
    add_outcome(inquiry, "the app on the reference", "On %s: %s%s", app->reference->name,
                app->on_reference.summary, both_passed ? results[agree] : "");
    return true;
}

/* A play that cannot go on is the driver's limit, unless the recording is damaged. */
static bool check_data(const Recording *recording, Error *error)
{
    SCOPED_ARENA(arena);
    Cursor *cursor = recording_cursor(&arena, recording);
    for (const Entry *entry; (entry = cursor_next(cursor));) {
        SCOPED_ARENA(scratch);
        if (entry->data.size &&
            !recording_data(recording, entry->data, arena_alloc(&scratch, entry->data.size), error))
            return false;
    }
    return cursor_check(cursor, error);
}

static bool play_on_both(Steps *steps, Error *error)
{
    const RecordingFacts *facts = recording_facts(steps->inquiry->recording);
    Side tested = suspect_side(steps->inquiry);
    /* A play that is likely to stop had better tell at once in which command. */
    tested.options.waits_for_each = matches_any("hang|timeout|crash|killed", facts->cause);
    if (!play_beside_reference(steps->inquiry, tested, steps->stall_seconds, &steps->play, error))
        return false;
    report_free_play(steps->inquiry, &steps->play);
    const FreePlay *play = &steps->play;
    Inquiry *inquiry = steps->inquiry;
    inquiry->recording_is_good =
        !steps->app && text_equal(facts->verdict, verdict_word(VERDICT_PASS));
    bool is_witness = inquiry->recording_is_good && inquiry->reference;
    inquiry->play_is_as_recorded = !play->stops[TESTED].ending && !play->not_as_recorded[TESTED];
    inquiry->recording_sides_with_reference =
        is_witness && !play->stops[TRUSTED].ending && !play->not_as_recorded[TRUSTED];
    inquiry->recording_sides_with_suspect =
        is_witness && inquiry->play_is_as_recorded && play->not_as_recorded[TRUSTED];
    inquiry->fault_recurs = !play->not_as_recorded[TESTED] && play->not_as_recorded[TRUSTED];
    return can_play(steps) || check_data(steps->inquiry->recording, error);
}

void drop_for_lack_of_effect(Steps *steps)
{
    add_outcome(steps->inquiry, "effect on the results", "This does not change the results: %s",
                steps->lead.conclusion.summary.items[0]);
    steps->without_effect = steps->lead.conclusion.summary.items[0];
    steps->lead = (Lead){0};
}

/* Real apps often leave values undefined that they then read back and never use. */
bool drop_if_results_agree(Steps *steps, Error *error)
{
    const Lead *lead = &steps->lead;
    if (!is_lead(lead) || lead->conclusion.blame == BLAME_DRIVER || lead->counts_anyway)
        return true;
    if (!ask_if_task_goes_wrong(steps, error))
        return false;
    if (steps->goes_wrong == NO)
        drop_for_lack_of_effect(steps);
    return true;
}

static bool precedes_fatal_call(const Steps *steps)
{
    FailedCall call = first_lasting_failure(steps->inquiry);
    return recorded_run_failed(steps) && !call.was_ignored && lead_entry(&steps->lead) &&
           lead_entry(&steps->lead) < call.entry;
}

/* A wrong value may be what makes a later launch crash or hang. */
bool find_wrong_value(Steps *steps, Error *error)
{
    const FreePlay *play = &steps->play;
    PlayEnding ending = play->stops[TESTED].ending;
    bool has_failed = ending && ending != PLAY_CANNOT;
    if (!may_affect_app(steps, play) && (!has_failed || ending == PLAY_BUILD_FAILED))
        return true;
    if (!trace_difference(steps, play, &steps->passed, error))
        return false;
    if (steps->lead.conclusion.blame != BLAME_DRIVER && (has_failed || precedes_fatal_call(steps)))
        set_lead_aside(steps);
    if (has_failed)
        return true;
    if (!drop_if_results_agree(steps, error))
        return false;
    /* Two drivers may agree by luck on the first launches that have a race. */
    return steps->lead.conclusion.blame != BLAME_APP || steps->lead.conclusion.kind != FAULT_RACE ||
           !steps->lead.has_excerpt || search_earlier_launch(steps->inquiry, &steps->lead, error);
}

static bool find_fatal_call(Steps *steps, Error *error)
{
    FailedCall call = first_lasting_failure(steps->inquiry);
    if (!can_play(steps) || !call.entry || call.was_ignored)
        return true;
    /* Some apps give up after a failed call, and yet exit as if all were well. */
    if (!recorded_run_failed(steps) && !ask_if_task_goes_wrong(steps, error))
        return false;
    return steps->goes_wrong == NO ||
           row_of(steps->inquiry)
               ->trace_failed_call(steps->inquiry, call.entry, &steps->lead, error);
}

/* An app that goes on after a failed call may have expected it, so this is looked at late. */
static bool find_ignored_call(Steps *steps, Error *error)
{
    if (!can_play(steps) || steps->goes_wrong != YES)
        return true;
    Arena *arena = steps->inquiry->arena;
    Conclusion *conclusion = &steps->lead.conclusion;
    FailedCall call = first_lasting_failure(steps->inquiry);
    if (!call.entry || !call.was_ignored)
        return true;
    if (!row_of(steps->inquiry)->trace_failed_call(steps->inquiry, call.entry, &steps->lead, error))
        return false;
    const LiveApp *app = steps->app;
    if (conclusion->blame == BLAME_APP && app && app->on_reference.directory &&
        cause_verdict(app->on_reference.cause) == VERDICT_PASS) {
        conclusion->blame = BLAME_NOBODY;
        words_format(arena, &conclusion->summary,
                     "The app goes on after that, and passes on %s, so this need not be the cause. "
                     "A build of the app without that call would decide.",
                     app->reference->name);
    }
    return true;
}

static bool find_host_fault(Steps *steps, Error *error)
{
    Conclusion *conclusion = &steps->lead.conclusion;
    if (steps->app && !examine_host_side(steps->app, conclusion, error))
        return false;
    if (conclusion->kind != FAULT_UNINITIALISED_READ || !can_play(steps))
        return true;
    Lead found = {0};
    if (!row_of(steps->inquiry)
             ->search_unwritten_memory(steps->inquiry, &found, &steps->slight_doubt, error))
        return false;
    if (found.conclusion.blame == BLAME_APP) {
        /* The first line says nothing that the launch's own does not. Nor does the last, where
         * it asks for the proof that a CUDA launch has now given. */
        size_t count = conclusion->summary.count - (found.launch && !conclusion->blame);
        for (size_t i = 1; i < count; i++)
            words_add(steps->inquiry->arena, &found.conclusion.summary,
                      conclusion->summary.items[i]);
        steps->lead = found;
    }
    return true;
}

static bool find_memory_fault(Steps *steps, Error *error)
{
    if (!can_play(steps))
        return true;
    if (!search_memory_faults(steps->inquiry, &steps->lead, &steps->slight_doubt, error))
        return false;
    return steps->lead.conclusion.kind == FAULT_OUT_OF_BOUNDS ||
           drop_if_results_agree(steps, error);
}

bool play_again(Steps *steps, Error *error)
{
    FreePlay *play = &steps->play;
    for (int count = 1; count < MOST_PLAYS && !is_lead(&steps->lead); count++)
        if (!play_freely(steps->inquiry, play->sides[TESTED], play->sides[TRUSTED], play, error) ||
            !find_wrong_value(steps, error))
            return false;
    if (!is_lead(&steps->lead))
        add_outcome(steps->inquiry, "more plays", "No launch went wrong in %d plays.", MOST_PLAYS);
    steps->has_played_again = true;
    return true;
}

static bool find_by_playing_again(Steps *steps, Error *error)
{
    if (!ask_if_task_goes_wrong(steps, error))
        return false;
    bool is_odd =
        steps->goes_wrong != NO && is_unlike_recording(steps, steps->passed.rounding.kind);
    return !can_play(steps) || (!is_odd && !steps->misled_at) || play_again(steps, error);
}

static bool find_undefined_behaviour(Steps *steps, Error *error)
{
    return !can_play(steps) || steps->goes_wrong == NO || rounding_may_suffice(steps) ||
           search_first_launches(steps->inquiry, &steps->lead, &steps->remarks, error);
}

/* Without the app, a hazard is worth naming only if something has gone wrong. */
static bool find_hazard(Steps *steps, Error *error)
{
    Conclusion hazard;
    if (steps->app)
        return true;
    if (!examine_hazards(steps->inquiry, &hazard, error))
        return false;
    if (recorded_run_failed(steps) || (steps->play.not_as_recorded[TESTED] &&
                                       !steps->passed.rounding.kind && !steps->rounds_as_recorded))
        steps->lead.conclusion = hazard;
    return true;
}

/* The app makes its calls from what it reads back. If the recorded run got values that the same
 * driver does not give again, a bad call after them may be the fault of whatever spoiled them. */
static bool excuse_misled_app(Steps *steps, Error *error)
{
    const Lead *lead = &steps->lead;
    const LiveApp *app = steps->app;
    EntryNumber odd = steps->play.not_as_recorded[TESTED];
    bool is_by_chance = lead->counts_anyway && !lead->conclusion.blame;
    if (lead->conclusion.blame == BLAME_DRIVER || is_by_chance || !odd || odd > lead_entry(lead))
        return true;
    if (!ask_if_task_goes_wrong(steps, error))
        return false;
    bool fails_on_reference = app && app->on_reference.directory &&
                              cause_verdict(app->on_reference.cause) != VERDICT_PASS;
    if (fails_on_reference || steps->goes_wrong != YES)
        return true;
    add_outcome(steps->inquiry, "what the app was told",
                "Before that, %s gave the app values that the play does not, so this may be only a "
                "consequence: %s",
                entry_text(steps->inquiry->arena, steps->inquiry->recording, odd),
                lead->conclusion.summary.items[0]);
    steps->misled_at = odd;
    steps->lead = (Lead){0};
    return true;
}

/* An earlier launch that wrote outside its buffers may have broken anything, the driver too. */
static bool rule_out_earlier_overrun(Steps *steps, Error *error)
{
    Inquiry *inquiry = steps->inquiry;
    const ApiRow *row = row_of(inquiry);
    EntryNumber entry = lead_entry(&steps->lead);
    Lead earlier = {0};
    if (!entry || !row->may_follow_overrun(inquiry, &steps->lead))
        return true;
    if (!row->search_earlier_overrun(inquiry, entry - 1, &earlier, error))
        return false;
    if (!is_lead(&earlier))
        return true;
    if (steps->lead.launch)
        add_sentence(inquiry->arena, &earlier.conclusion,
                     text_format(inquiry->arena,
                                 "The overrun may or may not cause this later fault: %s",
                                 steps->lead.conclusion.summary.items[0]));
    steps->lead = earlier;
    return true;
}

enum { MOST_STEPS = 14 };

/* The steps after `find_by_playing_again` rely on it to ask whether the task goes wrong. */
static bool (*const orders[RECORDED_API_COUNT][MOST_STEPS])(Steps *, Error *) = {
    [RECORDED_OPENCL] = {play_on_both, find_wrong_value, find_stop, find_fatal_call,
                         find_by_playing_again, find_host_fault, find_miscompilation,
                         find_memory_fault, find_ignored_call, find_undefined_behaviour,
                         find_hazard},
    [RECORDED_CUDA] = {play_on_both, compare_with_recording, find_by_checksums, find_cuda_stop,
                       find_wrong_cuda_value, find_fatal_call, find_by_playing_again,
                       find_host_fault, find_cuda_memory_fault, find_late_difference,
                       find_ignored_call, find_hazard, find_unrepeated_failure, note_cuda_limits}};

bool take_steps(Inquiry *inquiry, LiveApp *app, double stall_seconds, Diagnosed *result,
                Error *error)
{
    Steps steps = {.inquiry = inquiry, .app = app, .stall_seconds = stall_seconds};
    FOR_EACH_ROW (step, orders[inquiry->api])
        if (*step && !is_lead(&steps.lead) &&
            !((*step)(&steps, error) && excuse_misled_app(&steps, error)))
            return false;
    if (is_lead(&steps.lead)) {
        if (!rule_out_earlier_overrun(&steps, error))
            return false;
        mention_lead_set_aside(&steps);
    } else {
        steps.lead = steps.aside;
        if (!drop_if_results_agree(&steps, error) || !rule_out_earlier_overrun(&steps, error))
            return false;
    }
    if (!is_lead(&steps.lead)) {
        *result = conclude_without_lead(&steps);
        return true;
    }
    *result =
        (Diagnosed){.lead = steps.lead, .names_cause = steps.lead.conclusion.blame != BLAME_NOBODY};
    return true;
}
