#include "tune/ranking.h"

#include "tune/student.h"

#include <math.h>

/* Settings closer than the first share are equal, and so are those within the noise, up to the
 * second. One that could be better than the favourite by more than the third is tried again. */
static const double equal_share = 0.015, widest_equal_share = 0.025, tolerated_loss = 0.03;
/* One slow trial makes all figures seem unsure, and must not send every setting round again. */
static const double widest_doubt = 0.015;
/* A few trials can agree by luck, and a small gain is the likelier to come of that. So it needs
 * more trials, and a lower chance that noise made it, in any of the settings. */
static const struct {
    double least_gain;
    unsigned least_trials;
    double chance;
} proofs[] = {{1.5, 2, 0.005}, {LEAST_GAIN, 4, 0.0005}};
/* The least CPU time is not worth more of the speed than this. */
static const double least_speed_for_cpu = 0.95;

static Row *present_of(const Table *table)
{
    return table->rows.items[0];
}

static Estimate lead_of(const Table *table, const Row *row, const Row *other)
{
    return estimate_ratio(row_score(table, row), row_score(table, other));
}

/* Gives true if the row has as many tasks and the same waits, whatever its variant. */
static bool shares_load(const Row *row, const Row *wrong)
{
    return row->setting.tasks >= wrong->setting.tasks &&
           (row->setting.sleeps || !wrong->setting.sleeps);
}

static const Row *wrong_by_load(const Table *table, const Row *row)
{
    FOR_EACH (wrong, table->rows)
        if (row_difference(*wrong) && shares_load(row, *wrong) &&
            same_variant(&(*wrong)->setting, &present_of(table)->setting))
            return *wrong;
    return NULL;
}

/* A variant that was wrong once may have been right elsewhere by luck. It is excused only if the
 * task's own arguments were wrong at that load too. A failure may come of the load, so it counts
 * only against loads that are no lighter. */
const Row *faulty_relative(const Table *table, const Row *row)
{
    if (row == present_of(table))
        return NULL;
    FOR_EACH (wrong, table->rows)
        if (row_difference(*wrong) && same_variant(&(*wrong)->setting, &row->setting) &&
            !wrong_by_load(table, *wrong))
            return *wrong;
    FOR_EACH (failed, table->rows) {
        const Measurement *failure = row_failure(*failed);
        if (failure && cause_verdict(failure->cause) != VERDICT_ERROR &&
            shares_load(row, *failed) && same_variant(&(*failed)->setting, &row->setting))
            return *failed;
    }
    return wrong_by_load(table, row);
}

bool may_win(const Table *table, const Row *row)
{
    if (row->ruled_out || row_failure(row) || row_difference(row) || faulty_relative(table, row) ||
        isnan(row_score(table, row).mean))
        return false;
    return table->aim != AIM_CPU ||
           row_estimate(table, row, FIGURE_SPEED).mean >=
               row_estimate(table, present_of(table), FIGURE_SPEED).mean + log(least_speed_for_cpu);
}

bool has_sure_gain(const Table *table, const Row *row)
{
    if (row == present_of(table) || !may_win(table, row))
        return false;
    Estimate gain = lead_of(table, row, present_of(table));
    FOR_EACH_ROW (proof, proofs)
        if (gain.mean > log(proof->least_gain) && gain.count >= proof->least_trials &&
            student_tail(gain.mean / gain.error, gain.freedom) <
                proof->chance / (double)(table->rows.count - 1))
            return true;
    return false;
}

typedef bool RowTest(const Table *table, const Row *row);

static Row *best_of(const Table *table, RowTest *qualifies)
{
    Row *best = NULL;
    FOR_EACH (row, table->rows)
        if (qualifies(table, *row) && (!best || lead_of(table, *row, best).mean > 0))
            best = *row;
    return best;
}

Row *leader_of(const Table *table)
{
    return best_of(table, may_win);
}

/* No change at all is simplest, then fewer tasks at once, and then fewer changes. */
static bool is_simpler(const Row *row, const Row *other)
{
    const Setting *a = &row->setting, *b = &other->setting;
    if (!a->changes || !b->changes || a->tasks == b->tasks)
        return a->changes < b->changes;
    return a->tasks < b->tasks;
}

static Row *simplest_of_the_best(const Table *table, RowTest *qualifies)
{
    Row *best = best_of(table, qualifies), *simplest = best;
    if (!best)
        return NULL;
    FOR_EACH (row, table->rows) {
        if (!qualifies(table, *row) || !is_simpler(*row, simplest))
            continue;
        Estimate behind = lead_of(table, best, *row);
        if (behind.mean <= fmin(fmax(equal_share, 2 * behind.error), widest_equal_share))
            simplest = *row;
    }
    return simplest;
}

Row *winner_of(const Table *table)
{
    return simplest_of_the_best(table, has_sure_gain);
}

/* It is above 0 if the row could yet replace the favourite: by being much better, or by being as
 * good and simpler. Little hangs on the second, so it is worth only one more trial. */
static double threat_of(const Table *table, const Row *row, const Row *favourite)
{
    Estimate lead = lead_of(table, row, favourite);
    bool may_be_equal = is_simpler(row, favourite) && row->trials.count < 2;
    return lead.mean + fmin(lead.error, widest_doubt) -
           (may_be_equal ? -equal_share : tolerated_loss);
}

static Row *strongest_rival(const Table *table, const Row *favourite, size_t most_trials)
{
    Row *strongest = NULL;
    double highest = 0;
    FOR_EACH (row, table->rows) {
        if (*row == favourite || (*row)->trials.count >= most_trials || !may_win(table, *row))
            continue;
        double threat = threat_of(table, *row, favourite);
        strongest = threat > highest ? *row : strongest;
        highest = fmax(highest, threat);
    }
    return strongest;
}

/* The favourite is measured beside the others, so that a change in the host hits both. */
Rows undecided_rows(Arena *arena, const Table *table, size_t most_trials, bool seeks_rival)
{
    Rows rows = {0};
    Row *favourite = simplest_of_the_best(table, may_win), *present = present_of(table);
    if (!favourite)
        return rows;
    Row *rival = seeks_rival ? strongest_rival(table, favourite, most_trials) : NULL;
    size_t count = favourite->trials.count;
    bool needs_proof = favourite != present && !has_sure_gain(table, favourite);
    if (needs_proof && rival != present && present->trials.count < most_trials &&
        present->trials.count <= count)
        *LIST_ADD(arena, &rows) = present;
    if (rival)
        *LIST_ADD(arena, &rows) = rival;
    if (count < most_trials && ((needs_proof && count <= present->trials.count) ||
                                (rival && count <= rival->trials.count)))
        *LIST_ADD(arena, &rows) = favourite;
    return rows;
}
