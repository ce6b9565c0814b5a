#include "tune/search.h"

#include "tune/ranking.h"

#include <math.h>
#include <string.h>

/* A space of this size is tried whole. In a larger one, one dimension is varied at a time. */
enum { SMALL_SPACE = 9, MOST_PASSES = 3, USUAL_REPEATS = 5 };

/* A smaller lead after one trial is left for the repeats to settle. */
static const double clear_lead = 0.03;
/* A trial that falls further behind than this may have been disturbed. */
static const double usual_fall = 0.08;

Row *row_at(const Search *search, Point point)
{
    FOR_EACH (row, search->table->rows)
        if (memcmp(&(*row)->setting.point, &point, sizeof point) == 0)
            return *row;
    Row row = {.setting = setting_at(search->arena, search->space, point)};
    return *LIST_ADD(search->arena, &search->table->rows) = ARENA_COPY(search->arena, row);
}

static bool try_once(const Search *search, Row *row, Error *error)
{
    return row->trials.count || row->ruled_out || search->try_row(search->context, row, error);
}

/* A row that may not win is behind every other. */
static double lead_over(const Table *table, const Row *row, const Row *other)
{
    return !may_win(table, row)     ? -INFINITY
           : !may_win(table, other) ? INFINITY
                                    : row_score(table, row).mean - row_score(table, other).mean;
}

typedef enum { STEP_RISES, STEP_SLOWS, STEP_IS_FLAT, STEP_FALLS } Step;

/* A step slows if it brings under half of what its added tasks would on a card with room. */
static Step step_to(const Table *table, const Row *row, const Row *best)
{
    double lead = lead_over(table, row, best);
    double room = log((double)row->setting.tasks / (double)best->setting.tasks);
    return lead < -usual_fall   ? STEP_FALLS
           : lead <= clear_lead ? STEP_IS_FLAT
           : lead < room / 2    ? STEP_SLOWS
                                : STEP_RISES;
}

/* One step that brings nothing may be noise, so the step before must have shown the card filling.
 */
static bool is_past_peak(Step before, Step step)
{
    return step == STEP_IS_FLAT ? before != STEP_RISES
                                : step == STEP_FALLS && before >= STEP_IS_FLAT;
}

/* Beyond a peak, more tasks only take longer to try. A later pass only checks that the peak has not
 * moved, so it ends at the first step that brings nothing. */
static bool vary(const Search *search, size_t index, bool is_first_pass, Row **best, Error *error)
{
    const Dimension *dimension = &search->space->dimensions.items[index];
    Point point = (*best)->setting.point;
    size_t start = point.choices[index];
    size_t first = dimension->has_one_peak && !is_first_pass && start ? start - 1 : 0;
    Step before = STEP_RISES;
    for (size_t choice = first; choice < dimension->choices.count; choice++) {
        point.choices[index] = choice;
        Row *row = row_at(search, point);
        if (!try_once(search, row, error))
            return false;
        Step step = step_to(search->table, row, *best);
        *best = step < STEP_IS_FLAT ? row : *best;
        if (!dimension->has_one_peak || choice <= start)
            continue;
        if (is_past_peak(is_first_pass ? before : STEP_IS_FLAT, step))
            break;
        before = step;
    }
    return true;
}

static bool climb(const Search *search, Error *error)
{
    size_t count = search->space->dimensions.count, unchanged = 0;
    Row *best = search->table->rows.items[0];
    for (size_t step = 0; step < MOST_PASSES * count && unchanged < count; step++) {
        const Row *before = best;
        if (!vary(search, step % count, step < count, &best, error))
            return false;
        unchanged = best == before ? unchanged + 1 : 1;
    }
    return true;
}

static bool tries_all(const Space *space, bool sweeps)
{
    return sweeps ||
           (space_size(space) <= SMALL_SPACE && space->dimensions.items->choices.count < 5);
}

bool search_space(const Search *search, bool sweeps, Error *error)
{
    if (!tries_all(search->space, sweeps))
        return climb(search, error);
    Point point = {0};
    do {
        if (!try_once(search, row_at(search, point), error))
            return false;
    } while (space_next(search->space, &point));
    return true;
}

/* Every other round goes backwards, so that a host which warms up favours no setting. Rivals that
 * are still close after some rounds are as good as equal, so the rest only prove the favourite. */
bool repeat_close_settings(const Search *search, Error *error)
{
    for (size_t round = 0; round < 2 * search->most_trials; round++) {
        Rows rows = undecided_rows(search->arena, search->table, search->most_trials,
                                   round < search->most_trials / 2);
        if (!rows.count)
            break;
        for (size_t i = 0; i < rows.count; i++)
            if (!search->try_row(search->context, rows.items[round % 2 ? i : rows.count - 1 - i],
                                 error))
                return false;
    }
    return true;
}

double expected_trials(const Space *space, bool sweeps)
{
    double varied = 1;
    FOR_EACH (dimension, space->dimensions)
        varied +=
            fmin((double)dimension->choices.count - 1, dimension->has_one_peak ? 5 : INFINITY);
    return (tries_all(space, sweeps) ? space_size(space) : varied) + USUAL_REPEATS;
}
