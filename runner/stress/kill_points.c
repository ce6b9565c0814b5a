#include "stress/kill_points.h"

#include "base/index.h"
#include "base/path.h"

#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An operation recurs if it comes with this share of the checkpoints. Two files that take turns
 * each have half. */
static const double recurring_share = 0.4;
/* The first checkpoint can begin just before the first report. What is earlier only sets up. */
static const double setup_margin = 0.4;
static const double far_apart_seconds = 5;
enum { NAME_FORMS = 3, RANDOM_LETTERS = 6 };

/* This counts one kind of operation on the files that a pattern matches. */
typedef struct {
    const char *pattern;
    unsigned count;
    LIST(unsigned) series; /* Each is the length of one series of writes. */
    bool is_taken;
} Tally;

typedef struct {
    Arena *arena;
    FileOperations operations; /* These lie between the setting up and the last checkpoint. */
    Index index;
    Tally *tallies;
    unsigned needed;
} Survey;

/* A checkpoint may have a new name each time, with a number in it or mkstemp's letters. */
static const char *name_form(Arena *arena, const char *name, int form)
{
    size_t length = strlen(name);
    if (form == 2 && length > RANDOM_LETTERS)
        return text_format(arena, "%s??????",
                           glob_escape(arena, text_slice(arena, name, length - RANDOM_LETTERS)));
    Buffer pattern = {0};
    const char *literal = glob_escape(arena, name);
    for (const char *letter = literal; *letter; letter++)
        if (form != 1 || !isdigit((unsigned char)*letter))
            buffer_add(arena, &pattern, letter, 1);
        else if (!isdigit((unsigned char)letter[1]))
            buffer_format(arena, &pattern, "[0-9]*");
    return buffer_text(&pattern);
}

static Tally *tally_of(Survey *survey, OperationKind kind, const char *name, int form)
{
    const char *pattern = name_form(survey->arena, name, form);
    const char *key = text_format(survey->arena, "%d %d %s", form, kind, pattern);
    index_add(survey->arena, &survey->index, key, &survey->tallies[survey->index.count]);
    Tally *tally =
        &survey->tallies[(const Tally *)index_find(&survey->index, key) - survey->tallies];
    tally->pattern = pattern;
    return tally;
}

static void count_operation(Survey *survey, const FileOperation *operation, int form)
{
    Tally *tally = tally_of(survey, operation->kind, operation->name, form);
    tally->count += operation->count;
    if (operation->number == 1)
        *LIST_ADD(survey->arena, &tally->series) = 0;
    if (operation->number && tally->series.count)
        tally->series.items[tally->series.count - 1] = operation->number + operation->count - 1;
}

static Survey survey_of(Arena *arena, const Undisturbed *undisturbed)
{
    Survey survey = {arena,
                     .needed = (unsigned)fmax(fmin(2, undisturbed->checkpoints),
                                              ceil(recurring_share * undisturbed->checkpoints))};
    double began = undisturbed->report.observation->time.began_at, from = INFINITY, to = 0;
    FOR_EACH (report, undisturbed->log->reports) {
        from = fmin(from, began + report->at - setup_margin);
        to = report->checkpointed ? began + report->at : to;
    }
    FOR_EACH (operation, undisturbed->log->operations)
        if (operation->at >= from && operation->at <= to)
            *LIST_ADD(arena, &survey.operations) = *operation;
    /* Each operation is also asked whether its file is created anew. */
    survey.tallies =
        arena_alloc(arena, (survey.operations.count + 1) * 2 * NAME_FORMS * sizeof(Tally));
    FOR_EACH (operation, survey.operations)
        for (int form = 0; form < NAME_FORMS; form++)
            count_operation(&survey, operation, form);
    return survey;
}

static Tally *recurring_tally(Survey *survey, OperationKind kind, const char *name)
{
    for (int form = 0; form < NAME_FORMS; form++) {
        Tally *tally = tally_of(survey, kind, name, form);
        if ((kind == OPERATION_WRITE ? tally->series.count : tally->count) >= survey->needed)
            return tally;
    }
    return NULL;
}

static int longest_first(const void *a, const void *b)
{
    return (*(const unsigned *)a < *(const unsigned *)b) -
           (*(const unsigned *)a > *(const unsigned *)b);
}

static void add_writes(Arena *arena, const Survey *survey, Tally *tally, KillPoint point,
                       unsigned most, KillPoints *points)
{
    LIST_SORT(tally->series, longest_first);
    unsigned writes = tally->series.items[survey->needed - 1],
             taken = writes < most ? writes : most;
    for (unsigned i = 0; i < taken; i++) {
        point.point.number =
            taken > 1 ? 1 + (unsigned)((uint64_t)i * (writes - 1) / (taken - 1)) : 1;
        *LIST_ADD(arena, &points->recurring) = point;
    }
    points->left_out += writes - taken;
}

/* The writes to a file that grows all the time are all alike, so one of them is enough. */
static void add_recurring(Arena *arena, Survey *survey, const FileOperation *operation,
                          unsigned most_writes, KillPoints *points)
{
    Tally *tally = recurring_tally(survey, operation->kind, operation->name);
    bool is_any_write = operation->kind == OPERATION_WRITE &&
                        (!tally || (operation->is_output &&
                                    !recurring_tally(survey, OPERATION_CREATE, operation->name)));
    if (is_any_write)
        tally = tally_of(survey, operation->kind, operation->name, 0);
    if (!tally || tally->is_taken || (is_any_write && tally->count < survey->needed))
        return;
    tally->is_taken = true;
    KillPoint point = {{operation->kind, text_copy(arena, tally->pattern), 0},
                       .is_output = is_any_write && operation->is_output};
    if (operation->kind == OPERATION_WRITE && !is_any_write)
        add_writes(arena, survey, tally, point, most_writes, points);
    else
        *LIST_ADD(arena, &points->recurring) = point;
}

static bool has_point_on(const KillPoints *points, const char *name)
{
    FOR_EACH (known, points->recurring)
        if (fnmatch(known->point.pattern, name, 0) == 0)
            return true;
    FOR_EACH (known, points->single)
        if (fnmatch(known->point.pattern, name, 0) == 0)
            return true;
    return false;
}

/* A final result may be written in one go, long after the last checkpoint. */
static void add_single(Arena *arena, const Undisturbed *undisturbed, KillPoints *points)
{
    FileOperations operations = undisturbed->log->operations;
    for (size_t i = operations.count; i--;) {
        const FileOperation *operation = &operations.items[i];
        double share = share_at_time(undisturbed, operation->at);
        if (operation->is_output && share > 0 && !has_point_on(points, operation->name) &&
            (operation->kind == OPERATION_WRITE || *operation->new_name))
            *LIST_ADD(arena, &points->single) =
                (KillPoint){{operation->kind, glob_escape(arena, operation->name), 0}, true, share};
    }
}

/* An app may make a last checkpoint, and only then finish its result. Where checkpoints are far
 * apart, that one can be aimed at. Files may take turns, so any name will do. */
static void add_final(Arena *arena, const Undisturbed *undisturbed, KillPoints *points)
{
    FileOperations operations = undisturbed->log->operations;
    const FileOperation *last = operations.items + operations.count;
    while (last > operations.items && last[-1].is_output)
        last--;
    if (last == operations.items || last == operations.items + operations.count ||
        undisturbed->longest_checkpoint_gap < far_apart_seconds ||
        last->at > last[-1].at + setup_margin)
        return;
    last--;
    *LIST_ADD(arena, &points->single) =
        (KillPoint){{last->kind, "*", last->number ? last->number + last->count - 1 : 0},
                    .share = share_at_time(undisturbed, last->at)};
}

KillPoints find_kill_points(Arena *arena, const Undisturbed *undisturbed, unsigned most_writes)
{
    SCOPED_ARENA(scratch);
    KillPoints points = {0};
    Survey survey = survey_of(&scratch, undisturbed);
    FOR_EACH (operation, survey.operations)
        add_recurring(arena, &survey, operation, most_writes, &points);
    add_single(arena, undisturbed, &points);
    add_final(arena, undisturbed, &points);
    return points;
}
