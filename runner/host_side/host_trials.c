#include "host_side/host_trials.h"

#include "base/path.h"
#include "gpu/forcing.h"

Setup plain_on(const PlayerDriver *driver)
{
    return (Setup){.driver = driver};
}

Setup probed_on(const PlayerDriver *driver)
{
    return with_calls(plain_on(driver), FORCE_LATE, (CallRange){UINT64_MAX, UINT64_MAX});
}

Setup serial_on(const PlayerDriver *driver)
{
    return with(plain_on(driver), FORCE_SERIAL);
}

Setup with_calls(Setup setup, ForceKind kind, CallRange calls)
{
    setup.forcing.calls[kind] = calls;
    return setup;
}

Setup with(Setup setup, ForceKind kind)
{
    return with_calls(setup, kind, ALL_CALLS);
}

Setup with_fill(Setup setup, uint8_t byte)
{
    setup.forcing.fill = byte;
    return with(setup, FORCE_FILL);
}

static Words values_of(Arena *arena, Setup setup)
{
    if (setup.forcing.calls[FORCE_LATE].first == UINT64_MAX)
        setup.forcing.calls[FORCE_LATE] = (CallRange){0};
    return forcing_values(arena, &setup.forcing);
}

const char *forcing_text(const HostSearch *search, Setup setup)
{
    Arena *arena = search->arena;
    Words words = {0};
    bool has_probe = forces_anything(&setup.forcing);
    FOR_EACH (value, values_of(arena, setup))
        words_format(arena, &words, "%s %s", force_option(search->api->forced), *value);
    return words.count ? words_join(arena, words, " ")
           : has_probe ? "only the probe"
                       : "nothing forced";
}

static const char *run_name(const HostSearch *search, Setup setup, unsigned round)
{
    Arena *arena = search->arena;
    const Inquiry *inquiry = search->inquiry;
    Words parts = {0};
    if (setup.driver == inquiry->suspect || setup.driver == search->app->reference)
        words_add(arena, &parts, setup.driver == inquiry->suspect ? "suspect" : "reference");
    else
        words_format(arena, &parts, "other%td", setup.driver - inquiry->others.items + 1);
    words_extend(arena, &parts, values_of(arena, setup));
    if (setup.forcing.calls[FORCE_LATE].first == UINT64_MAX)
        words_add(arena, &parts, "probed");
    words_format(arena, &parts, "round%u", round);
    return words_join(arena, parts, "_");
}

LiveRun run_of(HostSearch *search, Setup setup, unsigned round)
{
    LiveApp *app = search->app;
    bool is_made = round == 1 && !forces_anything(&setup.forcing);
    if (is_made && setup.driver == search->inquiry->suspect)
        return app->on_suspect;
    if (is_made && setup.driver == search->app->reference && app->on_reference.directory)
        return app->on_reference;
    KeptRun made = {.name = run_name(search, setup, round)};
    FOR_EACH (kept, search->runs)
        if (text_equal(kept->name, made.name))
            return kept->run;
    ProbeOptions probes = {.forcing = {.api = search->api->forced}};
    if (app->trial.options.probes.forcing.api == search->api->forced)
        probes.forcing = app->trial.options.probes.forcing;
    for (ForceKind kind = 0; kind < FORCE_KINDS; kind++)
        if (setup.forcing.calls[kind].last)
            probes.forcing.calls[kind] = setup.forcing.calls[kind];
    if (setup.forcing.calls[FORCE_FILL].last)
        probes.forcing.fill = setup.forcing.fill;
    search->has_failed = search->has_failed ||
                         !live_run(app, made.name, setup.driver, probes, &made.run, search->error);
    if (search->has_failed)
        return (LiveRun){.cause = CAUSE_INTERRUPTED};
    *LIST_ADD(search->arena, &search->runs) = made;
    return made.run;
}

static bool has_passed(LiveRun run)
{
    return cause_verdict(run.cause) == VERDICT_PASS;
}

bool passes(HostSearch *search, Setup setup)
{
    return has_passed(run_of(search, setup, 1));
}

/* Forced waits make an app slower, and lateness leaves work for a driver that is shutting down. */
static bool says_nothing(LiveRun run)
{
    return cause_verdict(run.cause) == VERDICT_ERROR || run.cause == CAUSE_TIMEOUT ||
           run.cause == CAUSE_CRASH_AT_EXIT;
}

Answer runs_end_alike(HostSearch *search, LiveRun a, LiveRun b)
{
    if (search->has_failed || says_nothing(a) || says_nothing(b))
        return UNKNOWN;
    if (!has_passed(a) || !has_passed(b))
        return a.cause == b.cause ? YES : NO;
    return !search->ignores_results && live_results_agree(search->app, &a, &b) == NO ? NO : YES;
}

static Answer first_rounds_alike(HostSearch *search, Setup a, Setup b)
{
    LiveRun first = run_of(search, a, 1);
    return runs_end_alike(search, first, run_of(search, b, 1));
}

bool ends_alike(HostSearch *search, Setup a, Setup b)
{
    return first_rounds_alike(search, a, b) == YES;
}

bool ends_otherwise(HostSearch *search, Setup a, Setup b)
{
    return first_rounds_alike(search, a, b) == NO;
}

static const char *ending_text(HostSearch *search, LiveRun run, LiveRun usual, Answer is_alike)
{
    Arena *arena = search->arena;
    const char *cause = cause_word(run.cause);
    if (is_alike == UNKNOWN)
        return text_format(arena, "cannot be judged (%s) beside the run",
                           says_nothing(run) ? cause : cause_word(usual.cause));
    if (!has_passed(run))
        return text_format(arena, "fails (%s), %s", cause,
                           is_alike == YES ? "as it does" : "which it does not do");
    if (!has_passed(usual))
        return "passes, whereas it fails";
    if (is_alike == NO)
        return "gives other results than";
    return live_results_agree(search->app, &usual, &run) == YES
               ? "gives the same results as"
               : "passes, with no results to compare, as it does";
}

bool try_setup(HostSearch *search, const char *name, Setup setup, Setup usual)
{
    Answer is_alike = first_rounds_alike(search, usual, setup);
    if (!search->has_failed)
        add_outcome(
            search->inquiry, name, "On %s with %s, the app %s with %s.", setup.driver->name,
            forcing_text(search, setup),
            ending_text(search, run_of(search, setup, 1), run_of(search, usual, 1), is_alike),
            forcing_text(search, usual));
    return is_alike == NO;
}

/* If the setup made no difference, this is the chance that all odd runs would fall to one side. */
static double chance_of(unsigned odd, unsigned rounds)
{
    double chance = 1;
    for (unsigned i = 0; i < odd; i++)
        chance *= (double)(rounds - i) / (2 * rounds - i);
    return chance;
}

typedef struct {
    double small_chance;
    unsigned most_rounds, fewest_odd_runs;
} Rigour;

static bool confirm(HostSearch *search, Setup steady, Setup other, Rigour rigour, Words *summary)
{
    Arena *arena = search->arena;
    LiveRun expected = run_of(search, steady, 1);
    unsigned rounds = 0, odd = 0;
    bool is_steady = true;
    while (is_steady && chance_of(odd, rounds) > rigour.small_chance &&
           odd + rigour.most_rounds - rounds >= rigour.fewest_odd_runs &&
           rounds < rigour.most_rounds) {
        rounds++;
        is_steady = runs_end_alike(search, expected, run_of(search, steady, rounds)) == YES;
        odd += is_steady && runs_end_alike(search, expected, run_of(search, other, rounds)) == NO;
    }
    bool is_confirmed = is_steady && chance_of(odd, rounds) <= rigour.small_chance;
    const char *text =
        is_steady
            ? text_format(arena,
                          "On %s, the app %s in the same way in each run with %s. With %s, it ends "
                          "otherwise in %u of %u runs.",
                          steady.driver->name, has_passed(expected) ? "passes" : "fails",
                          forcing_text(search, steady), forcing_text(search, other), odd, rounds)
            : text_format(arena, "On %s, run %u with %s ends otherwise than the first.",
                          steady.driver->name, rounds, forcing_text(search, steady));
    if (!search->has_failed)
        add_outcome(search->inquiry, "repeated runs", "%s%s", text,
                    is_confirmed ? "" : " So the difference may be chance.");
    if (is_confirmed)
        words_add(arena, summary, text);
    return is_confirmed;
}

/* An effect that shows every time takes four rounds here, and two in the next function. */
bool confirm_effect(HostSearch *search, Setup steady, Setup other, Words *summary)
{
    return confirm(search, steady, other, (Rigour){0.015, 12, 6}, summary);
}

bool confirm_expected_effect(HostSearch *search, Setup steady, Setup other, Words *summary)
{
    return confirm(search, steady, other, (Rigour){0.17, 12, 6}, summary);
}

bool always_differs(HostSearch *search, Setup steady, Setup other, unsigned rounds, Words *summary)
{
    Rigour rigour = {chance_of(rounds, rounds), rounds, rounds};
    return confirm(search, steady, other, rigour, summary);
}

json_t *forced_report(HostSearch *search, Setup setup, ForceKind kind)
{
    const char *directory = run_of(search, setup, 1).directory;
    AUTO_JSON json_t *report =
        directory ? json_read(path_join(search->arena, directory, REPORT_FILE), IGNORED_ERROR)
                  : NULL;
    return json_incref(json_object_get(json_at(report, "gpu.forced"), force_name(kind)));
}

void name_caller(HostSearch *search, Setup setup, ForceKind kind, uint64_t call, Words *summary)
{
    add_callers(search, with_calls(setup, kind, (CallRange){call, call}), kind, summary);
}

void add_callers(HostSearch *search, Setup setup, ForceKind kind, Words *summary)
{
    Arena *arena = search->arena;
    AUTO_JSON json_t *forced = forced_report(search, setup, kind);
    Words callers = words_of_json(arena, json_at(forced, "callers"));
    if (callers.count)
        words_format(arena, summary, "The app makes that %s in %s.",
                     kind == FORCE_BLOCKING_WRITES  ? "non-blocking write"
                     : kind == FORCE_BLOCKING_READS ? "transfer"
                     : kind == FORCE_LATE           ? "command"
                                                    : "command, which needs the wait,",
                     words_join(arena, callers, ", called from "));
}

DriverList drivers_in_question(const HostSearch *search)
{
    DriverList drivers = {0};
    *LIST_ADD(search->arena, &drivers) = search->inquiry->suspect;
    if (search->has_symptom && search->app->on_reference.directory)
        *LIST_ADD(search->arena, &drivers) = search->app->reference;
    return drivers;
}

DriverList witnesses(const HostSearch *search)
{
    enum { MOST_WITNESSES = 2 };
    DriverList drivers = {0};
    if (search->app->on_reference.directory)
        *LIST_ADD(search->arena, &drivers) = search->app->reference;
    FOR_EACH (other, search->inquiry->others)
        if (drivers.count < MOST_WITNESSES && other->opencl)
            *LIST_ADD(search->arena, &drivers) = other;
    return drivers;
}

bool removes_symptom(HostSearch *search, Setup cure)
{
    const Inquiry *inquiry = search->inquiry;
    if (!search->has_symptom)
        return true;
    if (cure.driver == inquiry->suspect && !has_passed(search->app->on_suspect))
        return passes(search, cure);
    Setup other = cure;
    other.driver = cure.driver == inquiry->suspect ? search->app->reference : inquiry->suspect;
    return search->app->on_reference.directory &&
           (ends_alike(search, plain_on(other.driver), cure) || ends_alike(search, other, cure));
}
