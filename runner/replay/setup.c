#include "replay/setup.h"

#include "base/escape.h"
#include "base/path.h"
#include "base/write.h"
#include "compare/validator_files.h"
#include "inspect/binary.h"
#include "replay/expectation.h"
#include "replay/in_service.h"
#include "replay/opencl_folder.h"
#include "replay/run_conditions.h"
#include "replay/run_record.h"
#include "slot/job_variables.h"
#include "task/container.h"
#include "task/slot_files.h"
#include "task/task_file.h"

#include <string.h>

/* Real apps skip their work in a used slot, so a rerun is a new replay. It takes the task from this
 * run directory, which outlives the client's copy. Only a checkpoint must come from the source. */
static const char *replay_script(Arena *arena, const Task *task, const ReplayOptions *options)
{
    bool has_own_command = options->protocol->has_own_command;
    const char *source = task->resume || has_own_command ? shell_command(arena, options->task_words)
                                                         : "--wu \"$run\"";
    return text_format(
        arena,
        "#!/bin/sh\n"
        "# Replays this task again, in a new run directory. Arguments are added as options.\n"
        "run=$(CDPATH='' cd -- \"$(dirname -- \"$0\")\" && pwd) || exit 125\n"
        "program=%s\n"
        "[ -x \"$program\" ] || program=boinc-replay\n"
        "cd %s 2>/dev/null || :\n"
        "exec \"$program\" %s%s %s \"$@\"%s%s\n",
        shell_quote(arena, path_real(arena, "/proc/self/exe")),
        shell_quote(arena, path_real(arena, ".")), has_own_command ? "" : "run ", source,
        shell_command(arena, options->run_words), options->tool.count ? " -- " : "",
        shell_command(arena, options->tool));
}

static const char *start_script(Arena *arena, const Setup *setup)
{
    const char *unset = setup->app.runtime->unset_variable;
    const char *inside = setup->slot.working_directory + strlen(setup->run.root);
    bool logs_to_stderr = text_equal(setup->slot.task->layout->log_file, STDERR_FILE);
    return text_format(arena,
                       "#!/bin/sh\n"
                       "# Starts the app in its slot. Arguments are a tool to start it under.\n"
                       "cd -- \"$(dirname -- \"$0\")%s\" || exit 125\n"
                       "%sexport %s\n"
                       "%sexec \"$@\" %s\n",
                       inside, unset ? text_format(arena, "unset %s\n", unset) : "",
                       shell_command(arena, setup->app.variables),
                       logs_to_stderr ? "[ $# -gt 0 ] || exec 2>>stderr.txt\n" : "",
                       shell_command(arena, setup->app.argv));
}

/* Nobody plays the client for a prepared run, so the option that names it is left out. */
static Words without_client(Arena *arena, Words argv)
{
    Words kept = {0};
    FOR_EACH (word, argv)
        if (text_equal(*word, CLIENT_PID_WORD) && kept.count > 1)
            kept.count--;
        else
            words_add(arena, &kept, *word);
    return kept;
}

static bool write_start_files(Arena *arena, Setup *setup, const Protocol *protocol, Error *error)
{
    if (setup->slot.task->layout->names_client)
        setup->app.argv = without_client(arena, setup->app.argv);
    Connection unopened = connection_new(protocol, &setup->slot);
    Checkpoint checkpoint = slot_checkpoint(&setup->slot);
    return protocol->fill_slot(&unopened, 0, &checkpoint, error) &&
           file_write(path_join(arena, setup->run.root, "rerun.sh"), start_script(arena, setup),
                      0777, error);
}

static bool write_task_file(Arena *arena, Task task, const char *root, Error *error)
{
    return validators_copy(arena, &task.rules, root, NULL, error) &&
           file_write(path_join(arena, root, TASK_FILE), task_file_text(arena, &task), 0666, error);
}

static bool fill(Arena *arena, Task *task, const ReplayOptions *options, bool is_prepared,
                 Setup *setup, Error *error)
{
    const char *root = setup->run.root;
    if (options->service.unit &&
        !sandbox_plan(arena, &options->service, setup->run.data, &setup->sandbox, error))
        return false;
    if (!slot_build(arena, task, setup->run.data, options->shared_inputs, &setup->slot, error))
        return false;
    Words variables = app_variables(
        arena, &setup->slot, variables_in_service(arena, setup->sandbox, options->variables));
    RuntimeOptions runtime = options->runtime;
    runtime.base_environment = setup->sandbox ? &setup->sandbox->environment : NULL;
    /* Someone who asks for the first checkpoint does not want to wait a minute for it. */
    bool hurries = options->limits.stop_at_checkpoint && options->checkpoint_period <= 0;
    setup->slot.checkpoint_period = hurries ? 1 : options->checkpoint_period;
    if (!stage_expected(arena, task, setup->run.expected, error) ||
        !binary_check_runnable(setup->slot.program, task_program(task)->source, error) ||
        (options->opencl && !opencl_folder_prepare(arena, options->opencl, root, &setup->slot,
                                                   &variables, &task->warnings, error)) ||
        !runtime_prepare(arena, &runtime, root, &setup->slot, variables, &setup->app, error) ||
        !job_pass_variables(arena, &setup->slot, setup->app.variables, error) ||
        !make_directories(setup->run.results, 0777, error) ||
        !write_task_file(arena, *task, root, error) ||
        !run_record_write(root, &(RunRecord){options->protocol, is_prepared}, &setup->slot,
                          error) ||
        !run_conditions_keep(root, options, &setup->slot, error))
        return false;
    return is_prepared ? write_start_files(arena, setup, options->protocol, error)
                       : file_write(path_join(arena, root, "rerun.sh"),
                                    replay_script(arena, task, options), 0777, error);
}

bool setup_run(Arena *arena, const Task *task, const ReplayOptions *options, bool is_prepared,
               Setup *setup, Error *error)
{
    *setup = (Setup){.user_variables = options->variables};
    Task *staged = arena_alloc(arena, sizeof *staged);
    *staged = task_copy(arena, task);
    RuntimeUse use = {protocol_has_messages(options->protocol), is_prepared,
                      options->service.unit != NULL, options->disturbances.list.count > 0};
    if (!task_find_container(arena, staged, error) || !runtime_check_use(staged, use, error) ||
        !run_directory_create(arena, options->out, task->name, &setup->run, error))
        return false;
    if (fill(arena, staged, options, is_prepared, setup, error))
        return true;
    run_directory_discard(&setup->run);
    return false;
}
