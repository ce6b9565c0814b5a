#include "cli/batch_line.h"

#include "base/clock.h"
#include "cli/output.h"

static void on_attempt(void *context, const Job *job)
{
    SCOPED_ARENA(scratch);
    BatchLine *line = context;
    line->done += job->done;
    batch_line_clear(line);
    print_note("[%zu/%zu] %s: %s%s", line->done, line->total, job_title(&scratch, job),
               job_is_flaky(job)        ? "flaky"
               : job->cause == CAUSE_OK ? "pass"
                                        : cause_word(job->cause),
               job->done ? "" : ", to be tried again");
}

static void on_status(void *context, size_t failed, size_t running)
{
    SCOPED_ARENA(scratch);
    BatchLine *line = context;
    double spent = monotonic_seconds() - line->began_at,
           done = (double)(line->done - line->done_before);
    if (!line->line.enabled || (line->line.shown && spent - line->line.drawn_at < 0.4))
        return;
    line->line.drawn_at = spent;
    const char *left =
        done > 0 ? text_format(
                       &scratch, ", about %s left",
                       duration_text(&scratch, spent / done * (double)(line->total - line->done)))
                 : "";
    live_line_draw(&line->line, text_format(&scratch, "%zu of %zu, %zu failed, %zu running%s",
                                            line->done, line->total, failed, running, left));
}

BatchStatusCallbacks batch_line_begin(BatchLine *line, const Batch *batch)
{
    size_t done = batch->jobs.count - batch_totals(batch).not_run;
    *line = (BatchLine){.total = batch->jobs.count,
                        .done = done,
                        .done_before = done,
                        .began_at = monotonic_seconds()};
    live_line_begin(&line->line);
    return (BatchStatusCallbacks){on_attempt, on_status, line};
}

void batch_line_show_queue(void *context, const char *job, size_t pending, size_t running)
{
    SCOPED_ARENA(scratch);
    BatchLine *line = context;
    if (!line->named_job)
        print_note("Waiting for Slurm job %s. Ctrl-C cancels it.", job);
    line->named_job = true;
    if (line->line.enabled)
        live_line_draw(&line->line,
                       text_format(&scratch, "%s: %zu shards running, %zu pending",
                                   duration_text(&scratch, monotonic_seconds() - line->began_at),
                                   running, pending));
}

void batch_line_clear(BatchLine *line)
{
    live_line_clear(&line->line);
}
