/* Says what can be concluded when no step has found a launch or call that goes wrong. */
#include "explain/steps_taken.h"
#include "recording/walk.h"

static bool passes_on_reference(const Steps *steps)
{
    const LiveApp *app = steps->app;
    return app && app->on_reference.directory &&
           cause_verdict(app->on_reference.cause) == VERDICT_PASS;
}

/* Rounding may make an app's own check fail, but then the task passes with the reference's
 * rounding. It does not explain a crash or a hang. */
bool rounding_may_suffice(const Steps *steps)
{
    const char *cause = recording_facts(steps->inquiry->recording)->cause;
    return steps->passed.rounding.kind &&
           (steps->goes_wrong != YES ||
            (passes_on_reference(steps) && !matches_any("hang|timeout|crash*|killed", cause)));
}

/* The app itself was recorded on the suspect, which without atomics has to agree with itself. */
bool is_unlike_recording(const Steps *steps, bool drivers_differ)
{
    return steps->play.not_as_recorded[TESTED] && !steps->rounds_as_recorded &&
           (!drivers_differ || steps->passed.is_on_one_card ||
            (steps->app && !recording_uses_atomics(steps->inquiry)));
}

static const char *failure_despite_rounding(const Steps *steps)
{
    if (!steps->app || !steps->app->on_reference.directory)
        return "the task goes wrong, and only other rounding was found. That need not be the "
               "cause, since the task was not run on the reference.";
    return passes_on_reference(steps) ? "the task goes wrong in a way that rounding does not "
                                        "explain, and only other rounding was found."
                                      : "the task goes wrong on the reference too, so the other "
                                        "rounding that was found does not explain it.";
}

/* Gives the reason why one cannot say that nothing is wrong, or NULL. */
static const char *doubt_of(const Steps *steps)
{
    Inquiry *inquiry = steps->inquiry;
    Arena *arena = inquiry->arena;
    const FreePlay *play = &steps->play;
    EntryNumber odd = play->not_as_recorded[TESTED];
    const char *suspect = inquiry->suspect->name;
    if (steps->misled_at)
        return text_format(arena,
                           "the app got values in %s that no play on %s gives again, and then made "
                           "a call that goes wrong.",
                           entry_text(arena, inquiry->recording, steps->misled_at), suspect);
    for (int side = 0; side < SIDE_COUNT; side++)
        if (play->stops[side].ending)
            return text_format(arena, "the recording cannot be played to its end %s %s: %s.",
                               side == TESTED ? "on" : "with", play->sides[side].name,
                               play->stops[side].text);
    if (steps->doubt)
        return steps->doubt;
    if (steps->slight_doubt && steps->goes_wrong != NO)
        return steps->slight_doubt;
    if (steps->goes_wrong != NO && is_unlike_recording(steps, steps->passed.harmless))
        return text_format(arena, "on %s, %s gives other values than the recording has.", suspect,
                           entry_text(arena, inquiry->recording, odd));
    if (steps->goes_wrong == YES && !rounding_may_suffice(steps))
        return steps->passed.rounding.kind
                   ? failure_despite_rounding(steps)
                   : "the task goes wrong, but no launch or call was shown to do so.";
    return play->compared ? NULL : "the app read nothing back while it was recorded.";
}

static bool has_witness(const Inquiry *inquiry)
{
    return row_of(inquiry)->second_driver(inquiry) || inquiry->cuda.checksums;
}

static const char *what_would_decide(const Steps *steps)
{
    const ApiRow *row = row_of(steps->inquiry);
    if (!can_play(steps))
        return "A recording that plays on this driver would decide.";
    if (steps->doubt || (steps->slight_doubt && steps->goes_wrong != NO) || steps->misled_at)
        return "The cause comes only now and then. Explaining again would decide, "
               "if it then goes wrong while it is watched.";
    if (!steps->play.compared || recording_facts(steps->inquiry->recording)->is_window)
        return "A recording of more of the task would decide; see --record-from and "
               "--record-limit.";
    if (!has_witness(steps->inquiry))
        return row->second_driver_advice;
    if (!steps->app)
        return "The fault may lie in the live app, or in the card that made the recording. "
               "Explaining the task itself, with --wu, would decide.";
    return text_format(
        steps->inquiry->arena,
        "The cause may lie outside %s, or come by chance. Explaining again would show "
        "the latter, and `bisect` tests the other differences between a good and a "
        "bad run.",
        recorded_api_names[steps->inquiry->api]);
}

static void add_limits(const Steps *steps, Words *summary)
{
    Arena *arena = steps->inquiry->arena;
    const RecordingFacts *facts = recording_facts(steps->inquiry->recording);
    bool is_part = facts->is_window || recording_ends_early(steps->inquiry);
    if (is_part && !facts->last_launch)
        words_add(arena, summary, "The recording ends before the first launch.");
    else if (is_part)
        words_format(arena, summary, "Only launches %s to %s were recorded.",
                     count_text(arena, facts->first_launch), count_text(arena, facts->last_launch));
    if (steps->passed.unexamined)
        words_format(arena, summary,
                     "%s differences were not examined, since earlier ones of the same kernels "
                     "had no effect or were harmless.",
                     count_text(arena, steps->passed.unexamined));
    EntryNumber failed = first_lasting_failure(steps->inquiry).entry;
    if (failed)
        words_format(arena, summary, "The app got an error from %s. --gpu-trace describes it.",
                     entry_text(arena, steps->inquiry->recording, failed));
    const EntryNumber *odd = steps->play.not_as_recorded;
    if (!steps->app && steps->passed.harmless && odd[TESTED] && odd[TRUSTED])
        words_add(arena, summary,
                  "Neither play reads back just the recorded values, so a fault in the recorded "
                  "run is not ruled out.");
    if (steps->without_effect)
        words_format(arena, summary, "This was found, but does not change the results: %s",
                     steps->without_effect);
    words_extend(arena, summary, steps->remarks);
    words_extend(arena, summary, steps->inquiry->limits);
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
                "validator tolerates less than "};
    Conclusion conclusion = steps->passed.rounding;
    add_limits(steps, &conclusion.summary);
    Arena *arena = steps->inquiry->arena;
    const char *api = recorded_api_names[steps->inquiry->api];
    words_format(arena, &conclusion.summary, "%s%s", meanings[steps->goes_wrong],
                 steps->goes_wrong == YES ? text_format(arena, "%s allows.", api) : "");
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
    if (steps->passed.rounding.kind)
        words_add(arena, &conclusion.summary,
                  "Plays on this one card round differently, as other builds and atomics may.");
    if (row_of(inquiry)->is_own_reference(inquiry))
        words_add(arena, &conclusion.summary,
                  "The reference is the same library as the suspect, so a fault of that driver "
                  "shows only if it comes by chance.");
    if (!has_witness(inquiry))
        words_add(arena, &conclusion.summary, what_would_decide(steps));
    return conclusion;
}

Diagnosed conclude_without_lead(const Steps *steps)
{
    const char *doubt = doubt_of(steps);
    if (doubt)
        return (Diagnosed){.lead = {.conclusion = undecided(steps, doubt)}};
    if (steps->passed.rounding.kind && !steps->passed.is_on_one_card)
        return (Diagnosed){.lead = {.conclusion = rounding(steps)},
                           .names_cause = steps->goes_wrong != NO};
    return (Diagnosed){.lead = {.conclusion = nothing_wrong(steps)}};
}
