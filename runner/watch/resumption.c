#include "watch/resumption.h"

#include <math.h>

/* A checkpoint may lack a little of the work that was reported before it. */
static const double unsaved_share = 0.1;
/* A start that took less than this share of the whole task's time cannot have done all its work. */
static const double short_share = 0.55;

/* This is the most that any one start reported below some fraction. */
typedef struct {
    unsigned reports, rises;
} Climb;

static double first_fraction(const StatusReport *from, const StatusReport *end)
{
    for (const StatusReport *report = from; report < end; report++)
        if (report->fraction > 0)
            return report->fraction;
    return 0;
}

/* A checkpoint was made after the report before the one that tells of it. It gives NAN for none. */
static double saved_fraction(const StatusReport *from, const StatusReport *end)
{
    double saved = NAN;
    for (const StatusReport *report = from; report < end; report++)
        if (report->checkpointed)
            saved =
                fmax(saved,
                     report > from && report[-1].start == report->start ? report[-1].fraction : 0);
    return saved;
}

static Climb climb_below(const StatusReport *from, const StatusReport *end, double mark)
{
    Climb most = {0}, climb = {0};
    double highest = 0;
    for (const StatusReport *report = from; report < end && report->fraction < mark; report++) {
        if (report > from && report[-1].start != report->start) {
            climb = (Climb){0};
            highest = 0;
        }
        climb.reports += report->fraction > 0;
        climb.rises += report->fraction > highest;
        highest = fmax(highest, report->fraction);
        most = climb.reports > most.reports ? climb : most;
    }
    return most;
}

static bool reaches(const StatusReport *from, const StatusReport *end, double mark)
{
    for (const StatusReport *report = from; report < end; report++)
        if (report->fraction >= mark)
            return true;
    return false;
}

static double mark_below(double saved, double fresh)
{
    return saved - unsaved_share * (saved - fresh);
}

static bool can_tell(Climb before)
{
    return before.rises >= 2 || before.reports >= 4;
}

/* An app may repeat the fraction that it has read from its checkpoint, and still start over. This
 * gives the first report of the start that has another fraction than the first. */
static const StatusReport *after_echo(const StatusReport *restart, const StatusReport *end)
{
    double echo = first_fraction(restart, end);
    const StatusReport *report = restart;
    while (report < end && report->start == restart->start &&
           (report->fraction == 0 || report->fraction == echo))
        report++;
    return report < end && report->start == restart->start ? report : NULL;
}

/* An app whose fraction usually rises at each report may be hiding that it does its work again. */
static bool stands_for_long(const StatusReport *from, const StatusReport *restart,
                            const StatusReport *end, Climb before)
{
    const StatusReport *moved = after_echo(restart, end),
                       *moved_at_first = after_echo(from, restart);
    return moved && moved_at_first && 2 * before.rises > before.reports &&
           (double)((moved - restart) - (moved_at_first - from)) >= fmax(2, 0.6 * before.reports);
}

/* Counts the checkpoints before the first fraction. They show that the app was at work already. */
static unsigned silent_checkpoints(const StatusReport *from, const StatusReport *end)
{
    unsigned count = 0;
    for (const StatusReport *report = from; report < end && report->fraction == 0; report++)
        count += report->checkpointed;
    return count;
}

/* Gives the first fraction of a start that had worked for long before it reported one, or 0. */
static double seldom_fraction(const StatusReport *from, const StatusReport *end)
{
    for (const StatusReport *begun = from, *next = from; begun < end; begun = next) {
        while (next < end && next->start == begun->start)
            next++;
        if (silent_checkpoints(begun, next) >= 4 && first_fraction(begun, next) > 0)
            return first_fraction(begun, next);
    }
    return 0;
}

/* An app that reports seldom has gone on if it shows at once what took it long, and then adds to
 * that. Or its first report is far above that of a fresh start. */
static bool has_gone_on_seldom(const StatusReport *restart, const StatusReport *end, double fresh,
                               double mark)
{
    double first = first_fraction(restart, end);
    const StatusReport *moved = after_echo(restart, end);
    if (silent_checkpoints(restart, end))
        return first >= mark + fresh;
    return first >= mark && (!moved || moved->fraction >= fmin(1, first + fresh / 2));
}

/* Some apps report a small fraction while they read their checkpoint, so a few may be low. */
static ResumptionKind judge_by_fractions(const StatusReport *from, const StatusReport *restart,
                                         const StatusReport *end, Resumption *resumption)
{
    double fresh = first_fraction(from, restart);
    double mark = mark_below(resumption->saved_fraction, fresh);
    const StatusReport *moved = after_echo(restart, end);
    const StatusReport *begun =
        moved && moved->fraction < resumption->first_fraction ? moved : restart;
    double first = resumption->first_fraction = first_fraction(begun, end);
    Climb before = climb_below(from, restart, mark), after = climb_below(begun, end, mark);
    bool has_caught_up = reaches(begun, end, mark);
    /* A task that was itself resumed has shown no climb from 0 to compare with. */
    if (after.rises >= 2 && first < fresh / 2 && after.reports > before.reports)
        return RESUMPTION_STARTED_OVER;
    double seldom = seldom_fraction(from, restart);
    if (!can_tell(before))
        return seldom > 0 && has_gone_on_seldom(restart, end, seldom, mark) ? RESUMPTION_WENT_ON
                                                                            : RESUMPTION_UNKNOWN;
    bool is_near_start = first - fresh < (resumption->saved_fraction - fresh) / 4;
    if (is_near_start && 4 * after.reports > before.reports &&
        (after.rises >= 2 || 2 * after.reports >= before.reports))
        return RESUMPTION_STARTED_OVER;
    if (!has_caught_up || stands_for_long(from, restart, end, before))
        return RESUMPTION_UNKNOWN;
    /* A first fraction that comes late includes the work since the restart, which alone may reach
     * the checkpoint's. */
    double silent = silent_checkpoints(restart, end);
    if (silent >= 3 &&
        first < mark + fmax(seldom / 2, silent * mark / (double)(restart - from) / 2))
        return RESUMPTION_UNKNOWN;
    /* Only a host that has become eight times as fast would make starting over look like this. */
    if (!after.reports || (after.rises == 1 && 8 * after.reports <= before.reports))
        return RESUMPTION_WENT_ON;
    if (first - fresh < (resumption->saved_fraction - fresh) / 2)
        return 5 * after.reports >= 4 * before.reports ? RESUMPTION_STARTED_OVER
                                                       : RESUMPTION_UNKNOWN;
    return 4 * after.reports <= before.reports ? RESUMPTION_WENT_BACK : RESUMPTION_UNKNOWN;
}

/* Gives true if the task ended too soon after the restart to have been done again from its start.
 * That holds whatever the fractions say. */
static bool was_short(const StatusReport *restart, const StatusReport *end, Remainder remainder)
{
    /* Each later restart repeats about one report's work. */
    double length = restart < end ? (double)(end - restart) - (end[-1].start - restart->start) : 0;
    /* An app that reported no fraction may have sent no reports either, so the clock must tell. */
    if (first_fraction(restart, end) == 0)
        length = fmax(length, remainder.seconds);
    return length < short_share * remainder.whole_task_reports;
}

Resumption resumption_after(StatusReports reports, unsigned start, Remainder remainder)
{
    if (!reports.count)
        return (Resumption){.kind = RESUMPTION_NOTHING_SAVED};
    const StatusReport *from = reports.items, *end = from + reports.count, *restart = from;
    while (restart < end && restart->start <= start)
        restart++;
    Resumption resumption = {RESUMPTION_UNKNOWN, saved_fraction(from, restart),
                             first_fraction(restart, end)};
    if (isnan(resumption.saved_fraction))
        return (Resumption){.kind = RESUMPTION_NOTHING_SAVED};
    if (resumption.saved_fraction > 0)
        resumption.kind = judge_by_fractions(from, restart, end, &resumption);
    if (!was_short(restart, end, remainder))
        return resumption;
    bool fell_back =
        resumption.first_fraction > 0 && resumption.first_fraction < resumption.saved_fraction;
    if (resumption.kind == RESUMPTION_STARTED_OVER)
        resumption.kind = RESUMPTION_COUNTED_AGAIN;
    else if (resumption.kind == RESUMPTION_UNKNOWN && !fell_back)
        resumption.kind = RESUMPTION_WENT_ON;
    return resumption;
}

const StatusReport *first_telling_report(StatusReports reports)
{
    if (!reports.count)
        return NULL;
    const StatusReport *from = reports.items, *end = from + reports.count;
    double fresh = first_fraction(from, end);
    const StatusReport *first = from;
    while (first < end && first->fraction == 0)
        first++;
    /* If the first fraction takes over a quarter of the task, a second may come too late. */
    if (seldom_fraction(from, end) > 0 && first + 1 < end && fresh < 1 &&
        4 * (first - from) > end - from)
        return first + 1;
    for (const StatusReport *report = from + 1; report < end; report++)
        if (report[-1].fraction > 0 && report[-1].fraction < 1 &&
            can_tell(climb_below(from, report, mark_below(report[-1].fraction, fresh))))
            return report;
    return NULL;
}

bool restart_could_be_judged(StatusReports reports)
{
    if (!reports.count)
        return false;
    const StatusReport *from = reports.items, *end = from + reports.count;
    double saved = saved_fraction(from, end);
    return saved > 0 &&
           (seldom_fraction(from, end) > 0 ||
            can_tell(climb_below(from, end, mark_below(saved, first_fraction(from, end)))));
}

bool is_behind_checkpoint(StatusReports reports)
{
    if (!reports.count)
        return false;
    const StatusReport *from = reports.items, *end = from + reports.count;
    double saved = saved_fraction(from, end);
    return saved > 0 && end[-1].fraction < mark_below(saved, first_fraction(from, end));
}
