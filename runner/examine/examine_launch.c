/* Searches a launch that nothing is known against for a second result. If there is one, the
 * experiments on differing values tell where it comes from. */
#include "examine/examine.h"
#include "examine/simulation.h"
#include "examine/value_trial.h"

enum { ROUNDS = 4, RACE_ROUNDS = 2000, RACE_SECONDS = 2 };

typedef struct {
    Examination exam;
    Contents baseline, unlike;
    const char *report; /* This is a sentence, or NULL if Oclgrind reported nothing. */
} Search;

static bool is_unlike(const void *context, Contents contents)
{
    SCOPED_ARENA(scratch);
    const Search *search = context;
    Examination exam = search->exam;
    exam.arena = &scratch;
    return dispute_between(&exam, search->baseline, contents).count;
}

static bool has_unlike(Search *search, ExcerptRun run)
{
    FOR_EACH (round, run.rounds) {
        search->unlike = *round;
        if (is_unlike(search, *round))
            return true;
    }
    return false;
}

static bool varies_on_real_driver(Search *search)
{
    const Examination *exam = &search->exam;
    const PlayerDriver *suspect = exam->inquiry->suspect;
    Excerpt reversed, soiled = variant_with_leftovers(exam->arena, exam->excerpt, ODD_FILL);
    if (has_unlike(search, run_on(exam, &soiled, suspect, (PlayerOptions){0}, 1)))
        return true;
    return !(exam->traits & TRAIT_ATOMICS) &&
           variant_reversed(exam->arena, exam->excerpt, &reversed) &&
           has_unlike(search, run_on(exam, &reversed, suspect, (PlayerOptions){0}, 1));
}

static Bearing put_races_first(const void *context, const OclgrindReport *report)
{
    (void)context;
    return fault_of_report(report) == FAULT_RACE ? REPORT_BEARS : REPORT_MAY_BEAR;
}

/* An update is lost only when two work-items really meet, which may take many tries. */
static bool varies_as_simulator_suggests(Search *search)
{
    Examination exam = search->exam;
    const Inquiry *inquiry = exam.inquiry;
    Simulation simulation = simulate(&exam, NULL, NULL);
    Simulated simulated = weigh_simulation(&exam, &simulation, put_races_first, NULL);
    if (simulated.bearing)
        search->report = exam.facts.items[exam.facts.count - 1];
    if (simulated.bearing && simulation.coverage == SIMULATED_WHOLE &&
        has_unlike(search, simulation.run))
        return true;
    if (simulated.kind != FAULT_RACE)
        return false;
    PlayerOptions options = {.stall_seconds = inquiry->stall_seconds};
    Repetition repetition = {
        .rounds = RACE_ROUNDS, .seconds = RACE_SECONDS, .is_sought = is_unlike, .context = search};
    ExcerptRun run = excerpt_repeat(exam.arena, exam.excerpt, inquiry->suspect, &options,
                                    &repetition, inquiry->experiment->temporary);
    tell_outcome(&exam, "many repeats", "the race %s in %s tries on %s.",
                 run.rounds.count ? "changed the values" : "changed nothing",
                 count_text(exam.arena, run.calls), inquiry->suspect->name);
    return has_unlike(search, run);
}

static Contents contents_copy(Arena *arena, Contents contents)
{
    Contents copy = {0};
    FOR_EACH (bytes, contents)
        *LIST_ADD(arena, &copy) = bytes_copy(arena, *bytes);
    return copy;
}

static Conclusion blame_nobody(const Search *search, LaunchFindings *findings)
{
    if (search->report)
        findings->warning =
            text_format(search->exam.inquiry->arena,
                        "In %s, %s No test here saw that change a value, but another driver may.",
                        search->exam.call, search->report);
    return (Conclusion){0};
}

Conclusion examine_launch(Inquiry *inquiry, const Excerpt *excerpt, LaunchFindings *findings)
{
    SCOPED_ARENA(arena);
    Search search = {.exam = examination_of(&arena, inquiry, excerpt)};
    const Examination *exam = &search.exam;
    ExcerptRun guarded =
        run_on(exam, excerpt, inquiry->suspect, with_guard_zones(exam, ODD_FILL), 1);
    if (guarded.stop.ending == PLAY_LEFT_BUFFER) {
        Excerpt copy = excerpt_copy(inquiry->arena, excerpt);
        return examine_failure(inquiry, &copy, &guarded.stop);
    }
    ExcerptRun plain = run_on(exam, excerpt, inquiry->suspect, (PlayerOptions){0}, ROUNDS);
    if (!got_through(&plain)) {
        tell_outcome(exam, "the launch repeated", "this failed: %s.", plain.stop.text);
        return (Conclusion){0};
    }
    search.baseline = *plain.rounds.items;
    if (!has_unlike(&search, plain) && !has_unlike(&search, guarded) &&
        !varies_on_real_driver(&search)) {
        tell_outcome(
            exam, "tests of the kernel",
            "neither repeats, guard zones, leftovers nor another order change the values.");
        if (!varies_as_simulator_suggests(&search))
            return blame_nobody(&search, findings);
    }
    ValueTrial trial = trial_of(*exam, search.baseline, search.unlike);
    trial.agreeing = WORDS(&arena, "another run");
    Conclusion conclusion = run_trial(&trial);
    if (conclusion.blame != BLAME_APP)
        return blame_nobody(&search, findings);
    findings->results[0] = contents_copy(inquiry->arena, search.baseline);
    findings->results[1] = contents_copy(inquiry->arena, search.unlike);
    return conclusion;
}
