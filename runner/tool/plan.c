#include "tool/plan.h"

#include "base/destination.h"
#include "base/escape.h"
#include "base/path.h"
#include "base/write.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    const ToolRequest *request;
    ToolCommand command;
    ToolPlan *plan;
} Planner;

static void add_word(Planner *planner, const char *word)
{
    *LIST_ADD(planner->arena, &planner->command.options) = (ToolOption){.flag = word};
}

static const char *expand(const Planner *planner, const char *word)
{
    word = text_replace(planner->arena, word, "{slot}", planner->request->slot_directory);
    return text_replace(planner->arena, word, "{tool}", planner->request->tool_directory);
}

/* The tool starts in the slot, where a relative path such as `script.sh` or `cfg/counters.txt`
 * would mean nothing. Such a word has to be made absolute. */
static bool names_relative_file(const char *word)
{
    return *word != '-' && strpbrk(word, "./") && is_file(word);
}

static const char *absolute_word(const Planner *planner, const char *word)
{
    word = expand(planner, word);
    return names_relative_file(word) ? path_absolute(planner->arena, word) : word;
}

/* We cannot know whether the tool reads or writes the file that a word names. We therefore never
 * make a word absolute if that would lead the tool into a client's directory. */
static bool check_relative_file(const char *word, Error *error)
{
    SCOPED_ARENA(scratch);
    const char *client = word && *word != '/' && names_relative_file(word)
                             ? client_directory_around(&scratch, word)
                             : NULL;
    return !client || FAIL(error, CAUSE_USAGE,
                           "the tool's word %s is refused: it names a file in the BOINC client's "
                           "directory %s, which is only read; if the tool only reads it, give its "
                           "absolute path",
                           word, client);
}

/* Gives the number of words in the tail that are not arguments of the app. */
static size_t words_before_app(const ToolCommand *command)
{
    size_t count = 0;
    while (count < command->tail.count && !text_equal(command->tail.items[count], APP_PLACEHOLDER))
        count++;
    return count;
}

static bool check_relative_files(const ToolCommand *command, Error *error)
{
    for (size_t i = 1; i < command->head.count; i++)
        if (i != command->program_index && !check_relative_file(command->head.items[i], error))
            return false;
    FOR_EACH (option, command->options)
        if (!check_relative_file(option->flag, error) || !check_relative_file(option->value, error))
            return false;
    for (size_t i = 0; i < words_before_app(command); i++)
        if (!check_relative_file(command->tail.items[i], error))
            return false;
    return true;
}

static void make_words_absolute(Planner *planner)
{
    FOR_EACH (word, planner->command.head)
        *word = absolute_word(planner, *word);
    FOR_EACH (option, planner->command.options) {
        option->flag = absolute_word(planner, option->flag);
        if (option->value)
            option->value = absolute_word(planner, option->value);
    }
    const char **tail = planner->command.tail.items;
    size_t before_app = words_before_app(&planner->command);
    for (size_t i = 0; i < planner->command.tail.count; i++)
        tail[i] = i < before_app ? absolute_word(planner, tail[i]) : expand(planner, tail[i]);
}

static bool find_program(Planner *planner, size_t index, Error *error)
{
    const char **word = &planner->command.head.items[index];
    const char *path = find_tool_program(planner->arena, *word);
    if (!path)
        return FAIL(error, CAUSE_TOOL_NOT_FOUND, "cannot find the tool %s%s", *word,
                    is_file(*word) ? ": that file is not executable, or needs ./ before it" : "");
    *word = path;
    return true;
}

static bool check_arguments(const Planner *planner, Error *error)
{
    const char *mangled = planner->command.known->mangled_characters;
    Words argv = planner->request->app_argv;
    for (size_t i = 1; mangled && i < argv.count; i++) {
        const char *character = strpbrk(argv.items[i], mangled);
        if (character)
            return FAIL(error, CAUSE_CANNOT_START,
                        "%s would change the app's argument \"%s\", because of the '%c' in it",
                        planner->plan->name, argv.items[i], *character);
    }
    return true;
}

/* A tool that splits paths at spaces would write to the first word of the path, wherever that is.
 * The path from the slot usually leaves out the part with the space. */
static bool shorten_output_paths(Planner *planner, Error *error)
{
    const KnownTool *known = planner->command.known;
    FOR_EACH_ROW (output, known->outputs) {
        ToolOption *option = tool_option_find(&planner->command, output->flags);
        if (!known->splits_paths || !option || *option->value != '/')
            continue;
        option->value =
            path_relative(planner->arena, planner->request->slot_directory, option->value);
        if (strpbrk(option->value, " \t\n"))
            return FAIL(error, CAUSE_CANNOT_START,
                        "%s cannot write to a path with a space in it: %s", planner->plan->name,
                        option->value);
    }
    return true;
}

static void apply_rules(Planner *planner)
{
    ToolCommand as_typed = planner->command;
    FOR_EACH_ROW (rule, as_typed.known->rules) {
        bool this_run = rule->run == IN_ANY_RUN ||
                        (rule->run == IN_INTERACTIVE_RUN) == planner->plan->interactive;
        if (!this_run || (rule->runtime && !text_equal(rule->runtime, planner->request->runtime)) ||
            !tool_command_meets(&as_typed, rule->when, rule->unless))
            continue;
        FOR_EACH_ROW (word, rule->add)
            if (*word)
                add_word(planner, expand(planner, *word));
    }
}

/* gdb quotes the arguments for a shell even when told to use none, and the app would get the
 * backslashes. Such arguments go through /bin/sh, which replaces itself with the app. */
static void avoid_shell(Planner *planner)
{
    const KnownTool *known = planner->command.known;
    if (!known->no_shell[0])
        return;
    Words argv = planner->request->app_argv;
    bool needs_shell = tool_command_has(&planner->command, known->shell_needed_when);
    for (size_t i = 1; i < argv.count; i++)
        needs_shell |= shell_quote(planner->arena, argv.items[i]) != argv.items[i];
    if (needs_shell) {
        words_add(planner->arena, &planner->plan->variables, "SHELL=/bin/sh");
        return;
    }
    FOR_EACH_ROW (word, known->no_shell)
        add_word(planner, *word);
}

/* The loader's variables are meant for the app and could break the tool. Gives true if the tool has
 * an option that passes this one to the app alone. */
static bool pass_to_app_only(Planner *planner, const char *variable)
{
    Arena *arena = planner->arena;
    const KnownTool *known = planner->command.known;
    if (!known || !known->variable_flags || !starts_with(variable, "LD_") ||
        (known->variables_in_one_list && strchr(variable, ',')))
        return false;
    ToolOption *list = tool_option_find(&planner->command, known->variable_flags);
    if (known->variables_in_one_list && list)
        list->value = text_format(arena, "%s,%s", variable, list->value);
    else
        *LIST_ADD(arena, &planner->command.options) = (ToolOption){
            first_flag(arena, known->variable_flags),
            text_format(arena, "%s%s", known->variable_prefix ? known->variable_prefix : "",
                        variable),
            false};
    return true;
}

static bool give_directory(Planner *planner, const char *variable, const char *name, Error *error)
{
    const char *path = path_join(planner->arena, planner->request->tool_directory, name);
    words_format(planner->arena, &planner->plan->variables, "%s=%s", variable, path);
    return make_directories(path, 0700, error);
}

static bool give_private_directories(Planner *planner, Error *error)
{
    const KnownTool *known = planner->command.known;
    const char *home = getenv("HOME");
    /* Old GPU drivers reach the card through the X server, whose key is found by way of HOME. With
     * another HOME, the app must be told where the key is. */
    if (known->own_home && home && getenv("DISPLAY") && !getenv("XAUTHORITY"))
        words_format(planner->arena, &planner->plan->variables, "XAUTHORITY=%s/.Xauthority", home);
    return (!known->own_home || give_directory(planner, "HOME", "home", error)) &&
           (!known->own_tmpdir || give_directory(planner, "TMPDIR", "tmp", error));
}

static bool complete_known_tool(Planner *planner, Error *error)
{
    ToolCommand *command = &planner->command;
    ToolPlan *plan = planner->plan;
    const KnownTool *known = command->known;
    plan->interactive = known->batch_flags && planner->request->has_terminal &&
                        !tool_command_has(command, known->batch_flags);
    plan->says_when_done = known->done_lines && !tool_command_has(command, known->done_unless);
    plan->traces = tool_command_has(command, known->trace_options) &&
                           !tool_command_has(command, known->traces_when)
                       ? ""
                       : known->traces;
    plan->relays_status =
        known->status == STATUS_OF_APP && !tool_command_has(command, known->status_hidden_when);
    plan->repeats = tool_command_has(command, known->repeats_when);
    plan->blocks_quit = tool_command_has(command, known->blocks_quit_when);
    plan->reports =
        route_reports(planner->arena, command, plan->directory, &plan->logs, &plan->warnings);
    const ToolOption *finding_status = tool_option_find(command, known->finding_status_flag);
    plan->finding_status = finding_status ? finding_status->value : NULL;
    apply_rules(planner);
    avoid_shell(planner);
    if (known->separator && (!command->tail.count || *command->tail.items[0] != '-')) {
        Words tail = WORDS(planner->arena, known->separator);
        words_extend(planner->arena, &tail, command->tail);
        command->tail = tail;
    }
    return check_places(command, error) && check_arguments(planner, error) &&
           shorten_output_paths(planner, error) && give_private_directories(planner, error);
}

static Words with_app(const Planner *planner)
{
    Arena *arena = planner->arena;
    const KnownTool *known = planner->command.known;
    Words app = words_copy(arena, planner->request->app_argv), argv = {0};
    if (known && known->needs_absolute_program && app.count)
        app.items[0] = planner->request->app_program;
    Words words = tool_command_words(arena, &planner->command);
    words_add_once(arena, &words, APP_PLACEHOLDER);
    FOR_EACH (word, words) {
        if (text_equal(*word, APP_PLACEHOLDER))
            words_extend(arena, &argv, app);
        else
            words_add(arena, &argv, *word);
    }
    return argv;
}

bool is_working_file(const ToolPlan *plan, const char *path)
{
    return plan->known && matches_any(plan->known->working_files, path);
}

bool is_file_of_tool(const ToolPlan *plan, const char *path)
{
    if (!plan)
        return false;
    FOR_EACH (report, plan->reports)
        FOR_EACH (pattern, report->patterns)
            /* A pattern for all of a folder would match the app's own files if that is the slot. */
            if (!ends_with(*pattern, "/*") && fnmatch(*pattern, path, FNM_PATHNAME) == 0)
                return true;
    return is_working_file(plan, path);
}

bool tool_check_injection(const ToolPlan *plan, bool is_traced, Error *error)
{
    return !is_traced || !plan->known || !plan->known->injects_into_cuda ||
           FAIL(error, CAUSE_USAGE,
                "--gpu-trace cannot be used under %s: each loads its own library into CUDA, "
                "which takes only one; make two runs",
                plan->name);
}

bool tool_plan(Arena *arena, const ToolRequest *request, ToolPlan *plan, Error *error)
{
    Planner planner = {arena, request, tool_command_parse(arena, request->words), plan};
    size_t program_index = planner.command.program_index;
    *plan = (ToolPlan){.known = planner.command.known,
                       .name = path_name(planner.command.head.items[program_index]),
                       .directory = request->tool_directory,
                       .log = path_join(arena, request->tool_directory, "tool.log")};
    if (!check_relative_files(&planner.command, error))
        return false;
    make_words_absolute(&planner);
    if (!find_program(&planner, 0, error) || !find_program(&planner, program_index, error) ||
        !make_directories(plan->directory, 0777, error) ||
        (plan->known && !complete_known_tool(&planner, error)))
        return false;
    FOR_EACH (variable, request->app_variables)
        if (!pass_to_app_only(&planner, *variable))
            words_add(arena, &plan->variables, *variable);
    plan->program = planner.command.head.items[program_index];
    plan->argv = with_app(&planner);
    return true;
}
