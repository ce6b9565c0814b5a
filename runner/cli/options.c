#include "cli/options.h"

#include "cli/option_values.h"

#include <math.h>
#include <string.h>

enum {
    RUNS = COMMAND_RUN | COMMAND_BISECT,
    BUILDS_SLOT = RUNS | COMMAND_PREPARE,
    EVERY_COMMAND = BUILDS_SLOT | COMMAND_CHECK | COMMAND_LIST | COMMAND_DOCTOR
};

/* Where an option is repeated: rerun.sh needs the first two apart, and bisect varies the third. */
enum { OF_TASK = 1, OF_RUN = 2, VARIED = 4 };

typedef struct {
    const char *name, *value_name; /* the second is NULL for a flag */
    unsigned commands, kind;
    bool (*take)(const Given *given); /* if NULL, the value or the flag is stored at `offset` */
    size_t offset;
    const char *help;
} Option;

#define STORE(member) NULL, offsetof(Options, member)

static const Option table[] = {
    {"--wu", "WU", BUILDS_SLOT, OF_TASK, STORE(task.wu),
     "saved work unit, run or slot directory, task name, or input file"},
    {"--app", "APP", BUILDS_SLOT | COMMAND_DOCTOR, OF_TASK | VARIED, take_app, 0,
     "a program's path, or a name such as einstein"},
    {"--data-dir", "DIR", BUILDS_SLOT | COMMAND_LIST | COMMAND_DOCTOR, OF_TASK,
     STORE(task.data_dir), "BOINC data directory, state file or scheduler reply"},
    {"--out", "DIR", BUILDS_SLOT, 0, STORE(replay.out),
     "where to work (default: a new folder in ./replays)"},
    {"--json", NULL, EVERY_COMMAND, 0, STORE(json),
     "print JSON, and nothing else, on standard output"},
    {"--tool", "NAME", RUNS, 0, take_tool, 0, "a known tool with sensible options"},
    {"--cmdline", "TEXT", BUILDS_SLOT, OF_TASK, STORE(task.cmdline),
     "replace the app's command line"},
    {"--extra-args", "TEXT", BUILDS_SLOT, OF_TASK | VARIED, take_extra_args, 0,
     "add to the app's command line"},
    {"--input", "NAME=PATH", BUILDS_SLOT, OF_TASK, take_input, 0,
     "add or replace an input; repeatable"},
    {"--output", "NAME", BUILDS_SLOT, OF_TASK, take_output, 0, "require an output; repeatable"},
    {"--env", "NAME=VALUE", BUILDS_SLOT, OF_RUN | VARIED, take_env, 0,
     "set a variable; repeatable"},
    {"--device", "N[,N]", BUILDS_SLOT, OF_TASK, take_devices, 0, "GPUs, by BOINC's numbers"},
    {"--opencl-index", "N", BUILDS_SLOT, OF_TASK, take_opencl_index, 0,
     "the OpenCL index, where it differs"},
    {"--gpu-type", "TYPE", BUILDS_SLOT, OF_TASK, STORE(task.gpu_type),
     "NVIDIA, ATI, intel_gpu or an OpenCL vendor"},
    {"--plain", NULL, BUILDS_SLOT, OF_RUN, take_mode, 0, "the program has no BOINC API"},
    {"--standalone", NULL, BUILDS_SLOT, OF_RUN, take_mode, 0, "give the app no shared memory"},
    {"--resume", NULL, BUILDS_SLOT, OF_TASK, STORE(task.resume),
     "start from a copy of the task's checkpoint"},
    {"--client-priority", NULL, RUNS, OF_RUN, STORE(replay.client_priority),
     "give the app the client's nice value and scheduling class"},
    {"--startup-timeout", "S", RUNS, OF_RUN, take_startup_timeout, 0,
     "limit until BOINC is initialised (default: 120)"},
    {"--stall-timeout", "S", RUNS, OF_RUN, take_stall_timeout, 0,
     "limit without progress (default: 1800)"},
    {"--timeout", "S", RUNS, OF_RUN, take_timeout, 0, "limit in all (default: none)"},
    {"--stop-after", "S|N%", RUNS, OF_RUN, take_stop_after, 0,
     "end cleanly part-way, and keep the tool's report"},
    {"--cpu-profile", NULL, RUNS, OF_RUN, STORE(replay.cpu_profile),
     "sample CPU time by module and function"},
    {"--gpu-trace", NULL, RUNS, OF_RUN, STORE(replay.probes.trace),
     "count kernels and divide the time, with probes in the app"},
    {"--gpu-wait", "block", RUNS, OF_RUN, take_gpu_wait, 0,
     "trace, and make a CUDA app sleep while it waits"},
    {"--gpu-timeline", NULL, RUNS, OF_RUN, take_gpu_timeline, 0,
     "trace, and write timeline.json for Perfetto"},
    {"--cpu-as-gpu", NULL, RUNS, OF_RUN, take_cpu_as_gpu, 0,
     "present OpenCL's CPU device as the task's GPU"},
    {"--range", "LO..HI", COMMAND_BISECT, 0, take_range, 0, "find the first bad value of {n}"},
    {"--trials", "N", COMMAND_BISECT, 0, take_trials, 0,
     "runs before a command counts as good (default: 1)"},
    {"--help", NULL, EVERY_COMMAND, 0, STORE(help), "show this text"},
};

/* Names must be whole, so that a script is not broken by a later option that begins alike. */
static const Option *find_option(CommandId command, const char *name, Error *error)
{
    FOR_EACH_ROW (option, table) {
        if (!text_equal(option->name, text_equal(name, "-h") ? "--help" : name))
            continue;
        if (option->commands & command)
            return option;
        error_set(error, CAUSE_USAGE, "%s does not apply to this command", name);
        return NULL;
    }
    error_set(error, CAUSE_USAGE, "unknown option %s; a tool and its options go after --", name);
    return NULL;
}

static void remember(const Option *option, const Given *given)
{
    Options *options = given->options;
    bool names_profile = option->take == take_app && given->value == options->task.app_name;
    Words *lists[] = {
        option->kind & OF_TASK ? &options->replay.task_words : NULL,
        option->kind & OF_RUN ? &options->replay.run_words : NULL,
        option->kind && (!(option->kind & VARIED) || names_profile) ? &options->fixed_words : NULL,
    };
    FOR_EACH_ROW (list, lists) {
        if (*list)
            words_add(given->arena, *list, option->name);
        if (*list && given->value)
            words_add(given->arena, *list, given->value);
    }
}

static bool apply(const Option *option, const Given *given)
{
    void *member = (char *)given->options + option->offset;
    bool may_be_empty = matches_any("--cmdline|--extra-args", option->name);
    if (option->value_name && (!given->value || (!*given->value && !may_be_empty)))
        return FAIL(given->error, CAUSE_USAGE, "%s needs a value: %s", option->name,
                    option->value_name);
    if (!option->value_name && given->value)
        return FAIL(given->error, CAUSE_USAGE, "%s takes no value", option->name);
    if (option->take && !option->take(given))
        return false;
    if (!option->take && option->value_name)
        *(const char **)member = given->value;
    else if (!option->take)
        *(bool *)member = true;
    remember(option, given);
    return true;
}

static bool take_tool_words(Arena *arena, CommandId command, const char *const *words,
                            Options *options, Error *error)
{
    if (!(command & RUNS))
        return FAIL(error, CAUSE_USAGE, "this command takes no tool");
    if (options->replay.tool.count)
        return FAIL(error, CAUSE_USAGE, "give either --tool or a command after --, not both");
    if (!*words || !**words)
        return FAIL(error, CAUSE_USAGE, "a tool's command must follow --");
    for (; *words; words++)
        words_add(arena, &options->replay.tool, *words);
    return true;
}

static bool check_combination(CommandId command, const Options *options, Error *error)
{
    const TaskRequest *task = &options->task;
    size_t operands = command == COMMAND_CHECK;
    if (options->operands.count > operands)
        return FAIL(error, CAUSE_USAGE,
                    "unexpected \"%s\"; the work unit follows --wu, and a tool follows --",
                    options->operands.items[operands]);
    if (options->operands.count < operands)
        return FAIL(error, CAUSE_USAGE, "name the run directory to check");
    bool needs_no_input = (task->program || task->app_name) && (task->plain || task->cmdline);
    if (command & BUILDS_SLOT && !task->wu && !needs_no_input)
        return FAIL(
            error, CAUSE_USAGE,
            "--wu is missing; for an app with no input, give --app with --cmdline or --plain");
    if (options->builds.count > 1 && command != COMMAND_BISECT)
        return FAIL(error, CAUSE_USAGE, "only bisect takes several programs");
    if (isfinite(options->replay.limits.stop_at_fraction) && options->replay.mode != MODE_CLIENT)
        return FAIL(error, CAUSE_USAGE,
                    "--stop-after N%% needs shared memory; give seconds instead");
    return true;
}

bool options_parse(Arena *arena, CommandId command, Words words, Options *options, Error *error)
{
    *options = (Options){.replay = {.limits = default_limits()}, .trials = 1};
    for (size_t i = 0; i < words.count && !text_equal(words.items[i], "--"); i++)
        options->json |= text_equal(words.items[i], "--json");

    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *equals = strchr(word, '=');
        if (text_equal(word, "--"))
            return take_tool_words(arena, command, words.items + i + 1, options, error) &&
                   (options->help || check_combination(command, options, error));
        if (word[0] != '-') {
            words_add(arena, &options->operands, word);
            continue;
        }
        const char *name = equals ? text_slice(arena, word, (size_t)(equals - word)) : word;
        const Option *option = find_option(command, name, error);
        if (!option)
            return false;
        const char *value = equals ? equals + 1 : option->value_name ? words.items[++i] : NULL;
        if (!apply(option, &(Given){arena, options, option->name, value, error}))
            return false;
    }
    return options->help || check_combination(command, options, error);
}

const char *options_help(Arena *arena, CommandId command)
{
    Buffer text = {0};
    FOR_EACH_ROW (option, table)
        if (option->commands & command)
            buffer_format(arena, &text, "  %-22s %s\n",
                          text_format(arena, "%s %s", option->name,
                                      option->value_name ? option->value_name : ""),
                          option->help);
    return buffer_text(&text);
}
