#include "batch/plan.h"

#include "base/copy.h"
#include "base/escape.h"
#include "base/path.h"
#include "base/temporary.h"
#include "base/write.h"
#include "batch/resume.h"
#include "batch/work_units.h"
#include "task/arguments.h"

static void list_variants(Arena *arena, BatchPlan *plan)
{
    const BatchOptions *options = plan->options;
    Words builds = words_copy(arena, options->builds),
          lines = words_copy(arena, options->argument_variants);
    if (!builds.count)
        words_add(arena, &builds, NULL);
    if (!lines.count)
        words_add(arena, &lines, "");
    FOR_EACH (build, builds) {
        FOR_EACH (line, lines) {
            const char *label =
                text_trim(arena, text_format(arena, "%s %s", *build ? *build : "", *line));
            label = !is_benchmark(options) ? "" : *label ? as_utf8(arena, label) : "as saved";
            FOR_EACH (earlier, plan->variants)
                if (text_equal(earlier->label, label))
                    label = text_format(arena, "%s again", label);
            *LIST_ADD(arena, &plan->variants) =
                (Variant){label, *build, split_arguments(arena, *line)};
        }
    }
}

/* Each round starts with another variant, so that none always runs on the heat of the same one. */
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

static bool list_jobs(Arena *arena, BatchPlan *plan, Batch *batch, Error *error)
{
    const BatchOptions *options = plan->options;
    WorkUnits units = {0};
    if (!find_work_units(arena, options->paths, &units, &batch->warnings, error))
        return false;
    plan->units = units;
    list_variants(arena, plan);
    FOR_EACH (unit, units)
        if (!options->shards || shard_of(unit, options->shards) == options->shard)
            add_jobs(arena, plan, unit, (size_t)(unit - units.items), &batch->jobs);
    plan->heading = (Heading){
        .digest = digest_of_names(arena, units),
        .shard = options->shard,
        .shards = options->shards,
        .jobs = (long)batch->jobs.count,
        .notes = words_copy(arena, batch->warnings),
        .parts = fingerprint_common_parts(arena, plan->task, options->builds, plan->replay)};
    plan->options_fingerprint = fingerprint_of_options(arena, options->identity);
    FOR_EACH (word, options->identity)
        words_add(arena, &plan->heading.command, as_utf8(arena, *word));
    FOR_EACH (build, options->builds)
        if (!file_md5(arena, *build, LIST_ADD(arena, &plan->heading.builds), error))
            return false;
    return true;
}

bool plan_open(Arena *arena, BatchPlan *plan, Batch *batch, Error *error)
{
    const char *out = plan->replay->out;
    if (plan->options->only_failed &&
        !(out && directory_is_of_kind(path_real(arena, out), &batch_kind)))
        return FAIL(error, CAUSE_USAGE, "--only-failed needs --out to name an earlier batch");
    if (!list_jobs(arena, plan, batch, error) ||
        !out_directory_open(arena, out, "batch", &batch_kind, plan->directory, error))
        return false;
    batch->directory = plan->directory->path;
    const char *runs = path_join(arena, batch->directory, RUNS_FOLDER);
    if (is_symbolic_link(runs))
        return FAIL(error, CAUSE_BAD_INPUT,
                    "%s is refused: it is a symbolic link, and nothing is written through one",
                    runs);
    return make_temporary_directory(arena, batch->directory, &plan->scratch, error) &&
           resume_batch(arena, plan, batch, error) && record_begin(batch, &plan->heading, error) &&
           make_directories(runs, 0777, error);
}

void plan_close(BatchPlan *plan)
{
    remove_temporary_directory(&plan->scratch);
}

/* No name is used twice, since the app of a batch that was killed may live a moment longer. */
const char *job_first_run_directory(Arena *arena, const Batch *batch, const Job *job, long sitting)
{
    return text_format(arena, "%s/" RUNS_FOLDER "/%05zu-%s%s", batch->directory,
                       (size_t)(job - batch->jobs.items) + 1, tame_name(arena, job->work_unit, 60),
                       sitting > 1 ? text_format(arena, "@%ld", sitting) : "");
}

const char *plan_run_directory(Arena *arena, const BatchPlan *plan, const Batch *batch,
                               const Job *job)
{
    const char *first = job_first_run_directory(arena, batch, job, plan->heading.sitting);
    for (long number = job->attempts;; number++) {
        const char *path = number ? text_format(arena, "%s+%ld", first, number) : first;
        if (!path_exists(path))
            return path;
    }
}
