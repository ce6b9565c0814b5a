#include "tune/attempt.h"

#include "tune/host_checks.h"
#include "tune/ranking.h"

#include <math.h>

static const double cold_share = 0.04, tolerated_drift = 0.015, disturbed_share = 0.2;

static void tell_of_trial(const Tuner *tuner, const Row *row, const Measurement *trial)
{
    SCOPED_ARENA(scratch);
    const TuneFindings *findings = tuner->findings;
    double speed = trial_figure(&findings->table, row, trial, FIGURE_SPEED);
    experiment_note(tuner->experiment, "%s: %s%s", setting_title(&scratch, findings, &row->setting),
                    trial->cause
                        ? row_status(findings, row)
                        : text_format(&scratch, "%s tasks an hour", figure_text(&scratch, speed)),
                    trial->results_match == NO ? ", and other results" : "");
}

/* A driver compiles a variant's kernels only at its first run. So that run stands only if it is as
 * fast as another variant was at the same load, which shows that it lost no time. */
static bool may_have_been_cold(const Table *table, const Row *row, const Measurement *trial)
{
    bool looks_usual = false;
    FOR_EACH (other, table->rows)
        FOR_EACH (earlier, (*other)->trials) {
            const Setting *setting = &(*other)->setting;
            if (same_variant(setting, &row->setting))
                return false;
            looks_usual |= setting->tasks == row->setting.tasks &&
                           fabs(log(earlier->rate / trial->rate)) < cold_share;
        }
    return row->setting.changes && !looks_usual && trial->cause == CAUSE_OK &&
           trial->results_match != NO;
}

static const char *purpose_of(const Tuner *tuner, const Row *row)
{
    return text_format(tuner->arena, "%u.%zu", tuner->series, row->trials.count + 1);
}

void choose_series(Tuner *tuner, const Row *present)
{
    unsigned latest = tuner->series + (tuner->earlier_times == TIMES_OUTDATED);
    for (tuner->series = latest + 1;
         is_in_journal(tuner, &present->setting, purpose_of(tuner, present)); tuner->series++)
        latest = tuner->series;
    tuner->series = latest;
    tuner->earlier_times = TIMES_ALL_NEW;
}

/* A user may have stopped the client in between, and every new trial would then seem a gain. */
static bool check_earlier_times(Tuner *tuner, Error *error)
{
    const Table *table = &tuner->findings->table;
    const Row *present = table->rows.items[0];
    Measurement fresh;
    if (!time_setting(tuner, &present->setting, NULL, &fresh, error))
        return false;
    Figure figure = aim_table[table->aim].figure;
    Estimate earlier = row_estimate(table, present, figure);
    double drift = fabs(log(trial_figure(table, present, &fresh, figure)) - earlier.mean);
    bool holds = drift <= fmax(tolerated_drift, earlier.freedom ? earlier.error : 0);
    tuner->earlier_times = holds ? TIMES_STILL_HOLD : TIMES_OUTDATED;
    return holds || FAIL(error, CAUSE_NO_EVIDENCE, "the task no longer runs as it did before");
}

static bool time_row(Tuner *tuner, const Row *row, const char *purpose, Measurement *trial,
                     Error *error)
{
    bool is_earlier = is_in_journal(tuner, &row->setting, purpose);
    if (is_earlier && tuner->earlier_times == TIMES_ALL_NEW)
        tuner->earlier_times = TIMES_FROM_JOURNAL;
    return (is_earlier || tuner->earlier_times != TIMES_FROM_JOURNAL ||
            check_earlier_times(tuner, error)) &&
           time_setting(tuner, &row->setting, purpose, trial, error);
}

/* A second run has no reason to be much slower than the first, unless something disturbed it. */
static bool time_row_warm(Tuner *tuner, const Row *row, const char *purpose, Measurement *trial,
                          Error *error)
{
    Measurement warm;
    if (!time_row(tuner, row, text_format(tuner->arena, "%s-warm", purpose), &warm, error))
        return false;
    if (warm.cause || warm.results_match != trial->results_match ||
        warm.rate > (1 - disturbed_share) * trial->rate)
        *trial = warm;
    return true;
}

static bool add_trial(Tuner *tuner, Row *row, const char *purpose, Error *error)
{
    const Table *table = &tuner->findings->table;
    Measurement trial;
    if (!time_row(tuner, row, purpose, &trial, error) ||
        (!(tuner->findings->window > 0) && may_have_been_cold(table, row, &trial) &&
         !time_row_warm(tuner, row, purpose, &trial, error)))
        return false;
    *LIST_ADD(tuner->arena, &row->trials) = trial;
    tell_of_trial(tuner, row, &trial);
    return row->setting.changes || (trial.cause == CAUSE_OK && trial.results_match != NO) ||
           FAIL(error, trial.cause ? trial.cause : CAUSE_RESULT_DIFFERS, "%s", trial.summary);
}

bool try_setting(void *context, Row *row, Error *error)
{
    Tuner *tuner = context;
    const Table *table = &tuner->findings->table;
    Row *present = table->rows.items[0];
    if (row != present && !row->trials.count)
        row->ruled_out = obstacle_to_setting(tuner->arena, table, &tuner->survey, &row->setting);
    if (row->ruled_out || (!tuner->request->options.sweeps && faulty_relative(table, row)))
        return true;
    if (!add_trial(tuner, row, purpose_of(tuner, row), error))
        return false;
    /* A fault is the setting's only if the task does not show it as it stands, right afterwards. */
    return !(row_failure(row) || row_difference(row)) ||
           add_trial(tuner, present, control_purpose(tuner, row), error);
}
