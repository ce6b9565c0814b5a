#include "batch/plan.h"

#include "base/access.h"
#include "base/copy.h"
#include "base/escape.h"
#include "base/path.h"
#include "bundle/saved.h"
#include "task/arguments.h"
#include "task/folding_files.h"

static void add_variant(Arena *arena, BatchPlan *plan, const char *build, const char *line,
                        const OpenclChoice *opencl)
{
    const BatchOptions *options = plan->options;
    const char *label = text_trim(arena, text_format(arena, "%s %s", build ? build : "", line));
    if (options->opencl.count > 1)
        label = text_format(arena, "%s%s%s", label, *label ? " on " : "", opencl->given);
    label = !is_benchmark(options) ? "" : *label ? as_utf8(arena, label) : "as saved";
    FOR_EACH (earlier, plan->variants)
        if (text_equal(earlier->label, label))
            label = text_format(arena, "%s again", label);
    *LIST_ADD(arena, &plan->variants) =
        (Variant){label, build, split_arguments(arena, line), opencl};
}

static void list_variants(Arena *arena, BatchPlan *plan)
{
    const BatchOptions *options = plan->options;
    Words builds = words_copy(arena, options->builds),
          lines = words_copy(arena, options->argument_variants);
    OpenclChoices choices = options->opencl;
    if (!builds.count)
        words_add(arena, &builds, NULL);
    if (!lines.count)
        words_add(arena, &lines, "");
    if (!choices.count)
        *LIST_ADD(arena, &choices) = NULL;
    FOR_EACH (build, builds) {
        FOR_EACH (line, lines) {
            FOR_EACH (choice, choices)
                add_variant(arena, plan, *build, *line, *choice);
        }
    }
}

/* A card that is hot from the last run may be slower. Each round therefore starts with another
 * variant, so that the order of the runs favours none. */
static void add_jobs(Arena *arena, const BatchPlan *plan, const WorkUnit *unit, size_t index,
                     Jobs *jobs)
{
    const BatchOptions *options = plan->options;
    long first = is_benchmark(options) ? 1 - options->warmups : 0;
    for (long round = first; round <= options->repeat; round++) {
        for (size_t turn = 0; turn < plan->variants.count; turn++) {
            size_t variant = (turn + (size_t)(round - first)) % plan->variants.count;
            *LIST_ADD(arena, jobs) = (Job){.work_unit = unit->title,
                                           .variant = plan->variants.items[variant].label,
                                           .round = round,
                                           .unit_index = index,
                                           .variant_index = variant};
        }
    }
}

bool plan_jobs(Arena *arena, BatchPlan *plan, Batch *batch, Error *error)
{
    const BatchOptions *options = plan->options;
    if (!find_work_units(arena, options->paths, &plan->units, &batch->warnings, error))
        return false;
    WorkUnits units = plan->units;
    FOR_EACH (unit, units)
        if (options->bless && unit->is_unsaved)
            return FAIL(
                error, CAUSE_USAGE,
                "--bless needs saved work units, and %s is none; `boinc-replay capture` saves it",
                unit->path);
    list_variants(arena, plan);
    FOR_EACH (unit, units)
        if (!options->shards || shard_of(unit, options->shards) == options->shard)
            add_jobs(arena, plan, unit, (size_t)(unit - units.items), &batch->jobs);
    plan->options_fingerprint = fingerprint_of_options(arena, options->identity);
    return true;
}

json_t *plan_header(const BatchPlan *plan, const Batch *batch, Error *error)
{
    SCOPED_ARENA(scratch);
    const BatchOptions *options = plan->options;
    Words checksums = {0};
    FOR_EACH (build, options->builds)
        if (!file_md5(&scratch, *build, LIST_ADD(&scratch, &checksums), error))
            return NULL;
    return json_pack(
        "{s:i s:o s:o s:s s:I s:I s:I s:i s:o s:o}", "format", 1, "batch",
        json_words(options->identity), "builds", json_words(checksums), "work_units",
        digest_of_names(&scratch, plan->units), "shard", (json_int_t)options->shard, "shards",
        (json_int_t)options->shards, "jobs", (json_int_t)batch->jobs.count, "sitting", 1, "notes",
        json_words(batch->warnings), "common",
        fingerprint_common_inputs(plan->task, options->builds, options->opencl, plan->replay));
}

const WorkUnit *job_work_unit(const BatchPlan *plan, const Job *job)
{
    return &plan->units.items[job->unit_index];
}

/* The batch's words name all its drivers, and a trial's rerun.sh must name only its own. */
static void choose_driver(Arena *arena, const OpenclChoice *choice, Trial *trial)
{
    trial->options.run_words =
        words_with_one_value(arena, trial->options.run_words, DRIVER_OPTION, choice->given);
    trial->request.opencl = trial->options.opencl = choice;
    trial->options.opencl_driver = choice->given;
}

bool job_load_trial(Arena *arena, const BatchPlan *plan, const Job *job, Trial *trial, Error *error)
{
    const Variant *variant = &plan->variants.items[job->variant_index];
    *trial = (Trial){.request = *plan->task, .options = *plan->replay};
    TaskRequest *request = &trial->request;
    if (variant->opencl)
        choose_driver(arena, variant->opencl, trial);
    request->wu = job_work_unit(plan, job)->path;
    request->program = variant->program;
    request->extra_args = words_copy(arena, request->extra_args);
    words_extend(arena, &request->extra_args, variant->arguments);
    request->devices = (Devices){0};
    request->unpack_in = plan->experiment->temporary;
    request->resume_where_possible = request->resume;
    request->resume = false;
    if (plan->options->bless)
        request->expect = "none";
    trial->options.task_words = WORDS(arena, "--wu", request->wu);
    words_extend(arena, &trial->options.task_words, plan->replay->task_words);
    bool is_unsaved = job_work_unit(plan, job)->is_unsaved;
    if (is_unsaved && !is_file(path_join(arena, request->wu, UNIT_INPUT_FILE)))
        return check_access(request->wu, error) &&
               FAIL(error, CAUSE_MISSING_INPUT,
                    "the unit in %s is gone; its client may have finished it", request->wu);
    return is_unsaved || is_saved_work_unit(request->wu)
               ? trial_load(arena, trial, error)
               : explain_damaged_work_unit(request->wu, error);
}

Fingerprint job_fingerprint(const BatchPlan *plan, const Trial *trial)
{
    SCOPED_ARENA(scratch);
    const char *extra = plan->options_fingerprint;
    if (task_uses_gpu(&trial->selection.task))
        FOR_EACH (device, plan->options->devices)
            extra = text_format(&scratch, "%s %ld", extra, *device);
    return fingerprint_of_trial(trial, extra);
}

/* No name is used twice, since the app of a batch that was killed may live a moment longer. */
const char *job_first_run_directory(Arena *arena, const Batch *batch, const Job *job,
                                    long invocation)
{
    return text_format(arena, "%s/" RUNS_FOLDER "/%05zu-%s%s", batch->directory,
                       (size_t)(job - batch->jobs.items) + 1,
                       safe_file_name(arena, job->work_unit, 60),
                       invocation > 1 ? text_format(arena, "@%ld", invocation) : "");
}

const char *attempt_directory(Arena *arena, const char *first, long retry)
{
    return retry ? text_format(arena, "%s+%ld", first, retry) : first;
}
