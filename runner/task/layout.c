#include "task/layout.h"

#include "base/path.h"
#include "task/adjust.h"
#include "task/arguments.h"
#include "task/folding_core.h"
#include "task/folding_files.h"
#include "task/folding_hardware.h"
#include "task/slot_files.h"
#include "task/slot_source.h"

/* The parts are joined first, so an unclosed quote swallows the rest, as in the client. */
static Words boinc_arguments(Arena *arena, const Task *task)
{
    Buffer line = {0};
    const char *cmdline = task->version.usage.cmdline;
    buffer_format(arena, &line, "%s%s%s", task->workunit.command_line, *cmdline ? " " : "",
                  cmdline);
    if (task_api_before(task, 7, 5))
        FOR_EACH (device, task->devices)
            buffer_format(arena, &line, " --device %ld", *device);
    return task->platform->split_arguments(arena, buffer_text(&line));
}

/* The version's command line holds the words that name this host's GPU or processors. */
static Words core_arguments(Arena *arena, const Task *task)
{
    const Client *client = &task->client;
    const char *version = text_format(arena, "%ld.%ld.%ld", client->major_version,
                                      client->minor_version, client->release);
    Words words = WORDS(arena, "-dir", task->name, "-suffix", "01", "-version", version,
                        "-lifeline", CLIENT_PID_WORD);
    words_extend(arena, &words, split_arguments(arena, task->version.usage.cmdline));
    words_extend(arena, &words, split_arguments(arena, task->workunit.command_line));
    return words;
}

const Layout boinc_layout = {.name = "boinc",
                             .client_name = "BOINC",
                             .programs_folder = "projects",
                             .slots_folder = "slots",
                             .slot_name = "0",
                             .links_programs = true,
                             .log_file = STDERR_FILE,
                             .routine_lines = "",
                             .stateless_files = STDERR_FILE,
                             .last_given_file = INIT_DATA_FILE,
                             .has_app_config = true,
                             .use_program = task_use_program,
                             .use_checkpoint = checkpoint_use,
                             .arguments = boinc_arguments};

const Layout folding_layout = {.name = "folding",
                               .client_name = "Folding@home",
                               .protocol = "folding",
                               .programs_folder = "cores",
                               .slots_folder = "work",
                               .starts_above_slot = true,
                               .has_absolute_paths = true,
                               .log_file = UNIT_LOG_FILE,
                               .result_file = UNIT_RESULT_FILE,
                               .result_method = "folding",
                               .routine_lines = "Saving result file|" CORE_SHUTDOWN_LINE,
                               .stateless_files = UNIT_STATELESS_FILES,
                               .last_given_file = UNIT_INPUT_FILE,
                               .needs_real_gpu = true,
                               .names_client = true,
                               .use_program = unit_use_core,
                               .use_checkpoint = unit_use_checkpoint,
                               .numbers_are_types = true,
                               .check_request = unit_check_request,
                               .name_hardware = unit_name_hardware,
                               .follow_device = unit_follow_device,
                               .arguments = core_arguments};

const Layout *layout_named(const char *name)
{
    static const Layout *const layouts[] = {&boinc_layout, &folding_layout};
    FOR_EACH_ROW (layout, layouts)
        if (text_equal((*layout)->name, name))
            return *layout;
    return NULL;
}

const char *task_slot_folder(Arena *arena, const Task *task)
{
    const Layout *layout = task->layout;
    return path_join(arena, layout->slots_folder,
                     layout->slot_name ? layout->slot_name : task->name);
}

const char *task_program_folder(Arena *arena, const Task *task)
{
    return path_join(arena, task->layout->programs_folder, task->project.directory);
}
