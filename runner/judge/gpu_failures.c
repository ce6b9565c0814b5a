#include "judge/gpu_failures.h"

#include "base/path.h"

#include <inttypes.h>
#include <math.h>

#define OTHER_DRIVER "try another version of the GPU's driver"

/* An app that gives up takes no longer than this to exit, with the pauses of BOINC's library. */
enum { GIVING_UP_SECONDS = 10, MOST_WARNINGS = 3 };

/* The first row that matches the failure's text counts. */
static const struct {
    const char *patterns, *next_step;
} next_steps[] = {
    {"*OUT_OF_MEMORY*|*CL_MEM_OBJECT_ALLOCATION_FAILURE*",
     "Close other programs that use the GPU's memory, and run one task at a time."},
    {"*NO_BINARY_FOR_GPU*|*UNSUPPORTED_PTX*|*INVALID_PTX*",
     "The app was not built for this GPU or this driver. Update the driver, or ask the project for "
     "another version of the app."},
    {"*ILLEGAL_*|*MISALIGNED*|*LAUNCH_FAILED*",
     "If the GPU is overclocked, undo that. Otherwise tell the project; with --tool "
     "compute-sanitizer in place of --gpu-trace you can show them the faulty access."},
    {"*empty grid*|*no work-items*",
     "The fault is in the app or in how it was built. Tell the project."},
    {"*CL_INVALID_ARG_*|*CL_INVALID_KERNEL*|*CL_INVALID_MEM_OBJECT*",
     "The app passed something that is not valid, though another driver may let it through. Tell "
     "the project."},
    {"*", "Tell the project, or " OTHER_DRIVER "."},
};

static const char *next_step_for(const char *text)
{
    size_t row = 0;
    while (!matches_any(next_steps[row].patterns, text))
        row++;
    return next_steps[row].next_step;
}

/* An app may fall back to the processor, and then fail for another reason. */
static bool worked_on_after(const Assessment *assessment, double moment)
{
    const Observation *observation = assessment->observation;
    const AppStart *start = assessment->start;
    const History *history = &observation->use.history;
    double since_start = moment - observation->time.began_at;
    for (size_t i = 1; i < history->count; i++)
        if (history->samples[i - 1].time > since_start + 1 &&
            history->samples[i].fraction_done > history->samples[i - 1].fraction_done)
            return true;
    if (start->ending == ENDED_AT_HANG || start->ending == ENDED_AT_TIMEOUT)
        return start->limit.reached_at - start->limit.quiet_for > since_start + GIVING_UP_SECONDS;
    if (start->app_gone_at - moment <= GIVING_UP_SECONDS)
        return false;
    /* Some apps sleep for minutes before they exit, so that the client does not start the next task
     * at once. */
    double cpu_then = 0, cpu_at_end = 0;
    for (size_t i = 0; i < history->count; i++) {
        cpu_at_end = fmax(cpu_at_end, history->samples[i].cpu_seconds);
        if (!i || history->samples[i - 1].time <= since_start)
            cpu_then = cpu_at_end;
    }
    return cpu_at_end - cpu_then > 1 + (start->app_gone_at - moment) / 50;
}

/* Other kernels may have been launched since, if the failure had kept coming back between them. */
static bool is_unrecovered(const Assessment *assessment, const FailedCalls *calls)
{
    return may_be_to_blame(calls) &&
           calls->launches_after <= calls->launches_between / calls->count * 2 &&
           !worked_on_after(assessment, calls->last_at);
}

/* A refused argument explains every refused launch of its kernel, however long ago it came. */
static const FailedCalls *root_of(FailedCallsList failures, const FailedCalls *calls)
{
    FOR_EACH (earlier, failures)
        if (earlier < calls && may_be_to_blame(earlier) && calls->kernel &&
            text_equal(earlier->kernel, calls->kernel))
            return earlier;
    return calls;
}

/* A flood may follow from one failure, such as a kernel's fault or a lack of memory. */
static bool leads_to_flood(const FailedCalls *calls)
{
    return is_part_of_flood(calls) || (may_be_to_blame(calls) && !calls->launches_after);
}

static const FailedCalls *first_unrecovered(const Assessment *assessment, const GpuTrace *trace)
{
    FOR_EACH (calls, trace->failures)
        if (trace->flood ? leads_to_flood(calls) : is_unrecovered(assessment, calls))
            return root_of(trace->failures, calls);
    return NULL;
}

static void blame_calls(Assessment *assessment, const GpuTrace *trace, const FailedCalls *first)
{
    Arena *arena = assessment->arena;
    const char *text = failed_calls_text(arena, first), *next_step = next_step_for(text);
    if (!trace->flood) {
        add_earlier_event(
            assessment, EVENT_GPU_CALL, next_step, "%s%s", text,
            first->count > 1 ? text_format(arena, " (%" PRIu64 " times)", first->count) : "");
        return;
    }
    add_earlier_event(assessment, EVENT_GPU_CALL, next_step,
                      "the app's GPU calls kept failing, %" PRIu64 " times in all. First, %s",
                      trace->flood, text);
    /* An app may launch another kernel in place of each that is refused. */
    bool may_fall_back = first->launches_between + 1 >= first->count;
    if (may_fall_back && *assessment->slot->task->expected &&
        assessment->start->ending == ENDED_BY_ITSELF)
        add_caveat(assessment, "the app carried on after %" PRIu64 " failed GPU calls: %s",
                   trace->flood, text);
    else
        add_check(assessment, "gpu-calls", CAUSE_GPU_CALLS_FAILED, "the app carried on%s",
                  may_fall_back ? " with other kernels, so its result is in doubt; --expect "
                                  "compares it with a good one"
                                : " regardless, so its work was not done");
}

static bool is_same_code(const KeptBuild *a, const KeptBuild *b)
{
    return a->code_hash == b->code_hash && (a->step == STEP_LINK) == (b->step == STEP_LINK);
}

/* Returns the last try at the same code. */
static const KeptBuild *last_try(KeptBuilds programs, const KeptBuild *program)
{
    FOR_EACH (later, programs)
        if (later > program && is_same_code(later, program))
            program = later;
    return program;
}

/* An app may build a small program only to learn what the compiler can do. It is then the app's use
 * of the failed program, or its doing nothing more, that shows that it needed it. */
static bool explains_failure(const Assessment *assessment, const GpuFacts *facts,
                             const KeptBuild *program, bool calls_failed)
{
    if (program->outcome == BUILD_UNFINISHED)
        return !program->launches_after && assessment->start->ending != ENDED_AT_STOP_POINT;
    bool went_on = program->launches_after || worked_on_after(assessment, program->ended_at);
    if (program->was_needed)
        return !went_on || calls_failed;
    FOR_EACH (later, facts->programs)
        went_on |=
            later > program && later->outcome == BUILD_SUCCEEDED && later->step != STEP_HEADER;
    return !went_on;
}

static const char *build_text(Arena *arena, const GpuFacts *facts, const KeptBuild *program)
{
    const char *file = program->log_file ? program->log_file : program->code_file;
    const char *kept =
        file ? text_format(arena, "; its %s is in %s", program->log_file ? "build log" : "code",
                           path_relative(arena, path_real(arena, "."),
                                         path_join(arena, facts->run_directory, file)))
             : "";
    if (program->outcome == BUILD_UNFINISHED)
        return text_format(arena, "the driver's compiler did not finish an OpenCL program%s", kept);
    if (program->step == STEP_LOAD)
        return text_format(arena, "the driver refused a ready-made OpenCL program with %s%s",
                           program->error, kept);
    const char *reason = program->first_error ? program->first_error
                         : *program->options  ? text_format(arena, "%s, with the options %.200s",
                                                            program->error, program->options)
                                              : program->error;
    return text_format(arena, "an OpenCL program did not %s: %s%s",
                       program->step == STEP_LINK ? "link" : "compile", reason, kept);
}

static void assess_builds(Assessment *assessment, const GpuFacts *facts, bool calls_failed)
{
    FOR_EACH (first, facts->programs) {
        const KeptBuild *program = last_try(facts->programs, first);
        if (program->outcome == BUILD_SUCCEEDED ||
            !explains_failure(assessment, facts, program, calls_failed))
            continue;
        const char *text = build_text(assessment->arena, facts, program);
        add_earlier_event(assessment, EVENT_BUILD,
                          program->log_file ? "Send the build log to the project, or " OTHER_DRIVER
                                              "."
                                            : "Tell the project, or " OTHER_DRIVER ".",
                          "%c%s", *text - 'a' + 'A', text + 1);
        return;
    }
}

/* A run that fails has its cause in its summary, and every failed call in its GPU report. */
static void warn_of_ignored(Assessment *assessment, const GpuFacts *facts)
{
    static const char advice[] = "so compare its result with one from another GPU or driver";
    Arena *arena = assessment->arena;
    size_t warnings = 0;
    FOR_EACH (program, facts->programs)
        if (program->was_needed && last_try(facts->programs, program) == program &&
            warnings++ < MOST_WARNINGS)
            add_caveat(assessment, "the app carried on after a failed build, %s: %s", advice,
                       build_text(arena, facts, program));
    FOR_EACH (calls, facts->trace->failures)
        if (!calls->is_routine && !calls->worked_later && warnings++ < MOST_WARNINGS)
            add_caveat(assessment, "the app carried on after %" PRIu64 " failed GPU call%s, %s: %s",
                       calls->count, plural(calls->count), advice, failed_calls_text(arena, calls));
}

void assess_gpu_failures(Assessment *assessment, const GpuFacts *facts)
{
    const FailedCalls *first = first_unrecovered(assessment, facts->trace);
    assess_builds(assessment, facts, first);
    if (first)
        blame_calls(assessment, facts->trace, first);
    if (!facts->trace->flood)
        warn_of_ignored(assessment, facts);
}
