/* Warns if there was no checkpoint to resume from, or if a stopped run left none. A run that starts
 * from the beginning gives the right result too, and so would seem to show that resuming works. */
#include "base/clock.h"
#include "judge/assessment.h"
#include "task/slot_files.h"

/* Below this fraction, an app that reports less than it had saved may only be rounding. */
static const double least_compared_fraction = 0.02;

#define STOP_AT_CHECKPOINT "--stop-after checkpoint"

static double fraction_at_checkpoint(Arena *arena, const Task *task)
{
    const char *path = text_format(arena, "%s/" TASK_STATE_FILE, task->checkpoint.directory);
    const char *text = text_between(arena, file_head(arena, path, 4096), "<fraction_done>", "<");
    double fraction;
    return text && parse_real(text_trim(arena, text), &fraction) && fraction <= 1 ? fraction : 0;
}

/* A slot with no state at all is not covered here, because it got its warning when it was built. */
static void warn_of_resume(Assessment *assessment)
{
    const Task *task = assessment->slot->task;
    double first = assessment->observation->work.lowest_fraction;
    double saved = fraction_at_checkpoint(assessment->arena, task);
    bool went_on = first > 0 && saved > 0 && first >= saved / 2;
    if (assessment->log.fresh_start_line && !went_on)
        add_warning(assessment, "the app started over, in spite of --resume; the log says: %s",
                    assessment->log.fresh_start_line);
    else if (assessment->protocol->shares_memory && !(task->checkpoint.cpu_time > 0))
        add_caveat(
            assessment,
            "--resume found files in the slot, but the app had reported no "
            "checkpoint, so it may have started from the beginning; a run with " STOP_AT_CHECKPOINT
            " leaves one");
    else if (saved >= least_compared_fraction && first > 0 && first < saved / 2)
        add_warning(
            assessment,
            "the checkpoint was made at %.1f %%, but the app went on from %.1f %%, so it may "
            "have started from the beginning",
            100 * saved, 100 * first);
}

static void warn_of_stop(Assessment *assessment)
{
    const Observation *observation = assessment->observation;
    const char *start = assessment->slot->has_state ? "where this run did" : "from the beginning";
    if (protocol_has_messages(assessment->protocol) && !observation->work.checkpoints)
        add_caveat(
            assessment,
            "the app reported no checkpoint before it was stopped, so --resume may start %s%s",
            start,
            observation->checkpoints.was_awaited ? "" : "; " STOP_AT_CHECKPOINT " waits for one");
    else if (!observation->work.wrote_state)
        add_caveat(
            assessment,
            "the app wrote no checkpoint file before it was stopped, so --resume will start %s",
            start);
    else if (observation->checkpoints.was_awaited && observation->checkpoints.count &&
             observation->work.fraction_done < least_compared_fraction)
        add_note(assessment, "the checkpoint is too near the start for --resume to tell going on "
                             "from starting over; a longer --checkpoint-period gives a later one");
}

static void warn_of_missed_stop(Assessment *assessment)
{
    const char *why = "the app ended before it could be stopped at its checkpoint";
    if (!protocol_has_messages(assessment->protocol))
        why = "without shared memory the app cannot report a checkpoint";
    else if (!assessment->observation->work.checkpoints && !assessment->protocol->shares_memory)
        why = "the app ended with no sign of a checkpoint";
    else if (!assessment->observation->work.checkpoints)
        why = text_format(
            assessment->arena,
            "the app ended without reporting a checkpoint, though it was asked for "
            "one every %s",
            duration_text(assessment->arena, assessment->observation->checkpoints.period));
    add_caveat(assessment, "%s, so " STOP_AT_CHECKPOINT " left nothing to resume", why);
}

void warn_of_checkpoints(Assessment *assessment)
{
    if (assessment->observation->payload) /* It reports none, and has a warning of its own. */
        return;
    if (assessment->slot->has_state)
        warn_of_resume(assessment);
    if (assessment->start->ending == ENDED_AT_STOP_POINT)
        warn_of_stop(assessment);
    else if (assessment->observation->checkpoints.was_awaited &&
             assessment->start->ending == ENDED_BY_ITSELF)
        warn_of_missed_stop(assessment);
}
