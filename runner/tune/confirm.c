#include "tune/confirm.h"

#include "base/escape.h"
#include "base/file.h"
#include "bundle/expected.h"
#include "tune/ranking.h"

#include <math.h>

/* A window and whole tasks may disagree by this share without a word. */
static const double tolerated_gap = 0.05;

enum { SHORT_RESULT_BYTES = 24 };

static Row *present_of(const Tuner *tuner)
{
    return tuner->findings->table.rows.items[0];
}

/* The task as it stands must pass, and give the same results each time. */
static bool run_present_to_end(Tuner *tuner, long copies, const char *purpose, Error *error)
{
    Row *present = present_of(tuner);
    Measurement whole;
    if (!run_to_end(tuner, present, copies, purpose, &whole, error))
        return false;
    present->whole = ARENA_COPY(tuner->arena, whole);
    return (whole.cause == CAUSE_OK && whole.results_match != NO) ||
           FAIL(error, whole.cause ? whole.cause : CAUSE_RESULT_DIFFERS, "%s", whole.summary);
}

static bool has_comparable_results(const Tuner *tuner)
{
    const Measurement *whole = present_of(tuner)->whole;
    return whole ? whole->left_results : tuner->survey.left_results;
}

/* The reference is a task that had the host to itself. */
static bool make_reference(Tuner *tuner, Error *error)
{
    const Row *present = present_of(tuner);
    long tasks = present->setting.tasks;
    if (present->whole || !(tuner->findings->window > 0))
        return true;
    if (tuner->reference && !run_present_to_end(tuner, 1, "reference", error))
        return false;
    bool is_enough = tuner->reference && (tasks == 1 || !has_comparable_results(tuner));
    return is_enough || run_present_to_end(tuner, tasks, "check", error);
}

static double whole_ratio(const Tuner *tuner, const Row *row, Figure figure)
{
    const Table *table = &tuner->findings->table;
    const Row *present = present_of(tuner);
    return trial_figure(table, row, row->whole, figure) /
           trial_figure(table, present, present->whole, figure);
}

/* The reference was compared with nothing when it ran, so it is right only once another agrees. */
static void vouch_for_reference(Tuner *tuner)
{
    Row *present = present_of(tuner);
    Measurement reference = *present->whole;
    if (tuner->reference && present->setting.tasks == 1)
        reference.results_match = YES;
    present->whole = ARENA_COPY(tuner->arena, reference);
}

static bool check_whole_tasks(Tuner *tuner, Row *row, Error *error)
{
    const AimRow *aim = &aim_table[tuner->findings->table.aim];
    Measurement whole;
    if (!run_to_end(tuner, row, row->setting.tasks, "check", &whole, error))
        return false;
    row->whole = ARENA_COPY(tuner->arena, whole);
    /* A fault is the setting's only if the task does not show it as it stands, right afterwards. */
    if (whole.cause != CAUSE_OK || whole.results_match == NO)
        return run_present_to_end(tuner, present_of(tuner)->setting.tasks,
                                  control_purpose(tuner, row), error);
    if (whole.results_match == YES)
        vouch_for_reference(tuner);
    /* One run that contradicts the windows is all the evidence left, so its gain must be plain. */
    const Table *table = &tuner->findings->table;
    double gain = aim->sign * log(whole_ratio(tuner, row, aim->figure));
    double foretold = row_score(table, row).mean - row_score(table, present_of(tuner)).mean;
    if (!(gain > (gain < foretold - tolerated_gap ? tolerated_gap : log(LEAST_GAIN))))
        row->ruled_out = "Its gain did not last: whole tasks were no better than they are now.";
    return true;
}

/* A window sees only the beginning of a task, so whole tasks may lower its figure. They ran only
 * once, so theirs is as unsure as a single trial's. */
static Estimate ratio_to_present(Tuner *tuner, const Row *row, const AimRow *aim)
{
    TuneFindings *findings = tuner->findings;
    Estimate ratio = estimate_ratio(row_estimate(&findings->table, row, aim->figure),
                                    row_estimate(&findings->table, present_of(tuner), aim->figure));
    double whole = row->whole ? log(whole_ratio(tuner, row, aim->figure)) : NAN;
    if (!(aim->sign * (ratio.mean - whole) > tolerated_gap))
        return ratio;
    words_add_once(
        tuner->arena, &findings->warnings,
        text_format(tuner->arena,
                    "the windows foretold %.2f times the %s, but one run to the end gave %.2f, "
                    "which is taken instead; --window all would measure that more surely",
                    exp(ratio.mean), aim->noun, exp(whole)));
    ratio.mean = whole;
    ratio.error *= sqrt(ratio.count);
    return ratio;
}

/* A sieve that finds nothing writes the same however much of its range it skips. */
static void warn_of_short_results(Tuner *tuner, const Row *winner)
{
    Arena *arena = tuner->arena;
    const Task *task = tuner->findings->task;
    if (same_variant(&winner->setting, &present_of(tuner)->setting))
        return;
    Words texts = {0};
    off_t bytes = 0;
    FOR_EACH (result,
              results_in(arena, task, tuner->reference ? tuner->reference : task->expected)) {
        bytes += file_stamp(result->path).size;
        words_add(arena, &texts,
                  text_trim(arena, file_head(arena, result->path, SHORT_RESULT_BYTES)));
    }
    if (texts.count && bytes <= SHORT_RESULT_BYTES)
        words_format(
            arena, &tuner->findings->warnings,
            "the task's whole result is \"%s\", which a variant that skips work might write "
            "too; before you use this one, try it on a task that finds more",
            printable(arena, words_join(arena, texts, " ")));
}

static void conclude_gain(Tuner *tuner, const Row *winner)
{
    Arena *arena = tuner->arena;
    TuneFindings *findings = tuner->findings;
    const AimRow *aim = &aim_table[findings->table.aim];
    findings->best = winner;
    warn_of_short_results(tuner, winner);
    findings->speedup = ratio_to_present(tuner, winner, &aim_table[AIM_SPEED]);
    findings->gain = ratio_to_present(tuner, winner, aim);
    if (winner->whole)
        words_format(arena, &findings->notes, "run to their end, these did %s tasks an hour",
                     figure_text(arena, trial_figure(&findings->table, winner, winner->whole,
                                                     FIGURE_SPEED)));
    double gain = exp(findings->gain.mean);
    long compared = row_finished_tasks(winner);
    findings->summary = text_format(
        arena,
        "Best is %s: %.2f ± %.2f times the %s of the task as it stands%s. Its results are "
        "right in %ld whole task%s.",
        setting_title(arena, findings, &winner->setting), gain,
        gain * estimate_margin(findings->gain), aim->noun,
        aim->figure == FIGURE_SPEED
            ? ""
            : text_format(arena, ", at %.2f times the speed", exp(findings->speedup.mean)),
        compared, plural((size_t)compared));
}

static void conclude_no_gain(Tuner *tuner)
{
    Arena *arena = tuner->arena;
    TuneFindings *findings = tuner->findings;
    const Table *table = &findings->table;
    const Row *present = findings->best = present_of(tuner), *leader = leader_of(table);
    findings->summary = text_format(
        arena, "There is no gain: %s. Keep %s.",
        table->rows.count > 1
            ? "no setting with right results beats the task as it stands by more than the noise"
            : "nothing was varied, but --variant and --tasks-per-gpu can name settings",
        setting_title(arena, findings, &present->setting));
    Estimate lead =
        estimate_ratio(row_score(table, leader ? leader : present), row_score(table, present));
    if (lead.mean > 2 * log(LEAST_GAIN))
        words_format(arena, &findings->notes,
                     "%s seemed %.0f %% better, but the trials were too uneven to be sure; "
                     "close other programs, or allow more trials with --repeat",
                     setting_title(arena, findings, &leader->setting), 100 * expm1(lead.mean));
}

static void conclude_unchecked(Tuner *tuner, const Row *winner)
{
    TuneFindings *findings = tuner->findings;
    findings->cause = CAUSE_NO_EVIDENCE;
    findings->summary = text_format(
        tuner->arena,
        "Nothing is recommended, although %s did best: the task left no result that could be "
        "compared. --output NAME names one.",
        setting_title(tuner->arena, findings, &winner->setting));
}

bool confirm_winner(Tuner *tuner, const Search *search, Error *error)
{
    const Table *table = &tuner->findings->table;
    for (Row *winner; repeat_close_settings(search, error);) {
        if (!(winner = winner_of(table))) {
            conclude_no_gain(tuner);
            return true;
        }
        if (!make_reference(tuner, error))
            return false;
        if (!has_comparable_results(tuner)) {
            conclude_unchecked(tuner, winner);
            return true;
        }
        if (tuner->findings->window > 0 && !winner->whole &&
            !check_whole_tasks(tuner, winner, error))
            return false;
        if (may_win(table, winner) && row_results_match(winner) == YES) {
            conclude_gain(tuner, winner);
            return true;
        }
        if (may_win(table, winner))
            winner->ruled_out = "Its results could not be compared.";
    }
    return false;
}

/* Results that vary by chance could differ once with several tasks and agree once with one. So the
 * two loads take turns, and each must do the same every time. */
static bool find_whether_load_is_to_blame(Tuner *tuner, bool *is_to_blame, Error *error)
{
    const Row *present = present_of(tuner);
    const long loads[] = {1, present->setting.tasks, 1, present->setting.tasks, 1};
    *is_to_blame = present->setting.tasks > 1;
    for (size_t i = 0; i < COUNT_OF(loads) && *is_to_blame; i++) {
        Measurement run;
        if (!run_to_end(tuner, present, loads[i], text_format(tuner->arena, "load-%zu", i + 1),
                        &run, error))
            return false;
        *is_to_blame = run.cause == CAUSE_OK && run.results_match == (loads[i] == 1 ? YES : NO);
    }
    return true;
}

bool conclude_from_present(Tuner *tuner, Error *error)
{
    Arena *arena = tuner->arena;
    TuneFindings *findings = tuner->findings;
    const Row *present = present_of(tuner);
    const char *remark = row_remark(arena, findings, present);
    findings->cause = row_failure(present) ? row_failure(present)->cause : CAUSE_RESULT_DIFFERS;
    findings->summary = text_format(arena, "The task does not pass as it stands: %s", remark);
    if (row_failure(present) || !tuner->reference)
        return true;
    bool is_load_to_blame;
    if (!find_whether_load_is_to_blame(tuner, &is_load_to_blame, error))
        return false;
    if (is_load_to_blame) {
        findings->summary = text_format(
            arena,
            "Your present %ld tasks at once gave other results three times, while one alone gave "
            "the same four times. Go back to one at a time. %s",
            present->setting.tasks, remark);
        return true;
    }
    findings->cause = CAUSE_NO_EVIDENCE;
    findings->results_vary = true;
    findings->summary = text_format(
        arena,
        "No setting can be checked, since two runs of the task as it stands gave different "
        "results. If that is harmless, --rule FILE says what may differ.%s %s",
        present->setting.tasks > 1 ? " Running several at once may or may not be the cause." : "",
        remark);
    return true;
}
