#include "watch/disturbed.h"

/* Reports are counted as seconds, so those of an app that sends more are thinned out. */
static const double least_report_gap = 0.7;

void log_report(DisturbanceLog *log, StatusReport report)
{
    const StatusReport *last =
        log->reports.count ? &log->reports.items[log->reports.count - 1] : NULL;
    log->is_checkpoint_unlogged = report.checkpointed |= log->is_checkpoint_unlogged;
    if (last && last->start == report.start && report.at < last->at + least_report_gap &&
        (report.fraction < 1 || last->fraction >= 1))
        return;
    *LIST_ADD(log->arena, &log->reports) = report;
    log->is_checkpoint_unlogged = false;
}
