#include "base/escape.h"
#include "base/path.h"
#include "base/write.h"
#include "batch/benchmark.h"
#include "batch/merge.h"
#include "batch/scheduler.h"
#include "batch/work_units.h"
#include "cli/batch_line.h"
#include "cli/commands.h"
#include "cli/output.h"

enum { USUAL_SHARDS = 16 };

static void say_how_to_resume(Arena *arena, const char *directory)
{
    print_note("To resume, run the same command with --out %s", shell_quote(arena, directory));
}

/* Each of these leaves `directory` open, so that it stays ours until the reports are written. */
typedef bool Gather(Arena *arena, const Options *options, OutDirectory *directory, Batch *batch,
                    Error *error);

static bool run_here(Arena *arena, const Options *options, OutDirectory *directory, Batch *batch,
                     Error *error)
{
    CLEANUP(plan_close)
    BatchPlan plan = {&options->batch, &options->task, &options->replay, .directory = directory};
    if (!plan_open(arena, &plan, batch, error))
        return false;
    size_t left = batch_totals(batch).not_run;
    if (plan.heading.sitting > 1)
        print_note("Resuming with %zu of %zu runs left.", left, batch->jobs.count);
    CLEANUP(batch_line_clear) BatchLine line;
    bool ran = run_jobs(arena, &plan, batch, batch_line_begin(&line, batch), error);
    batch_line_clear(&line);
    if (batch_totals(batch).not_run)
        say_how_to_resume(arena, batch->directory);
    return ran;
}

static void discard_slurm_directory(Arena *arena, OutDirectory *directory)
{
    remove_file(path_join(arena, directory->path, SLURM_SCRIPT));
    out_directory_give_up(directory);
}

static bool run_on_slurm(Arena *arena, const Options *options, OutDirectory *directory,
                         Batch *batch, Error *error)
{
    WorkUnits units = {0};
    Words repeated_by_shards = {0};
    if (!find_work_units(arena, options->batch.paths, &units, &repeated_by_shards, error) ||
        !out_directory_open(arena, options->replay.out, "batch", &slurm_kind, directory, error))
        return false;
    CLEANUP(batch_line_clear) BatchLine line;
    batch_line_begin(&line, batch);
    SlurmRequest request = {.options = &options->slurm,
                            .directory = directory->path,
                            .shards = options->slurm.shards,
                            .processors = options->batch.jobs   ? options->batch.jobs
                                          : options->slurm.gpus ? options->slurm.gpus
                                                                : 1,
                            .batch_words = options->shard_words,
                            .tool = options->replay.tool,
                            .status = batch_line_show_queue,
                            .context = &line};
    if (!request.shards)
        request.shards = units.count < USUAL_SHARDS ? (long)units.count : USUAL_SHARDS;
    batch->directory = directory->path;
    bool ran = slurm_run(arena, &request, error);
    batch_line_clear(&line);
    if (!ran && error->cause == CAUSE_INTERRUPTED)
        say_how_to_resume(arena, directory->path);
    else if (!ran && error->cause != CAUSE_SYSTEM_ERROR && directory->topmost_made)
        discard_slurm_directory(arena, directory);
    return ran && slurm_merge(arena, &request, batch, error);
}

static bool merge_given(Arena *arena, const Options *options, OutDirectory *directory, Batch *batch,
                        Error *error)
{
    if (!merge_shards(arena, options->operands, batch, error) ||
        !out_directory_open(arena, options->replay.out, "merge", &merge_kind, directory, error))
        return false;
    batch->directory = directory->path;
    return true;
}

static int perform(Arena *arena, const Options *options, Gather *gather)
{
    SCOPED_OUT_DIRECTORY(directory);
    Error error;
    CLEANUP(batch_release) Batch batch = {.was_blessed = options->batch.bless};
    AUTO_JSON json_t *baseline =
        options->batch.baseline ? baseline_read(options->batch.baseline, &error) : NULL;
    if ((options->batch.baseline && !baseline) ||
        !gather(arena, options, &directory, &batch, &error))
        return print_failure(arena, options, &error);
    batch.benchmark = benchmark_of(batch.jobs, baseline, options->batch.max_slowdown);
    if (!write_batch_report(&batch, &error) || !write_exports(&options->exports, &batch, &error))
        return print_failure(arena, options, &error);
    return print_batch(arena, options, &batch);
}

int batch_command(Arena *arena, const Options *options)
{
    return perform(arena, options, options->slurm.wanted ? run_on_slurm : run_here);
}

int merge_command(Arena *arena, const Options *options)
{
    return perform(arena, options, merge_given);
}
