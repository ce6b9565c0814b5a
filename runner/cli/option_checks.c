#include "cli/option_table.h"
#include "task/folding_directory.h"

#include <math.h>

typedef struct {
    bool is_broken;
    const char *message;
} UsageRule;

static bool check_rules(const UsageRule *rules, size_t count, Error *error)
{
    for (size_t i = 0; i < count; i++)
        if (rules[i].is_broken)
            return FAIL(error, CAUSE_USAGE, "%s", rules[i].message);
    return true;
}

static bool check_operands(CommandId command, Words operands, Error *error)
{
    static const struct {
        CommandId command;
        size_t least, most;
        const char *wanted;
    } rules[] = {
        {COMMAND_CHECK, 1, 1, "name the run directory to check"},
        {COMMAND_COMPARE, 2, 2, "name the expected result and then the one to compare with it"},
        {COMMAND_EXPLAIN, 0, 1, NULL},
        {COMMAND_PLAY, 1, 1, "name the recording to play"},
        {COMMAND_EXTRACT, 1, 1, "name the recording to extract a launch from"},
        {COMMAND_BATCH, 1, SIZE_MAX, "name saved work units, or folders of them"},
        {COMMAND_STRESS, 0, SIZE_MAX, NULL},
        {COMMAND_MERGE, 1, SIZE_MAX, "name the shards' directories"},
    };
    size_t most = 0;
    FOR_EACH_ROW (rule, rules) {
        if (rule->command == command && operands.count < rule->least)
            return FAIL(error, CAUSE_USAGE, "%s", rule->wanted);
        most = rule->command == command ? rule->most : most;
    }
    return operands.count <= most ||
           FAIL(error, CAUSE_USAGE, "unexpected \"%s\"%s", operands.items[most],
                most ? "" : "; the work unit follows --wu, and a tool follows --");
}

static bool check_capture(const Options *options, Error *error)
{
    const TaskRequest *task = &options->task;
    bool many = options->captures_all || options->capture.keeps_watching;
    bool shapes_task = task->wu || task->program || task->cmdline || task->extra_args.count ||
                       task->inputs.count || task->project_files.count || task->outputs.count ||
                       task->devices.count || task->has_opencl_index || task->gpu_type ||
                       task->expect || task->rule_file;
    const UsageRule rules[] = {
        {!options->replay.out, "--out is missing"},
        {many && shapes_task,
         "--all and --watch save tasks as they are; only --app NAME chooses among them"},
        {!many && options->capture.as_archives,
         "--archives goes with --all or --watch; for one task, end --out in .tar.gz"},
    };
    return check_rules(rules, COUNT_OF(rules), error);
}

static void complete_batch(Arena *arena, Options *options)
{
    BatchOptions *batch = &options->batch;
    batch->paths = options->operands;
    batch->builds = options->builds;
    if (!batch->devices.count)
        batch->devices = options->task.devices;
    if (!batch->repeat && (batch->builds.count > 1 || options->opencl_drivers.count > 1 ||
                           batch->argument_variants.count || batch->baseline))
        batch->repeat = DEFAULT_REPEAT;
    if (batch->repeat) {
        Words repeat = WORDS(arena, "--repeat", text_format(arena, "%ld", batch->repeat));
        words_extend(arena, &batch->identity, repeat);
        words_extend(arena, &options->shard_words, repeat);
    }
    words_extend(arena, &batch->identity, options->replay.tool);
    /* Slurm numbers a job's GPUs from 0. */
    Words numbers = {0};
    for (long number = 0; !batch->devices.count && number < options->slurm.gpus; number++)
        words_format(arena, &numbers, "%ld", number);
    if (numbers.count)
        words_extend(arena, &options->shard_words,
                     WORDS(arena, "--devices", words_join(arena, numbers, ",")));
    words_extend(arena, &options->shard_words, options->operands);
}

static bool check_batch(const Options *options, Error *error)
{
    const BatchOptions *batch = &options->batch;
    const SlurmOptions *slurm = &options->slurm;
    const Limits *limits = &options->replay.limits;
    bool stops = has_stop_point(limits), repeats_device = false;
    FOR_EACH (device, batch->devices)
        for (const long *earlier = batch->devices.items; earlier < device; earlier++)
            repeats_device |= *earlier == *device;
    const UsageRule rules[] = {
        {batch->bless && stops, "a run that --stop-after ends has no result to bless"},
        {batch->bless && (batch->repeat || options->task.expect),
         "--bless goes with neither a benchmark nor --expect"},
        {batch->repeat && (batch->jobs > 1 || batch->retries),
         "a benchmark runs one task at a time, once; leave out -j and --retries"},
        {slurm->wanted && batch->shards,
         "--slurm makes the shards itself; --shards N says how many"},
        {!slurm->wanted &&
             (slurm->shards || slurm->gpus || slurm->partition || slurm->sbatch_options.count),
         "--shards, --gpus, --partition and --sbatch go with --slurm"},
        {repeats_device, "--devices names a GPU twice"},
    };
    return check_rules(rules, COUNT_OF(rules), error);
}

/* The host that submits to Slurm need not have the drivers, so there each shard looks for them. */
bool options_choose_drivers(Arena *arena, Options *options, Error *error)
{
    if (options->slurm.wanted)
        return true;
    FOR_EACH (given, options->opencl_drivers) {
        OpenclChoice *choice = arena_alloc(arena, sizeof *choice);
        if (!opencl_choose(arena, *given, options->replay.variables, choice, error))
            return false;
        options->task.opencl = options->replay.opencl = choice;
        *LIST_ADD(arena, &options->batch.opencl) = choice;
    }
    return true;
}

/* With a CUDA recording, --device chooses the suspect. */
static bool shapes_task_beyond_device(const Options *options)
{
    Words words = options->replay.task_words;
    return words.count && (words.count != 2 || !text_equal(words.items[0], "--device"));
}

bool options_complete(Arena *arena, CommandId command, Options *options, Error *error)
{
    const char *client =
        options->task.data_dir ? folding_directory_at(arena, options->task.data_dir) : NULL;
    if (command == COMMAND_BATCH && client && !options->operands.count)
        words_add(arena, &options->operands, client);
    if (command == COMMAND_BATCH)
        complete_batch(arena, options);
    const UsageRule rules[] = {
        {options->builds.count > 1 && !(command & (COMMAND_BISECT | COMMAND_BATCH | COMMAND_TUNE)),
         "only bisect, batch and tune take several programs"},
        {options->opencl_drivers.count > 1 && !(command & (COMMAND_BISECT | COMMAND_BATCH)),
         "only bisect and batch take several OpenCL drivers"},
        {isfinite(options->replay.limits.stop_at_fraction) &&
             !protocol_has_messages(options->replay.protocol),
         "--stop-after N% needs shared memory; give seconds instead"},
        {options->replay.limits.stop_at_checkpoint &&
             !protocol_has_messages(options->replay.protocol),
         "--stop-after checkpoint needs shared memory; give seconds instead"},
        {options->replay.probes.window.from_checkpoint &&
             !protocol_has_messages(options->replay.protocol),
         "--record-from checkpoint needs shared memory; give the number of a launch instead"},
        {command == COMMAND_EXPLAIN && options->operands.count &&
             shapes_task_beyond_device(options),
         "give either a recording or a task with its options, not both"},
        {command == COMMAND_STRESS && options->operands.count && options->task.wu,
         "give either saved work units or one task with --wu, not both"},
        {command == COMMAND_STRESS && options->replay.disturbances.list.count &&
             options->stress.scenarios.count != 1,
         "--disturb replaces the plan of a scenario, so it needs exactly one --scenario"},
        {command == COMMAND_STRESS && options->replay.tool.count,
         "stress takes no tool, since each restart would overwrite the tool's report"},
        {command == COMMAND_TUNE && options->replay.tool.count,
         "tune takes no tool, which would change the times"},
        {options->replay.disturbances.list.count && options->replay.probes.record,
         "--disturb does not go with --record"},
        {!options->replay.service.unit &&
             (options->replay.service.added.count || options->replay.service.omitted.count),
         "--service-add and --service-omit go with --service"},
        {command == COMMAND_EXTRACT && !options->extracted_launch, "--launch is missing"},
        {command == COMMAND_EXTRACT && !options->replay.out, "--out is missing"},
        {!isnan(options->batch.max_slowdown) && !options->batch.baseline,
         "--max-slowdown needs --baseline"},
    };
    return check_operands(command, options->operands, error) &&
           check_rules(rules, COUNT_OF(rules), error) &&
           (command != COMMAND_CAPTURE || check_capture(options, error)) &&
           (command != COMMAND_BATCH || check_batch(options, error)) &&
           options_choose_drivers(arena, options, error);
}
