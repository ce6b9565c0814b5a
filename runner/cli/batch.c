#include "batch/benchmark.h"
#include "batch/merge.h"
#include "batch/scheduler.h"
#include "cli/commands.h"
#include "cli/live_line.h"
#include "cli/output.h"

static bool collect_results(Arena *arena, CommandId command, const Options *options,
                            Experiment *experiment, Batch *batch, Error *error)
{
    if (command == COMMAND_MERGE)
        return merge_shards(arena, options->operands, batch, error) &&
               out_directory_open(arena, options->replay.out, "merge", &merge_kind,
                                  &experiment->directory, error);
    BatchPlan plan = {&options->batch, &options->task, &options->replay, .experiment = experiment};
    if (options->slurm.wanted)
        return run_batch_on_slurm(arena, &plan, &options->slurm, options->shard_words, batch,
                                  error);
    return run_batch(arena, &plan, batch, error);
}

static int collect_and_report(Arena *arena, CommandId command, const Options *options)
{
    Error error;
    const char *baseline_path = options->batch.baseline;
    AUTO_JSON json_t *baseline = baseline_path ? baseline_read(baseline_path, &error) : NULL;
    if (baseline_path && !baseline)
        return print_failure(arena, options, &error);

    LiveLine line;
    SCOPED_EXPERIMENT(experiment, experiment_line_begin(&line));
    CLEANUP(batch_release) Batch batch = {.was_blessed = options->batch.bless};
    bool collected = collect_results(arena, command, options, &experiment, &batch, &error);
    live_line_clear(&line);
    if (!collected)
        return print_failure(arena, options, &error);
    batch.directory = experiment.directory.path;
    batch.benchmark = benchmark_of(batch.jobs, baseline, options->batch.max_slowdown);
    if (!write_batch_report(&batch, &error) || !write_exports(&options->exports, &batch, &error))
        return print_failure(arena, options, &error);
    return print_batch(arena, options, &batch);
}

int batch_command(Arena *arena, const Options *options)
{
    return collect_and_report(arena, COMMAND_BATCH, options);
}

int merge_command(Arena *arena, const Options *options)
{
    return collect_and_report(arena, COMMAND_MERGE, options);
}
