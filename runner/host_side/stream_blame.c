#include "host_side/stream_blame.h"

#include <sys/param.h>

/* With the runs that lead up to them, these fall the right way by chance less than once in a
 * hundred times. Fewer are needed if the recorded run bears the effect out. */
enum { ROUNDS = 3, FEWER_ROUNDS = 2 };

static Setup breaking(const HostSearch *search, LateCommand late)
{
    return only_late(search->inquiry->suspect, calls_of(late));
}

/* This is just as late and as slow, but waits for the late command too. */
static Setup control(HostSearch *search, LateCommand late)
{
    AUTO_JSON json_t *forced =
        forced_report(search, serial_on(search->inquiry->suspect), FORCE_SERIAL);
    uint64_t calls = (uint64_t)json_integer_value(json_at(forced, "calls"));
    return with_calls(breaking(search, late), FORCE_SERIAL,
                      (CallRange){1, MAX(calls, late.last_call)});
}

static Setup waits_from(const HostSearch *search, uint64_t call)
{
    return with_calls(plain_on(search->inquiry->suspect), FORCE_SERIAL,
                      (CallRange){call, UINT64_MAX});
}

/* Chance does not give the very results that one late command gives. */
static bool gives_recorded_results(HostSearch *search, LateCommand late)
{
    LiveRun run = run_of(search, breaking(search, late), 1);
    return !search->has_failed && !search->ignores_results &&
           live_results_agree(search->app, &run, &search->app->on_suspect) == YES;
}

bool seems_to_be_cause(HostSearch *search, LateCommand late)
{
    Setup serial = serial_on(search->inquiry->suspect);
    return gives_recorded_results(search, late) ||
           (ends_alike(search, serial, waits_from(search, late.command.call)) &&
            ends_otherwise(search, serial, waits_from(search, late.last_call + 1)));
}

/* Where work truly overlaps, no two runs need lose the race by the same margin. */
static bool goes_wrong_alike(HostSearch *search, Setup uncured, LateCommand late)
{
    LiveRun first = run_of(search, uncured, 1), made = run_of(search, breaking(search, late), 1);
    return first.cause == search->app->on_suspect.cause && first.cause == made.cause &&
           (runs_end_alike(search, first, made) == YES ||
            runs_end_alike(search, first, run_of(search, uncured, 2)) == NO);
}

static bool cure_repeats(HostSearch *search, LateCommand late)
{
    Words among_experiments = {0};
    Setup cured = waits_from(search, late.command.call);
    Setup uncured = waits_from(search, late.last_call + 1);
    return seems_to_be_cause(search, late) && goes_wrong_alike(search, uncured, late) &&
           (always_differs(search, cured, uncured, FEWER_ROUNDS, &among_experiments) ||
            confirm_effect(search, cured, uncured, &among_experiments));
}

typedef struct {
    uint64_t checked, early;
    bool is_complete; /* The run could be judged, and no wait was left unchecked. */
} CheckedWaits;

static CheckedWaits check_waits(HostSearch *search, LateCommand late, Words *summary)
{
    Arena *arena = search->arena;
    AUTO_JSON json_t *forced =
        forced_report(search, with(breaking(search, late), FORCE_FULL_WAITS), FORCE_FULL_WAITS);
    CheckedWaits waits = {(uint64_t)json_integer_value(json_at(forced, "changed")),
                          (uint64_t)(json_integer_value(json_at(forced, "early_writes")) +
                                     json_integer_value(json_at(forced, "early_other_waits"))),
                          forced && !json_integer_value(json_at(forced, "skipped"))};
    const char *text =
        waits.early         ? text_format(arena,
                                          "While it was late, the driver let the app or a stream go on too "
                                                  "early %s time%s.",
                                          count_text(arena, waits.early), plural(waits.early))
        : waits.is_complete ? text_format(arena, "The driver kept each of the app's waits (%s).",
                                          count_text(arena, waits.checked))
                            : "Not all of the app's waits could be checked.";
    if (!search->has_failed)
        add_outcome(search->inquiry, "checked waits", "%s", text);
    words_add(arena, summary, text);
    return waits;
}

static bool is_transfer(LateCommand late)
{
    return late.command.type == ENTRY_WRITE || late.command.type == ENTRY_READ;
}

/* A transfer that the host has not waited for needs no second command to overtake it. */
static const char *missing_wait_text(HostSearch *search, LateCommand late, Overtaking overtaking,
                                     HostCall call, FaultKind *kind)
{
    Arena *arena = search->arena;
    const Recording *recording = search->inquiry->recording;
    bool is_read = late.command.type == ENTRY_READ;
    if (overtaking.changes_source || (is_transfer(late) && !is_read && !overtaking.later)) {
        *kind = FAULT_HOST_MEMORY;
        return text_format(arena,
                           "The app changes data while it is still being copied to the card. That "
                           "is %s, which goes to %s.",
                           call.text, call.buffer);
    }
    if (is_read && !overtaking.buffer)
        return text_format(arena,
                           "The app looks at results before they have arrived from the card. It "
                           "does not wait for %s, which comes from %s.",
                           call.text, call.buffer);
    HostCall later = describe_call(arena, recording, overtaking.later, overtaking.buffer);
    if (!overtaking.buffer)
        return text_format(arena,
                           "The app needs %s to end before work in another "
                           "stream, such as %s, but does not wait for it.",
                           call.text, later.text);
    if (overtaking.sharing_commands > 1)
        return text_format(
            arena,
            "The app lacks a wait. Nothing orders %s and %s later commands that share "
            "a buffer with it. The first of those is %s.",
            call.text, count_text(arena, overtaking.sharing_commands), later.text);
    return text_format(arena,
                       "The app lacks a wait, so %s can start before %s has ended. Both use %s.",
                       later.text, call.text, call.buffer);
}

static bool reference_is_right(HostSearch *search, LateCommand late, Words *summary)
{
    const LiveApp *app = search->app;
    if (!app->on_reference.directory)
        return false;
    Setup plain = plain_on(app->reference), as_late = only_late(app->reference, calls_of(late));
    try_setup(search, "one late command", as_late, plain);
    AUTO_JSON json_t *forced = forced_report(search, as_late, FORCE_LATE);
    bool is_right = json_integer_value(json_at(forced, "changed")) &&
                    ends_alike(search, plain, as_late) &&
                    ends_alike(search, plain, serial_on(search->inquiry->suspect));
    if (is_right)
        words_format(search->arena, summary,
                     "On %s the app is right without added waits, even when that command is late.",
                     app->reference->name);
    return is_right;
}

static void judge_driver(HostSearch *search, LateCommand late, CheckedWaits waits,
                         Conclusion *found)
{
    if (waits.early && reference_is_right(search, late, &found->summary)) {
        found->blame = BLAME_DRIVER;
        return;
    }
    words_format(search->arena, &found->summary,
                 "%s If the app is right with %s on another driver, given with --reference, the "
                 "fault is this driver's.",
                 waits.early ? "That speaks against the driver."
                             : "The app may rely on an order that no recording shows.",
                 forcing_text(search, breaking(search, late)));
}

/* Two streams that append to one list give other results in another order, and both are right. */
static bool order_may_be_free(HostSearch *search, LateCommand late, Overtaking overtaking)
{
    return passes(search, breaking(search, late)) && !is_transfer(late) &&
           (!overtaking.buffer || overtaking.use_atomics != NO);
}

static Conclusion judge_order(HostSearch *search, LateCommand late, Words evidence)
{
    Arena *arena = search->arena;
    const Recording *recording = search->inquiry->recording;
    Overtaking overtaking = find_overtaking(recording, late.command, late.last_call);
    CheckedWaits waits = check_waits(search, late, &evidence);
    bool is_open = (overtaking.later || is_transfer(late)) && !waits.early;
    HostCall call = describe_call(arena, recording, late.command.entry,
                                  late.command.type == ENTRY_LAUNCH ? overtaking.buffer : 0);
    Conclusion found = {.kind = FAULT_MISSING_SYNC, call.launch, call.kernel};
    words_add(arena, &found.summary,
              is_open
                  ? missing_wait_text(search, late, overtaking, call, &found.kind)
                  : text_format(
                        arena, "The app goes wrong if %s is late, although it %s.", call.text,
                        overtaking.later ? "has a wait for it" : "orders all later work after it"));
    add_callers(search, breaking(search, late), FORCE_LATE, &found.summary);
    words_extend(arena, &found.summary, evidence);
    if (!is_open || !waits.is_complete) {
        judge_driver(search, late, waits, &found);
    } else if (!order_may_be_free(search, late, overtaking)) {
        found.blame = BLAME_APP;
    } else if (overtaking.use_atomics == YES && !search->has_symptom) {
        add_outcome(search->inquiry, "order of atomics",
                    "%s Both use atomics, so either order may be right.", found.summary.items[0]);
        return (Conclusion){0};
    } else {
        words_add(arena, &found.summary,
                  "The app passes in either order, and may mean to allow both. Whether the results "
                  "are close enough is up to the project's validator.");
    }
    return found;
}

Conclusion judge_late_command(HostSearch *search, LateCommand late, bool is_wrong)
{
    Arena *arena = search->arena;
    Words evidence = {0}, among_experiments = {0};
    bool is_same = is_wrong && gives_recorded_results(search, late);
    bool is_cured = is_wrong && !is_same && cure_repeats(search, late);
    if (is_same)
        words_add(arena, &evidence, "The recorded run has the very results that this delay gives.");
    if (is_cured)
        words_add(arena, &evidence,
                  "Added waits cure the task, unless they begin after that command.");
    if (!ends_alike(search, serial_on(search->inquiry->suspect), control(search, late)) ||
        !always_differs(search, control(search, late), breaking(search, late),
                        is_same || is_cured ? FEWER_ROUNDS : ROUNDS, &among_experiments))
        return (Conclusion){0};
    words_add(arena, &evidence,
              "Holding that command back changed the outcome in each try, and a wait after it "
              "prevented that.");
    Conclusion found = judge_order(search, late, evidence);
    if (found.blame != BLAME_NOBODY && is_wrong && !is_same && !is_cured) {
        words_format(arena, &found.summary,
                     "That is a bug of the %s, but the runs do not show that it is what went wrong "
                     "in the recorded run. Many more runs with and without %s would.",
                     blame_word(found.blame),
                     forcing_text(search, waits_from(search, late.command.call)));
        found.blame = BLAME_NOBODY;
    }
    return found;
}
