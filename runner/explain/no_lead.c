/* Says what can be concluded when no step has found a launch or call that goes wrong. */
#include "explain/step_difference.h"
#include "explain/steps_taken.h"
#include "inquiry/drivers.h"
#include "recording/walk.h"

/* Gives the reason why one cannot say that nothing is wrong, or NULL. */
static const char *doubt_of(const Steps *steps)
{
    const Inquiry *inquiry = steps->inquiry;
    Arena *arena = inquiry->arena;
    const FreePlay *play = &steps->play;
    EntryNumber odd = play->not_as_recorded[TESTED];
    const char *suspect = inquiry->suspect->name;
    if (steps->misled_at)
        return text_format(arena,
                           "the app got values in %s that no play on %s gives again, and then made "
                           "a call that goes wrong.",
                           entry_text(arena, inquiry->recording, steps->misled_at), suspect);
    if (play->stops[TESTED].ending)
        return text_format(arena, "the recording cannot be played to its end on %s: %s.", suspect,
                           play->stops[TESTED].text);
    /* Atomics may come in another order in any one play. */
    if (steps->has_unexplained_difference &&
        (steps->goes_wrong != NO || !recording_uses_atomics(inquiry->recording)))
        return text_format(arena,
                           "plays with %s and with %s read back different values, but no command "
                           "differed when they were compared one by one.",
                           suspect, play->sides[TRUSTED].name);
    /* Rounding may make an app's own check fail, but it does not explain a crash or a hang. */
    if (steps->goes_wrong == YES &&
        (!steps->passed.rounding.kind ||
         matches_any("hang|timeout|crash*|killed", recording_facts(inquiry->recording)->cause)))
        return "the task goes wrong, but no launch or call was shown to do so.";
    if (!play->compared)
        return "the app read nothing back while it was recorded.";
    if (steps->goes_wrong == UNKNOWN && odd && !steps->passed.rounding.kind && !steps->passed.count)
        return text_format(arena, "on %s, %s gives other values than the recording has.", suspect,
                           entry_text(arena, inquiry->recording, odd));
    return NULL;
}

static const char *what_would_decide(const Steps *steps)
{
    if (!can_play(steps))
        return "A recording that plays on this driver would decide.";
    if (steps->has_unexplained_difference || steps->misled_at)
        return "The cause comes only now and then. Explaining again would decide, "
               "if it then goes wrong while it is watched.";
    if (!steps->play.compared || recording_facts(steps->inquiry->recording)->is_window)
        return "A recording of more of the task would decide; see --record-from and "
               "--record-limit.";
    if (!steps->inquiry->reference)
        return "A second driver would decide. PoCL needs no GPU: install pocl-opencl-icd.";
    if (!steps->app)
        return "The fault may lie in the live app, or in the card that made the recording. "
               "Explaining the task itself, with --wu, would decide.";
    return "The cause may lie outside OpenCL, or come by chance. Explaining again would show the "
           "latter, and `bisect` tests the other differences between a good and a bad run.";
}

static void add_limits(const Steps *steps, Words *summary)
{
    Arena *arena = steps->inquiry->arena;
    const RecordingFacts *facts = recording_facts(steps->inquiry->recording);
    bool is_part = facts->is_window || facts->is_cut_short ||
                   text_equal(facts->cause, cause_word(CAUSE_STOPPED_EARLY));
    if (is_part && !facts->last_launch)
        words_add(arena, summary, "The recording ends before the first launch.");
    else if (is_part)
        words_format(arena, summary, "Only launches %s to %s were recorded.",
                     count_text(arena, facts->first_launch), count_text(arena, facts->last_launch));
    if (steps->passed.unexamined)
        words_format(arena, summary,
                     "%s differences were not examined, since earlier ones of the same kernels "
                     "were harmless.",
                     count_text(arena, steps->passed.unexamined));
    EntryNumber failed = first_lasting_failure(steps->inquiry->recording, &(bool){false});
    if (failed)
        words_format(arena, summary, "The app got an error from %s. --gpu-trace describes it.",
                     entry_text(arena, steps->inquiry->recording, failed));
    if (steps->without_effect)
        words_format(arena, summary, "This was found, but does not change the results: %s",
                     steps->without_effect);
    words_extend(arena, summary, steps->remarks);
}

static Conclusion undecided(const Steps *steps, const char *doubt)
{
    Arena *arena = steps->inquiry->arena;
    Conclusion conclusion = {.summary = WORDS(arena, doubt)};
    if (steps->app && recorded_run_failed(steps))
        words_format(arena, &conclusion.summary, "The run: %s", steps->app->on_suspect.summary);
    add_limits(steps, &conclusion.summary);
    words_add(arena, &conclusion.summary, what_would_decide(steps));
    return conclusion;
}

static Conclusion rounding(const Steps *steps)
{
    static const char *const meanings[] = {
        [UNKNOWN] = "Nothing else was found. Whether the results are close enough is up to the "
                    "project's validator.",
        [NO] = "The task's results agree all the same, so nothing is wrong.",
        [YES] = "Nothing else was found. If this is why the task goes wrong, then the app or its "
                "validator tolerates less than OpenCL allows."};
    Conclusion conclusion = steps->passed.rounding;
    add_limits(steps, &conclusion.summary);
    words_add(steps->inquiry->arena, &conclusion.summary, meanings[steps->goes_wrong]);
    return conclusion;
}

static Conclusion nothing_wrong(const Steps *steps)
{
    const Inquiry *inquiry = steps->inquiry;
    Arena *arena = inquiry->arena;
    Conclusion conclusion = {.is_harmless = true};
    words_format(arena, &conclusion.summary, "no launch or call goes wrong on %s, %s.",
                 inquiry->suspect->name,
                 inquiry->reference
                     ? text_format(arena, "compared with %s", inquiry->reference->name)
                     : "as far as one driver can show");
    add_limits(steps, &conclusion.summary);
    if (steps->goes_wrong == NO && !steps->without_effect)
        words_add(arena, &conclusion.summary,
                  "Since the results agree, the kernels were not searched for races.");
    if (is_own_reference(inquiry))
        words_add(arena, &conclusion.summary,
                  "The reference is the same library as the suspect, so a fault of that driver "
                  "shows only if it comes by chance.");
    if (!inquiry->reference)
        words_add(arena, &conclusion.summary, what_would_decide(steps));
    return conclusion;
}

Diagnosed conclude_without_lead(const Steps *steps)
{
    const char *doubt = doubt_of(steps);
    if (doubt)
        return (Diagnosed){.lead = {.conclusion = undecided(steps, doubt)}};
    if (steps->passed.rounding.kind)
        return (Diagnosed){.lead = {.conclusion = rounding(steps)},
                           .names_cause = steps->goes_wrong != NO};
    return (Diagnosed){.lead = {.conclusion = nothing_wrong(steps)}};
}
