/* Finds out whether the app's results depend on when the driver does its work. A run that waits
 * after every command shows what the app means to compute, so other runs are compared with that. */
#include "host_side/host_trials.h"

#include "gpu/forcing.h"

#include <math.h>

static bool is_cured(HostSearch *search, Setup setup)
{
    return ends_alike(search, serial_on(setup.driver), setup);
}

static bool breaks_when_late(HostSearch *search, const PlayerDriver *driver)
{
    Setup late = with(plain_on(driver), FORCE_LATE), usual = plain_on(driver);
    /* The plain run is at hand, and saves a slow one where lateness changes nothing. */
    if (search->may_race || ends_otherwise(search, usual, late))
        usual = serial_on(driver);
    return passes(search, usual) && try_setup(search, "late commands", late, usual);
}

static Conclusion conclusion_of(HostSearch *search, FaultKind kind, const HostCall *call,
                                const char *sentence)
{
    return (Conclusion){.kind = kind,
                        .launch = call->launch,
                        .kernel = call->kernel,
                        .summary = WORDS(search->arena, sentence)};
}

/* A hazard fits if waits at just its calls cure the run. */
static Conclusion fitting_hazard(HostSearch *search, Setup wrong, Setup *cure)
{
    for (HazardKind kind = 0; kind <= HAZARD_UNAWAITED_READ; kind++) {
        const Hazard *hazard = &search->hazards.of_kind[kind];
        *cure = with_calls(wrong, cure_of_hazard(kind), hazard->calls);
        if (!hazard->count)
            continue;
        try_setup(search, "waits at a hazard", *cure, wrong);
        if (!is_cured(search, *cure))
            continue;
        HostCall call;
        const char *sentence = describe_hazard(search->arena, search->inquiry->recording,
                                               &search->hazards, kind, &call);
        Conclusion found = conclusion_of(
            search, kind == HAZARD_CHANGED_SOURCE ? FAULT_HOST_MEMORY : FAULT_MISSING_SYNC, &call,
            sentence);
        if (hazard->calls.last != UINT64_MAX)
            name_caller(search, wrong, cure_of_hazard(kind), hazard->calls.first, &found.summary);
        return found;
    }
    return (Conclusion){0};
}

uint64_t first_call_in_need(HostSearch *search, Setup wrong, ForceKind kind)
{
    enum { MOST_SECONDS = 600 };
    AUTO_JSON json_t *forced = forced_report(search, with(wrong, kind), kind);
    double calls = json_number_at(forced, "calls");
    if (!(calls >= 1) || log2(calls) * run_of(search, with(wrong, kind), 1).seconds > MOST_SECONDS)
        return 0;
    uint64_t cures = 1, fails = (uint64_t)calls + 1;
    while (fails - cures > 1) {
        uint64_t middle = cures + (fails - cures) / 2;
        if (is_cured(search, with_calls(wrong, kind, (CallRange){middle, UINT64_MAX})))
            cures = middle;
        else
            fails = middle;
    }
    return cures;
}

/* The recording cannot show that the app looks at what a read brings before it waits for it. */
static Conclusion narrowest_cure(HostSearch *search, Setup wrong, Setup *cure)
{
    Arena *arena = search->arena;
    ForceKind kind = FORCE_BLOCKING_WRITES;
    while (kind < FORCE_SERIAL && !is_cured(search, with(wrong, kind)))
        kind++;
    *cure = with(wrong, kind);
    try_setup(search, "forced waits", *cure, wrong);
    if (!is_cured(search, *cure))
        return (Conclusion){0};
    uint64_t number = first_call_in_need(search, wrong, kind);
    EntryNumber entry = entry_of_call(search->inquiry->recording, kind, number);
    HostCall call = {.text = "one of its commands"};
    if (entry)
        call = describe_call(arena, search->inquiry->recording, entry, 0);
    bool names_buffer = call.launch && call.type != ENTRY_LAUNCH;
    Conclusion found = conclusion_of(
        search, kind == FORCE_BLOCKING_WRITES ? FAULT_HOST_MEMORY : FAULT_MISSING_SYNC, &call,
        text_format(arena, "The app goes wrong if %s ends later than the call that makes it.%s%s%s",
                    call.text, names_buffer ? " Its buffer is " : "",
                    names_buffer ? call.buffer : "", names_buffer ? "." : ""));
    if (number)
        name_caller(search, wrong, kind, number, &found.summary);
    return found;
}

/* Finds the call, in a setup that goes wrong, and says whether the evidence is against the app. */
static Conclusion trace_to_call(HostSearch *search, Setup wrong, bool is_on_witness)
{
    Setup cure;
    Conclusion found = fitting_hazard(search, wrong, &cure);
    bool has_hazard = found.kind != FAULT_NONE;
    if (!has_hazard)
        found = narrowest_cure(search, wrong, &cure);
    if (found.kind == FAULT_NONE ||
        !(has_hazard && is_on_witness ? confirm_expected_effect
                                      : confirm_effect)(search, cure, wrong, &found.summary))
        return (Conclusion){0};
    found.blame = has_hazard || is_on_witness ? BLAME_APP : BLAME_NOBODY;
    if (found.blame == BLAME_NOBODY)
        words_add(search->arena, &found.summary,
                  "A driver that ignores an event or ends a wait early is cured in the same way. "
                  "If " FORCE_OPTION
                  " late breaks the app on a second driver too, the fault is the "
                  "app's.");
    return found;
}

static Conclusion late_on_witnesses(HostSearch *search, bool tries_all)
{
    FOR_EACH (witness, witnesses(search)) {
        Conclusion found = {0};
        if (breaks_when_late(search, *witness))
            found = trace_to_call(search, with(plain_on(*witness), FORCE_LATE), true);
        if (found.kind != FAULT_NONE)
            words_add(search->arena, &found.summary, "OpenCL allows any driver to be that late.");
        if (found.kind != FAULT_NONE || !tries_all)
            return found;
    }
    return (Conclusion){0};
}

static bool is_cured_by_waits(HostSearch *search, const PlayerDriver *driver)
{
    return try_setup(search, "forced waits", serial_on(driver), plain_on(driver)) &&
           passes(search, serial_on(driver)) && removes_symptom(search, serial_on(driver));
}

static Conclusion trace_without_witness(HostSearch *search, const PlayerDriver *driver)
{
    if (try_setup(search, "the probe alone", probed_on(driver), serial_on(driver)))
        return trace_to_call(search, probed_on(driver), false);
    return (Conclusion){0};
}

/* Chance does not give the very results that lateness gives, so a race that is seldom lost needs no
 * further runs. */
static bool lateness_is_cause(HostSearch *search, const PlayerDriver *driver, Words *summary)
{
    LiveRun wrong = run_of(search, plain_on(driver), 1);
    LiveRun late = run_of(search, with(plain_on(driver), FORCE_LATE), 1);
    if (search->has_failed || live_results_agree(search->app, &late, &wrong) != YES ||
        runs_end_alike(search, run_of(search, serial_on(driver), 1),
                       run_of(search, serial_on(driver), 2)) != YES)
        return confirm_effect(search, serial_on(driver), plain_on(driver), summary);
    words_format(search->arena, summary,
                 "On %s, the wrong results are those that lateness gives, and waits cure them.",
                 driver->name);
    return true;
}

static Conclusion examine_cure(HostSearch *search, const PlayerDriver *driver)
{
    bool is_suspect = driver == search->inquiry->suspect;
    Conclusion early = is_suspect ? examine_early_waits(search) : (Conclusion){0};
    Conclusion found = late_on_witnesses(search, early.kind == FAULT_NONE);
    if (found.kind == FAULT_NONE && early.kind != FAULT_NONE)
        return early;
    if (found.kind == FAULT_NONE)
        found = trace_without_witness(search, driver);
    else if (search->has_symptom && !lateness_is_cause(search, driver, &found.summary)) {
        found.blame = BLAME_NOBODY;
        words_format(
            search->arena, &found.summary,
            "That is a bug of the app, but the runs do not show that it is what goes wrong "
            "on %s. Many more runs with and without " FORCE_OPTION " serial would.",
            driver->name);
    }
    return found;
}

Conclusion examine_timing(HostSearch *search)
{
    if (search->may_race)
        FOR_EACH (driver, drivers_in_question(search))
            if (is_cured_by_waits(search, *driver))
                return examine_cure(search, *driver);
    if (search->has_symptom)
        return (Conclusion){0};
    const PlayerDriver *suspect = search->inquiry->suspect;
    if (witnesses(search).count)
        return late_on_witnesses(search, false);
    return breaks_when_late(search, suspect)
               ? trace_to_call(search, with(plain_on(suspect), FORCE_LATE), false)
               : (Conclusion){0};
}
