#include "explain/steps.h"

#include "explain/reference.h"
#include "explain/step_difference.h"

/* A card that goes wrong by chance may be right in any one play. */
enum { MOST_PLAYS = 4 };

typedef struct {
    Inquiry *inquiry;
    LiveApp *app;
    double stall_seconds;
    FreePlay play;
    Lead lead;
    Conclusion rounding;
    bool has_asked;
    Answer goes_wrong; /* This is valid once `has_asked` is set. */
} Steps;

static bool recorded_run_failed(const Steps *steps)
{
    const char *verdict = recording_facts(steps->inquiry->recording)->verdict;
    return text_equal(verdict, verdict_word(VERDICT_FAIL)) ||
           text_equal(verdict, verdict_word(VERDICT_HANG));
}

static bool can_play(const Steps *steps)
{
    return steps->play.stops[TESTED].ending != PLAY_CANNOT;
}

/* A run on the reference may take far longer than the suspect's, so it is made only if needed. */
static bool ask_if_task_goes_wrong(Steps *steps, Error *error)
{
    Inquiry *inquiry = steps->inquiry;
    LiveApp *app = steps->app;
    if (steps->has_asked)
        return true;
    steps->has_asked = true;
    steps->goes_wrong = recorded_run_failed(steps) ? YES : UNKNOWN;
    if (app && inquiry->reference && inquiry->reference->opencl)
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

static bool play_on_both(Steps *steps, Error *error)
{
    const RecordingFacts *facts = recording_facts(steps->inquiry->recording);
    Side tested = suspect_side(steps->inquiry);
    /* A play that is likely to stop had better tell at once in which command. */
    tested.options.waits_for_each = matches_any("hang|timeout|crash|killed", facts->cause);
    if (!play_beside_reference(steps->inquiry, tested, steps->stall_seconds, &steps->play, error))
        return false;
    report_free_play(steps->inquiry, &steps->play);
    return true;
}

/* Real apps often leave values undefined that they then read back and never use. */
static bool drop_if_results_agree(Steps *steps, Error *error)
{
    if (!is_lead(&steps->lead) || steps->lead.conclusion.blame == BLAME_DRIVER)
        return true;
    if (!ask_if_task_goes_wrong(steps, error))
        return false;
    if (steps->goes_wrong != NO)
        return true;
    add_outcome(steps->inquiry, "effect on the results", "This does not change the results: %s",
                steps->lead.conclusion.summary.items[0]);
    steps->lead = (Lead){0};
    return true;
}

static bool find_wrong_value(Steps *steps, Error *error)
{
    const FreePlay *play = &steps->play;
    PlayEnding ending = play->stops[TESTED].ending;
    /* A wrong value may be what makes a later launch crash or hang. */
    bool may_differ = play->differing || (ending && ending != PLAY_BUILD_FAILED);
    return !can_play(steps) || !may_differ ||
           (search_differences(steps->inquiry, play, &steps->lead, &steps->rounding, error) &&
            (ending || drop_if_results_agree(steps, error)));
}

static bool find_stop(Steps *steps, Error *error)
{
    const FreePlay *play = &steps->play;
    return !can_play(steps) || !play->stops[TESTED].ending ||
           trace_stop(steps->inquiry, play->sides[TESTED], play->stops[TESTED], &steps->lead,
                      error);
}

/* Real apps make calls that fail without harm, such as an unmap too many. */
static bool find_failed_call(Steps *steps, Error *error)
{
    EntryNumber entry = first_lasting_failure(steps->inquiry->recording);
    return !entry || !can_play(steps) || !recorded_run_failed(steps) ||
           trace_failed_call(steps->inquiry, entry, &steps->lead, error);
}

static bool find_host_fault(Steps *steps, Error *error)
{
    Conclusion *conclusion = &steps->lead.conclusion;
    if (!ask_if_task_goes_wrong(steps, error))
        return false;
    if (steps->app && !examine_host_side(steps->app, conclusion, error))
        return false;
    if (conclusion->kind != FAULT_UNINITIALISED_READ || !can_play(steps))
        return true;
    Lead found = {0};
    if (!search_memory_faults(steps->inquiry, &found, error))
        return false;
    if (found.conclusion.blame == BLAME_APP) {
        /* The first line says nothing that the launch's own does not. */
        for (size_t i = 1; i < conclusion->summary.count; i++)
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
    if (!search_memory_faults(steps->inquiry, &steps->lead, error))
        return false;
    return steps->lead.conclusion.kind == FAULT_OUT_OF_BOUNDS ||
           drop_if_results_agree(steps, error);
}

static bool find_by_playing_again(Steps *steps, Error *error)
{
    FreePlay *play = &steps->play;
    if (!can_play(steps) || steps->goes_wrong == NO || steps->rounding.kind ||
        (!first_not_as_recorded(play, TESTED) && !first_not_as_recorded(play, TRUSTED)))
        return true;
    for (int count = 1; count < MOST_PLAYS && !is_lead(&steps->lead); count++)
        if (!play_freely(steps->inquiry, play->sides[TESTED], play->sides[TRUSTED], play, error) ||
            !find_wrong_value(steps, error))
            return false;
    if (!is_lead(&steps->lead))
        add_outcome(steps->inquiry, "more plays", "No launch went wrong in %d plays.", MOST_PLAYS);
    return true;
}

static bool find_undefined_behaviour(Steps *steps, Error *error)
{
    return !can_play(steps) || steps->goes_wrong == NO || steps->rounding.kind ||
           search_first_launches(steps->inquiry, &steps->lead, error);
}

/* Without the app, a hazard is worth naming only if something has gone wrong. */
static bool find_hazard(Steps *steps, Error *error)
{
    Conclusion hazard;
    if (steps->app)
        return true;
    if (!examine_hazards(steps->inquiry, &hazard, error))
        return false;
    if (recorded_run_failed(steps) ||
        (first_not_as_recorded(&steps->play, TESTED) && !steps->rounding.kind))
        steps->lead.conclusion = hazard;
    return true;
}

/* An earlier launch that wrote outside its buffers may have broken anything, the driver too. */
static bool rule_out_earlier_overrun(Steps *steps, Error *error)
{
    const Conclusion *conclusion = &steps->lead.conclusion;
    Lead earlier = {0};
    if (!steps->lead.has_excerpt || conclusion->blame == BLAME_APP ||
        conclusion->kind == FAULT_BUILD_FAILURE ||
        (conclusion->kind == FAULT_WRONG_VALUE && conclusion->blame && !conclusion->is_unstable))
        return true;
    if (!search_earlier_overrun(steps->inquiry, steps->lead.excerpt.entry - 1, &earlier, error))
        return false;
    if (is_lead(&earlier))
        steps->lead = earlier;
    return true;
}

static Words what_was_seen(const Steps *steps)
{
    const Inquiry *inquiry = steps->inquiry;
    Arena *arena = inquiry->arena;
    const FreePlay *play = &steps->play;
    const ReadBack *odd = first_not_as_recorded(play, TESTED);
    Words lines = {0};
    if (!can_play(steps))
        words_format(arena, &lines, "the recording cannot be played on %s: %s.",
                     inquiry->suspect->name, play->stops[TESTED].text);
    else if (!play->compared)
        words_add(arena, &lines, "the app read nothing back while it was recorded.");
    else if (steps->goes_wrong == YES)
        words_add(arena, &lines, "the task goes wrong, but no launch or call was shown to do so.");
    else if (steps->goes_wrong == UNKNOWN && odd && !recording_uses_atomics(inquiry->recording))
        words_format(arena, &lines, "on %s, %s gives other values than the recording has.",
                     inquiry->suspect->name, read_back_text(arena, inquiry->recording, odd));
    return lines;
}

static const char *what_would_decide(const Steps *steps)
{
    if (!can_play(steps))
        return "A recording that plays on this driver would decide.";
    if (!steps->play.compared)
        return "A longer recording would decide; see --record-limit and --stop-after.";
    if (!steps->inquiry->reference)
        return "A second driver would decide. PoCL needs no GPU: install pocl-opencl-icd.";
    if (!steps->app)
        return "The fault may lie in the live app, or in the card that made the recording. "
               "Explaining the task itself, with --wu, would decide.";
    return "The cause may lie outside OpenCL, or come by chance. A second `explain` would show the "
           "latter, and `bisect` tests the other differences between a good and a bad run.";
}

static void conclude_without_lead(Steps *steps, Diagnosed *result)
{
    const Inquiry *inquiry = steps->inquiry;
    Arena *arena = inquiry->arena;
    Conclusion *conclusion = &result->lead.conclusion;
    if (steps->rounding.kind) {
        *conclusion = steps->rounding;
        result->names_cause = steps->goes_wrong != NO;
        words_add(arena, &conclusion->summary,
                  steps->goes_wrong == NO
                      ? "The task's results agree all the same, so nothing is wrong."
                      : "Nothing else was found. If the project's validator refuses such results, "
                        "its tolerance is narrower than OpenCL's.");
        return;
    }
    conclusion->summary = what_was_seen(steps);
    conclusion->is_harmless = !conclusion->summary.count;
    if (conclusion->is_harmless)
        words_format(arena, &conclusion->summary, "no launch or call goes wrong on %s, %s.",
                     inquiry->suspect->name,
                     inquiry->reference
                         ? text_format(arena, "compared with %s", inquiry->reference->name)
                         : "as far as one driver can show");
    if (steps->goes_wrong == YES && steps->app && recorded_run_failed(steps))
        words_format(arena, &conclusion->summary, "The run: %s", steps->app->on_suspect.summary);
    if (!conclusion->is_harmless || !inquiry->reference)
        words_add(arena, &conclusion->summary, what_would_decide(steps));
}

bool take_steps(Inquiry *inquiry, LiveApp *app, double stall_seconds, Diagnosed *result,
                Error *error)
{
    static bool (*const order[])(Steps *, Error *) = {
        play_on_both,          find_wrong_value,         find_stop,
        find_failed_call,      find_host_fault,          find_memory_fault,
        find_by_playing_again, find_undefined_behaviour, find_hazard};
    Steps steps = {.inquiry = inquiry, .app = app, .stall_seconds = stall_seconds};
    *result = (Diagnosed){0};
    FOR_EACH_ROW (step, order)
        if (!is_lead(&steps.lead) && !(*step)(&steps, error))
            return false;
    if (!is_lead(&steps.lead)) {
        conclude_without_lead(&steps, result);
        return true;
    }
    if (!rule_out_earlier_overrun(&steps, error))
        return false;
    result->lead = steps.lead;
    result->names_cause = steps.lead.conclusion.blame != BLAME_NOBODY;
    return true;
}
