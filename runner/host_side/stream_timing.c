/* Finds out whether a CUDA app's results depend on when the card does its work. A run that waits
 * after every command shows what the app means to compute, so other runs are compared with that. */
#include "host_side/stream_blame.h"

enum { PATTERNS_TRIED = 2 };

static Setup upsetting(const HostSearch *search)
{
    return with_fill(with(plain_on(search->inquiry->suspect), FORCE_LATE), UPSETTING_FILL);
}

typedef struct {
    const char *name;
    Setup setup;
} FirstRun;

typedef LIST(FirstRun) FirstRuns;

/* An app that always loses its race gives the same wrong results when its commands are late. A play
 * shows that, unless the app looks at a read's data too soon. */
static FirstRuns first_runs(const HostSearch *search)
{
    const Inquiry *inquiry = search->inquiry;
    const Patterns *patterns = &search->hazards.patterns;
    FirstRuns runs = {0};
    *LIST_ADD(search->arena, &runs) =
        (FirstRun){"late commands and filled buffers", upsetting(search)};
    if (patterns->count)
        *LIST_ADD(search->arena, &runs) =
            (FirstRun){"one late command", only_late(inquiry->suspect, patterns->items[0].calls)};
    if (!inquiry->play_is_as_recorded ||
        (!patterns->count && search->hazards.first_non_blocking_read))
        *LIST_ADD(search->arena, &runs) = (FirstRun){"forced waits", serial_on(inquiry->suspect)};
    return runs;
}

static bool is_upset(HostSearch *search, bool reports)
{
    Setup plain = plain_on(search->inquiry->suspect);
    FOR_EACH (run, first_runs(search))
        if (reports ? try_setup(search, run->name, run->setup, plain)
                    : ends_otherwise(search, plain, run->setup))
            return true;
    return false;
}

/* Results may hold the time of day, for example. Passing and failing can still be told apart. */
static bool results_are_steady(HostSearch *search)
{
    Setup serial = serial_on(search->inquiry->suspect);
    LiveRun first = run_of(search, serial, 1), second = run_of(search, serial, 2);
    if (runs_end_alike(search, first, second) == YES)
        return true;
    search->ignores_results = true;
    if (!search->has_failed)
        add_outcome(search->inquiry, "repeated runs",
                    "Two runs with %s end differently, so their results say nothing about waits.",
                    forcing_text(search, serial));
    return false;
}

static bool fails_when_upset(HostSearch *search)
{
    LiveRun second = run_of(search, serial_on(search->inquiry->suspect), 2);
    return !search->has_symptom && cause_verdict(second.cause) == VERDICT_PASS &&
           is_upset(search, false);
}

static LateCommand find_late_command(HostSearch *search, bool is_wrong)
{
    const PlayerDriver *suspect = search->inquiry->suspect;
    const Patterns *patterns = &search->hazards.patterns;
    Setup serial = serial_on(suspect), late = with(plain_on(suspect), FORCE_LATE);
    uint64_t read = search->hazards.first_non_blocking_read;
    LateCommand hidden = {0}, found = {0};
    for (size_t i = 0; i < patterns->count && i < PATTERNS_TRIED && !hidden.command.call; i++)
        hidden = late_command_of_calls(search, patterns->items[i].calls);
    if (!hidden.command.call && read)
        hidden = late_command_of_calls(search, (CallRange){read, read});
    if (hidden.command.call && (!is_wrong || seems_to_be_cause(search, hidden)))
        return hidden;
    if (is_wrong && try_setup(search, "the probe alone", probed_on(suspect), serial))
        found = late_command_of_cure(search, plain_on(suspect));
    if (!found.command.call && !hidden.command.call &&
        try_setup(search, "late commands", late, serial))
        found = late_command_of_cure(search, late);
    return found.command.call ? found : hidden;
}

static Conclusion cure_without_command(HostSearch *search, bool is_wrong)
{
    const PlayerDriver *suspect = search->inquiry->suspect;
    Setup serial = serial_on(suspect);
    Setup wrong = is_wrong ? probed_on(suspect) : with(plain_on(suspect), FORCE_LATE);
    Conclusion found = {
        .kind = FAULT_MISSING_SYNC,
        .summary = WORDS(search->arena, "The app's outcome depends on when the card does its work, "
                                        "but no command was found that must not be late.")};
    if (!ends_otherwise(search, serial, wrong) ||
        !confirm_effect(search, serial, wrong, &found.summary))
        return (Conclusion){0};
    words_add(
        search->arena, &found.summary,
        "A driver or a card that goes wrong when its work overlaps is cured in the same way. "
        "If the app goes wrong like this with another driver and card, the fault is its own.");
    return found;
}

static Conclusion examine_order(HostSearch *search)
{
    const PlayerDriver *suspect = search->inquiry->suspect;
    bool is_wrong = ends_otherwise(search, serial_on(suspect), plain_on(suspect));
    LateCommand late = find_late_command(search, is_wrong);
    return late.command.call ? judge_late_command(search, late, is_wrong)
                             : cure_without_command(search, is_wrong);
}

static Conclusion examine_waits(HostSearch *search)
{
    const PlayerDriver *suspect = search->inquiry->suspect;
    if (!passes(search, serial_on(suspect)))
        return (Conclusion){0};
    search->ignores_results = !passes(search, plain_on(suspect));
    if (!search->ignores_results && !results_are_steady(search) && !fails_when_upset(search))
        return (Conclusion){0};
    return examine_order(search);
}

Conclusion examine_streams(HostSearch *search)
{
    const PlayerDriver *suspect = search->inquiry->suspect;
    Setup plain = plain_on(suspect), serial = serial_on(suspect);
    if (search->has_symptom)
        return try_setup(search, "forced waits", serial, plain) && passes(search, serial) &&
                       removes_symptom(search, serial)
                   ? examine_waits(search)
                   : examine_new_buffers(search);
    if (!is_upset(search, true))
        return (Conclusion){0};
    if (ends_otherwise(search, plain, upsetting(search)) &&
        !try_setup(search, "late commands", with(plain, FORCE_LATE), plain)) {
        Conclusion found = examine_new_buffers(search);
        if (found.kind != FAULT_NONE)
            return found;
    }
    return examine_waits(search);
}
