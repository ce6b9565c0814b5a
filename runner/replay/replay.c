#include "replay/replay.h"

#include "base/escape.h"
#include "base/interrupt.h"
#include "base/path.h"
#include "base/temporary.h"
#include "driver/findings.h"
#include "replay/in_container.h"
#include "replay/in_service.h"
#include "replay/restarts.h"
#include "replay/run_directory.h"
#include "replay/setup.h"
#include "slot/job_variables.h"
#include "slot/shared_inputs.h"
#include "task/device.h"
#include "tool/contents.h"
#include "watch/disturber.h"
#include "watch/payload_facts.h"

#include <string.h>
#include <sys/wait.h>

static Priority priority_of_app(const Task *task, const ReplayOptions *options)
{
    static const Priority lowest = {.change = true, .nice = 19, .idle = true};
    if (!options->client_priority)
        return (Priority){0};
    return options->protocol->runs_idle ? lowest : client_priority(task);
}

static WatchRequest bare_request(Arena *arena, const Setup *setup, const ReplayOptions *options)
{
    const Slot *slot = &setup->slot;
    const Protocol *protocol = options->protocol;
    const char *stdout_path =
        protocol->stdout_file ? path_join(arena, setup->run.results, protocol->stdout_file) : NULL;
    return (WatchRequest){
        .slot = slot,
        .limits = options->limits,
        .spares_inotify = options->spares_inotify,
        .callbacks = options->callbacks,
        .runtime = &setup->app,
        .launch = {.argv = setup->app.argv,
                   .environment = launch_environment(arena, &setup->app, setup->app.variables),
                   .directory = slot->working_directory,
                   .stdout_path = stdout_path,
                   .stderr_path = protocol->joins_streams ? stdout_path : setup->app.stderr_path,
                   .fixed_addresses = setup->app.runtime->fixed_addresses,
                   .ignores_hangups = protocol->ignores_hangups,
                   .priority = priority_of_app(slot->task, options)}};
}

static bool put_under_tool(Arena *arena, const Setup *setup, const ReplayOptions *options,
                           WatchRequest *request, const ToolPlan **tool, Error *error)
{
    if (options->disturbances.list.count)
        return FAIL(error, CAUSE_USAGE,
                    DISTURB_OPTION " goes with no tool, whose report a restart would overwrite");
    Launch *launch = &request->launch;
    ToolPlan *plan = arena_alloc(arena, sizeof *plan);
    ToolRequest wanted = {.words = options->tool,
                          .app_argv = launch->argv,
                          .app_variables = setup->app.variables,
                          .app_program = setup->app.program,
                          .slot_directory = setup->slot.working_directory,
                          .tool_directory = setup->run.tool,
                          .has_terminal = options->has_terminal,
                          .runtime = setup->app.runtime->name};
    if (!tool_plan(arena, &wanted, plan, error) ||
        !tool_check_injection(plan, options->probes.trace, error))
        return false;
    *tool = request->tool = plan;
    request->app_priority = launch->priority;

    *launch = (Launch){.argv = plan->argv,
                       .environment = launch_environment(arena, &setup->app, plan->variables),
                       .directory = launch->directory,
                       .stdout_path = plan->log,
                       .stderr_path = plan->log,
                       .is_tool = true,
                       .fixed_addresses = launch->fixed_addresses,
                       .takes_terminal = plan->interactive};
    return true;
}

static bool watch_and_sample(Arena *arena, Setup *setup, WatchRequest *request,
                             Observation *observation, Error *error)
{
    HostTimes before = host_times(arena);
    request->sampler = cpu_sampler_new(arena, request->slot->program);
    if (request->payload)
        request->payload->sampler = request->sampler;
    bool watched = watch_with_restarts(arena, setup, request, observation, error);
    CpuProfile profile = cpu_profile(arena, cpu_sampler_finish(request->sampler), &before);
    observation->use.cpu_profile = ARENA_COPY(arena, profile);
    return watched;
}

static bool observe(Arena *arena, Setup *setup, WatchRequest *request, const ReplayOptions *options,
                    Observation *observation, Error *error)
{
    *observation = (Observation){.protocol = options->protocol,
                                 .payload = request->payload,
                                 .work = {.last_checkpoint = slot_checkpoint(request->slot)}};
    if (request->runtime->no_messages_warning && options->protocol->shares_memory) {
        observation->protocol = options->protocol->without_client;
        words_add(arena, &observation->warnings, request->runtime->no_messages_warning);
    }
    if (!disturber_open(arena, &options->disturbances, request->slot, observation->protocol,
                        &request->disturber, error))
        return false;
    if (request->disturber) {
        observation->disturbed = &request->disturber->log;
        request->launch.file_tracer = request->disturber->tracer;
    }
    bool watched = (options->cpu_profile ? watch_and_sample : watch_with_restarts)(
        arena, setup, request, observation, error);
    if (request->disturber)
        disturber_conclude(request->disturber);
    return watched;
}

/* This is looked for only after the run, since a tool may supply a library in ways that we cannot
 * foresee. */
static const char *startup_obstacle(Arena *arena, const Setup *setup, const AppStart *start)
{
    int status = app_or_tool_exit(start).status;
    bool loader_gave_up = status == W_EXITCODE(127, 0) || status == W_EXITCODE(1, 0);
    if (start->runtime_end.obstacle || !loader_gave_up || start->attached ||
        start->ending != ENDED_BY_ITSELF)
        return start->runtime_end.obstacle;
    LibrarySearch search = {setup->slot.program, setup->slot.working_directory,
                            variable_value(setup->app.variables, "LD_LIBRARY_PATH")};
    Description app = runtime_describe(arena, &search);
    return app.missing.count
               ? text_format(arena, "it needs %s, which this host lacks (%s)",
                             words_join(arena, app.missing, ", "), description_text(arena, &app))
               : NULL;
}

static DriverFindings *new_driver_findings(Arena *arena, const Setup *setup,
                                           const ReplayOptions *options)
{
    if (!task_may_use_gpu(setup->slot.task) && !options->opencl)
        return NULL;
    GpuNeeds needs = task_gpu_needs(arena, setup->slot.task);
    if (options->gpu_api)
        needs.apis = WORDS(arena, options->gpu_api);
    if (!needs.apis.count && !needs.is_packed && !options->opencl)
        return NULL;
    DriverFindings findings = {.apis = needs.apis,
                               .is_packed = needs.is_packed,
                               .user = {words_copy(arena, setup->app.variables),
                                        setup->slot.program, setup->slot.working_directory, NULL},
                               .choice = options->opencl,
                               .is_in_service = setup->sandbox != NULL};
    return ARENA_COPY(arena, findings);
}

static bool observe_with_drivers(Arena *arena, Setup *setup, WatchRequest *request,
                                 const ReplayOptions *options, DriverFindings *drivers,
                                 Observation *observation, Error *error)
{
    if (!drivers)
        return observe(arena, setup, request, options, observation, error);
    DriverWatch watch = driver_findings_begin(arena, drivers);
    bool observed = observe(arena, setup, request, options, observation, error);
    driver_findings_end(arena, &watch, drivers);
    observation->later.drivers = drivers;
    return observed;
}

/* Asking the drivers takes time, so it is done only for an app that failed with no work on a GPU.
 */
static const Verdict *judge_with_drivers(Arena *arena, const Setup *setup, const ToolPlan *tool,
                                         Observation *observation)
{
    const Verdict *verdict = judge(arena, &setup->slot, tool, observation);
    VerdictKind kind = cause_verdict(verdict->cause);
    const GpuFacts *gpu = observation->gpu;
    if (!observation->later.drivers || (kind != VERDICT_FAIL && kind != VERDICT_HANG) ||
        !last_start(observation)->launches.count || gpu->outside.seen_working ||
        (gpu->trace && gpu->trace->launches))
        return verdict;
    DriverFindings *drivers = ARENA_COPY(arena, *observation->later.drivers);
    driver_findings_explain_failure(arena, drivers);
    observation->later.drivers = drivers;
    return judge(arena, &setup->slot, tool, observation);
}

static void look_afterwards(Arena *arena, const Setup *setup, const WatchRequest *request,
                            const ToolPlan *tool, Observation *observation)
{
    GpuFacts gpu = gpu_watch_conclude(
        request->gpu, (BudgetTimes){.launched = observation->time.began_at,
                                    .wall = observation->time.wall,
                                    .app_gone = last_start(observation)->app_gone_at});
    observation->gpu = ARENA_COPY(arena, gpu);

    observation->later.startup_obstacle = startup_obstacle(arena, setup, last_start(observation));
    if (tool && !gpu.outside.opened_none && last_start(observation)->ending != ENDED_BY_INTERRUPT)
        observation->later.report_holds_work = report_holds_gpu_work(tool);
}

static bool run_in_slot(Arena *arena, Setup *setup, const ReplayOptions *options,
                        Observation *observation, const ToolPlan **tool, Error *error)
{
    DriverFindings *drivers = new_driver_findings(arena, setup, options);
    AUTO_REMOVE const char *memory_folder = NULL;
    if (!container_memory_folder(arena, setup, &options->probes, &memory_folder, error))
        return false;
    bool has_payload = setup->app.runtime->payload;
    Words for_payload = words_copy(arena, setup->app.variables);
    CLEANUP(gpu_watch_close) GpuWatch gpu;
    GpuRequest wanted = {options->probes,     &setup->slot, setup->run.root,
                         options->tool.count, has_payload,  memory_folder};
    wanted.options.base_environment = setup->app.base_environment;
    if (!gpu_watch_open(arena, &wanted, has_payload ? &for_payload : &setup->app.variables, &gpu,
                        error) ||
        !job_pass_variables(arena, &setup->slot, setup->app.variables, error))
        return false;
    WatchRequest request = bare_request(arena, setup, options);
    request.gpu = &gpu;
    if ((has_payload ? !put_in_container(arena, setup, options, for_payload, &request, tool, error)
                     : options->tool.count &&
                           !put_under_tool(arena, setup, options, &request, tool, error)) ||
        (setup->sandbox && !put_in_service(arena, setup, &request, error)) ||
        !check_interrupt(error) ||
        !observe_with_drivers(arena, setup, &request, options, drivers, observation, error))
        return false;
    look_afterwards(arena, setup, &request, *tool, observation);
    const Protocol *protocol = observation->protocol;
    if (protocol->read_findings)
        protocol->read_findings(arena, protocol->context, &setup->slot, observation);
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

static Report replay_as_chosen(Arena *arena, const Task *task, const ReplayOptions *options)
{
    Error error;
    Setup setup;
    if (!setup_run(arena, task, options, false, &setup, &error))
        return report_of_error(arena, task, &error);

    Observation *observation = arena_alloc(arena, sizeof *observation);
    Report report = {.task = setup.slot.task, .observation = observation};
    bool ran = run_in_slot(arena, &setup, options, observation, &report.tool, &error);
    sandbox_close(setup.sandbox);
    report.service = setup.sandbox ? &setup.sandbox->service : NULL;
    if (setup.app.runtime->clean_up)
        setup.app.runtime->clean_up(&setup.app);
    if (ran) {
        /* If any run wrote to a shared input, this one may have read the changed file. It is
         * therefore made again, with copies of its own. */
        if (options->shared_inputs && last_start(observation)->ending != ENDED_BY_INTERRUPT &&
            shared_inputs_were_changed(options->shared_inputs, setup.slot.task,
                                       setup.slot.project_directory)) {
            ReplayOptions apart = *options;
            apart.shared_inputs = NULL;
            run_directory_discard(&setup.run);
            return replay_as_chosen(arena, task, &apart);
        }
        report.verdict = judge_with_drivers(arena, &setup, report.tool, observation);
    } else {
        report = report_of_error(arena, task, &error);
        if (!observation->starts.count || !last_start(observation)->launches.count) {
            run_directory_discard(&setup.run);
            return report;
        }
    }
    if (report.verdict->empty_report.trace_would_tell)
        report.trace_command = trace_command(arena, options);
    run_directory_conclude(arena, &setup.run, &setup.slot, &report);
    return report;
}

Report replay(Arena *arena, const Task *task, const ReplayOptions *options)
{
    ReplayOptions chosen = *options;
    chosen.protocol = protocol_of_task(task, options->protocol);
    return replay_as_chosen(arena, task, &chosen);
}
