#include "replay/replay.h"

#include "base/escape.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/write.h"
#include "inspect/description.h"
#include "replay/run_directory.h"
#include "replay/setup.h"
#include "slot/shared_inputs.h"
#include "task/arguments.h"
#include "task/device.h"
#include "task/slot_files.h"
#include "tool/contents.h"

#include <string.h>
#include <sys/wait.h>

/* The client allows 100 restarts without a checkpoint, which would only keep a user waiting. */
enum { MOST_FUTILE_RESTARTS = 3, MOST_RESTARTS = 100 };
enum { LOW_BYTE_OF_DLL_NOT_FOUND = 0x35 };

static Words environment_of(Arena *arena, const Setup *setup, Words variables)
{
    return setup->wine ? wine_environment(arena, variables) : environment_with(arena, variables);
}

static WatchRequest bare_request(Arena *arena, const Setup *setup, const ReplayOptions *options)
{
    const Slot *slot = &setup->slot;
    bool plain = options->mode == MODE_PLAIN;
    return (WatchRequest){
        .slot = slot,
        .limits = options->limits,
        .callbacks = options->callbacks,
        .wine = setup->wine,
        .launch = {.argv = setup->argv,
                   .environment = environment_of(arena, setup, setup->variables),
                   .directory = slot->directory,
                   .stdout_path = plain ? path_join(arena, setup->run.results, "stdout.txt") : NULL,
                   /* The Windows client leaves stderr.txt to the app. */
                   .stderr_path = setup->wine ? path_join(arena, setup->wine->directory, "wine.log")
                                              : slot_path(arena, slot, STDERR_FILE),
                   .priority =
                       options->client_priority ? client_priority(slot->task) : (Priority){0}}};
}

static bool put_under_tool(Arena *arena, const Setup *setup, const ReplayOptions *options,
                           WatchRequest *request, Error *error)
{
    Launch *launch = &request->launch;
    ToolPlan *plan = arena_alloc(arena, sizeof *plan);
    ToolRequest wanted = {.words = options->tool,
                          .app_argv = launch->argv,
                          .app_variables = setup->variables,
                          .app_program = setup->wine ? setup->wine->loader : setup->slot.program,
                          .slot_directory = setup->slot.directory,
                          .tool_directory = setup->run.tool,
                          .has_terminal = options->has_terminal,
                          .app_is_wine = setup->wine};
    if (!tool_plan(arena, &wanted, plan, error))
        return false;
    if (options->probes.trace && plan->known && plan->known->injects_into_cuda)
        return FAIL(error, CAUSE_USAGE,
                    "--gpu-trace cannot be used under %s: each loads its own library into CUDA, "
                    "which takes only one; make two runs",
                    plan->name);
    request->tool = plan;
    request->app_priority = launch->priority;
    request->app_variables = setup->variables;
    *launch = (Launch){.argv = plan->argv,
                       .environment = environment_of(arena, setup, plan->variables),
                       .directory = launch->directory,
                       .stdout_path = plan->log,
                       .stderr_path = plan->log,
                       .is_tool = true,
                       .takes_terminal = plan->interactive};
    return true;
}

/* The client takes an exit 0 without the finish file as "start me again". Under a tool a second
 * start would overwrite the first one's report, so there it is a failure at once. */
static bool wants_restart(Arena *arena, const WatchRequest *request, const Observation *observation)
{
    return !request->tool && observation->mode != MODE_PLAIN &&
           observation->ending == ENDED_BY_ITSELF && observation->app_exit.known &&
           observation->app_exit.status == 0 && !observation->windows.code &&
           !path_exists(slot_path(arena, request->slot, FINISH_FILE)) &&
           !path_exists(slot_path(arena, request->slot, TEMPORARY_EXIT_FILE));
}

static bool watch_with_restarts(Arena *arena, const WatchRequest *request, Observation *observation,
                                Error *error)
{
    unsigned futile = 0;
    for (;;) {
        Observation before = *observation;
        if (!watch_run(arena, request, observation, error))
            return false;
        /* Files do not count here: an app that starts over rewrites them every time. */
        bool advanced =
            observation->fraction_done > before.fraction_done ||
            observation->checkpoint_cpu_time > before.checkpoint_cpu_time ||
            (observation->mode != MODE_CLIENT && observation->advances > before.advances);
        futile = advanced || !observation->restarts ? 0 : futile + 1;
        if (!wants_restart(arena, request, observation) || futile == MOST_FUTILE_RESTARTS ||
            observation->restarts == MOST_RESTARTS)
            break;
        observation->restarts++;
        observation->launches = 0;
        observation->attached = false;
        observation->app_exit = (Exit){0};
    }
    if (observation->restarts)
        words_format(arena, &observation->warnings,
                     "the app exited 0 without calling boinc_finish and was restarted %u time%s",
                     observation->restarts, plural(observation->restarts));
    return true;
}

static bool observe(Arena *arena, WatchRequest *request, const ReplayOptions *options,
                    Observation *observation, Error *error)
{
    const Task *task = request->slot->task;
    *observation = (Observation){.mode = options->mode};
    if (request->wine && !request->wine->bridge && options->mode == MODE_CLIENT) {
        observation->mode = MODE_STANDALONE;
        words_add(arena, &observation->warnings,
                  "the app ran standalone, since this build has no bridge for Wine; see "
                  "`boinc-replay doctor`");
    }
    if (task->resume) {
        observation->checkpoint_cpu_time = task->checkpoint.cpu_time;
        observation->checkpoint_elapsed_time = task->checkpoint.elapsed_time;
    }
    if (!options->cpu_profile)
        return watch_with_restarts(arena, request, observation, error);

    HostTimes before = host_times(arena);
    request->sampler = cpu_sampler_new(arena, request->slot->program);
    bool watched = watch_with_restarts(arena, request, observation, error);
    CpuProfile profile = cpu_profile(arena, cpu_sampler_finish(request->sampler), &before);
    observation->cpu_profile = ARENA_COPY(arena, profile);
    return watched;
}

/* Looked for only afterwards, since a tool may supply a library in ways that we cannot foresee. */
static const char *startup_obstacle(Arena *arena, const Setup *setup,
                                    const Observation *observation)
{
    Exit ended = observation->app_exit.known ? observation->app_exit : observation->tool_exit;
    Words dlls = observation->windows.log.missing_dlls;
    if (dlls.count && ended.status == W_EXITCODE(LOW_BYTE_OF_DLL_NOT_FOUND, 0))
        return text_format(arena,
                           "it needs %s, which neither the task nor Wine has; --input NAME=PATH or "
                           "--wine-prefix can supply it",
                           words_join(arena, dlls, ", "));
    bool loader_gave_up = ended.status == W_EXITCODE(127, 0) || ended.status == W_EXITCODE(1, 0);
    if (!loader_gave_up || observation->attached || observation->ending != ENDED_BY_ITSELF)
        return NULL;
    LibrarySearch search = {setup->slot.program, setup->slot.directory,
                            variable_value(setup->variables, "LD_LIBRARY_PATH")};
    Description app = describe_program(arena, &search);
    return app.missing.count
               ? text_format(arena, "it needs %s, which this host lacks (%s)",
                             words_join(arena, app.missing, ", "), description_text(arena, &app))
               : NULL;
}

/* Asking the drivers takes time, so it is done only after an app has failed without getting on. */
static const char *gpu_advice(Arena *arena, const Setup *setup, const Observation *observation)
{
    const GpuFacts *gpu = observation->gpu;
    bool succeeded = observation->app_exit.known && observation->app_exit.status == 0 &&
                     (observation->mode == MODE_PLAIN ||
                      path_exists(slot_path(arena, &setup->slot, FINISH_FILE)));
    if (succeeded || !observation->launches || observation->fraction_done > 0 ||
        observation->ending == ENDED_BY_INTERRUPT || gpu->asked.cpu_as_gpu ||
        gpu->outside.seen_working)
        return NULL;
    return task_missing_gpu_advice(arena, setup->slot.task, setup->variables);
}

static void look_afterwards(Arena *arena, const Setup *setup, const WatchRequest *request,
                            Observation *observation)
{
    GpuFacts gpu =
        gpu_watch_conclude(request->gpu, (Milestones){.launched = observation->began_at,
                                                      .wall = observation->wall,
                                                      .app_gone = observation->app_gone_at});
    observation->gpu = ARENA_COPY(arena, gpu);
    if (setup->wine)
        observation->windows.log = wine_log_read(arena, request->launch.stderr_path);
    observation->startup_obstacle = startup_obstacle(arena, setup, observation);
    observation->gpu_advice = gpu_advice(arena, setup, observation);
    if (request->tool && !gpu.outside.opened_none && observation->ending != ENDED_BY_INTERRUPT)
        observation->report_holds_work = report_holds_gpu_work(request->tool);
}

static bool run_in_slot(Arena *arena, Setup *setup, const ReplayOptions *options,
                        Observation *observation, const ToolPlan **tool, Error *error)
{
    CLEANUP(gpu_watch_close) GpuWatch gpu;
    GpuRequest wanted = {options->probes, &setup->slot, setup->run.root, options->tool.count};
    if (!gpu_watch_open(arena, &wanted, &setup->variables, &gpu, error))
        return false;
    WatchRequest request = bare_request(arena, setup, options);
    request.gpu = &gpu;
    if ((options->tool.count && !put_under_tool(arena, setup, options, &request, error)) ||
        !check_interrupt(error) || !observe(arena, &request, options, observation, error))
        return false;
    look_afterwards(arena, setup, &request, observation);
    *tool = request.tool;
    return true;
}

static const char *trace_command(Arena *arena, const ReplayOptions *options)
{
    Words words = words_copy(arena, options->task_words);
    words_extend(arena, &words, options->run_words);
    if (!options->probes.trace)
        words_add(arena, &words, "--gpu-trace");
    return text_format(arena, "boinc-replay %s", shell_command(arena, words));
}

Report replay(Arena *arena, const Task *task, const ReplayOptions *options)
{
    Error error;
    Setup setup;
    if (!setup_run(arena, task, options, false, &setup, &error))
        return report_of_error(arena, task, &error);

    Observation *observation = arena_alloc(arena, sizeof *observation);
    Report report = {.task = setup.slot.task, .observation = observation};
    bool ran = run_in_slot(arena, &setup, options, observation, &report.tool, &error);
    /* The prefix links to the root directory, which would surprise whoever copies the run. */
    if (setup.wine)
        remove_tree(setup.wine->prefix);
    if (ran) {
        /* Whichever run wrote to a shared input, the others may have read it. */
        if (options->shared_inputs && observation->ending != ENDED_BY_INTERRUPT &&
            shared_inputs_were_changed(options->shared_inputs, setup.slot.task,
                                       setup.slot.project_directory)) {
            ReplayOptions apart = *options;
            apart.shared_inputs = NULL;
            run_directory_discard(&setup.run);
            return replay(arena, task, &apart);
        }
        report.verdict = judge(arena, &setup.slot, report.tool, observation);
    } else {
        report = report_of_error(arena, task, &error);
        if (!observation->launches) {
            run_directory_discard(&setup.run);
            return report;
        }
    }
    if (report.verdict->empty_report.trace_would_tell)
        report.trace_command = trace_command(arena, options);
    run_directory_conclude(arena, &setup.run, &setup.slot, &report);
    return report;
}
